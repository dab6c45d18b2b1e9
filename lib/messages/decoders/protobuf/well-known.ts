/** Protobuf's standard JSON has short forms for some of its own types. This spells them out as fields. */
import type { OrderedJson, OrderedObject } from '@/lib/wire/schemas/json';

const VALUE_KINDS = /^(null|number|string|bool|struct|list)(_v|V)alue$/;
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)$/i;
const DURATION = /^(-?)(\d+)(?:\.(\d{1,9}))?s$/;

const object = (fields: Record<string, OrderedJson>): OrderedObject => new Map(Object.entries(fields));
const nanosOf = (fraction = ''): number => Number(fraction.padEnd(9, '0'));

function isSpeltOutValue(json: OrderedJson): boolean {
  return json instanceof Map && json.size === 1 && VALUE_KINDS.test([...json.keys()][0]!);
}

function isSpeltOutStruct(json: OrderedObject): boolean {
  const fields = json.get('fields');
  return json.size === 1 && fields instanceof Map && [...fields.values()].every(isSpeltOutValue);
}

function timestamp(text: string): OrderedJson {
  const [, day, clock, fraction, zone] = TIMESTAMP.exec(text) ?? [];
  const timeMs = Date.parse(`${day}T${clock}${zone?.toUpperCase()}`);
  // Dates roll the 30th of February over into March.
  const isReal = !Number.isNaN(timeMs) && new Date(day!).toISOString().startsWith(day!);
  return isReal ? object({ seconds: timeMs / 1000, nanos: nanosOf(fraction) }) : text;
}

function duration(text: string): OrderedJson {
  const [, sign, seconds, fraction] = DURATION.exec(text) ?? [];
  if (!seconds) return text;
  return object({ seconds: sign + seconds, nanos: `${sign}${nanosOf(fraction)}` });
}

function value(json: OrderedJson): OrderedJson {
  if (isSpeltOutValue(json)) return json;
  if (json === null) return object({ nullValue: 0 });
  if (Array.isArray(json)) return object({ listValue: json });
  if (json instanceof Map) return object({ structValue: json });
  if (typeof json === 'string') return object({ stringValue: json });
  return object(typeof json === 'boolean' ? { boolValue: json } : { numberValue: json });
}

/** Anything else comes back as it is. */
export function spellOut(typeName: string, json: OrderedJson): OrderedJson {
  const [, name = ''] = /^google\.protobuf\.(\w+)$/.exec(typeName) ?? [];
  if (name === 'Value') return value(json);
  if (json instanceof Map)
    return name === 'Struct' && !isSpeltOutStruct(json) ? object({ fields: json }) : json;
  if (name === 'ListValue') return object({ values: json });
  if (/^(Double|Float|U?Int(32|64)|Bool|String|Bytes)Value$/.test(name)) return object({ value: json });
  if (typeof json !== 'string') return json;
  if (name === 'Timestamp') return timestamp(json);
  if (name === 'Duration') return duration(json);
  if (name !== 'FieldMask') return json;
  const paths = json.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`).split(',');
  return object({ paths: paths.filter(Boolean) });
}
