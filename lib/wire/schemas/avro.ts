/**
 * Avro schemas, taken as leniently as registries take them. Libraries refuse a whole schema over a name
 * or a default that plays no part in reading, and cannot say which branch of a union a number came from.
 */
import { type OrderedJson, type OrderedObject, parseOrderedJson } from './json';
import type { Reference } from './reference';

const PRIMITIVES = ['null', 'boolean', 'int', 'long', 'float', 'double', 'string'] as const;
const MAX_SCALE = 1000;

export interface Decimal {
  scale: number;
  precision: number;
}

export interface Field {
  name: string;
  type: AvroType;
  default: OrderedJson | undefined;
  aliases: string[];
}

/** `name` is what Avro's JSON calls the type in a union. */
export type AvroType = { name: string; aliases?: string[] } & (
  | { kind: (typeof PRIMITIVES)[number] }
  | { kind: 'bytes'; size?: number; decimal?: Decimal }
  | { kind: 'enum'; symbols: string[]; hasDefault: boolean }
  | { kind: 'array' | 'map'; items: AvroType }
  | { kind: 'record'; fields: Field[] }
  | { kind: 'union'; branches: AvroType[] }
);

export const shortName = (name: string): string => name.slice(name.lastIndexOf('.') + 1);

/** `references` define the named types that the schema uses, each after those that it uses itself. */
export function parseAvro(schema: string, references: Reference[]): AvroType {
  const parser = new SchemaParser();
  for (const reference of references) parser.parse(parseOrderedJson(reference.schema));
  return parser.parse(parseOrderedJson(schema));
}

/** Parses schemas that may use the named types of those before them. */
class SchemaParser {
  private readonly named = new Map<string, AvroType>();

  parse(schema: OrderedJson | undefined, namespace = ''): AvroType {
    if (typeof schema === 'string') return this.lookUp(schema, namespace);
    if (Array.isArray(schema))
      return { kind: 'union', name: 'union', branches: schema.map((each) => this.parse(each, namespace)) };
    if (!(schema instanceof Map)) throw new Error('A type is missing');
    const kind = schema.get('type');
    if (kind === 'array' || kind === 'map')
      return {
        kind,
        name: kind,
        items: this.parse(schema.get(kind === 'map' ? 'values' : 'items'), namespace),
      };
    if (kind === 'bytes') return { kind, name: kind, decimal: decimalOf(schema) };
    const isNamed = kind === 'record' || kind === 'error' || kind === 'enum' || kind === 'fixed';
    return isNamed ? this.define(schema, namespace) : this.parse(kind, namespace);
  }

  private define(schema: OrderedObject, enclosing: string): AvroType {
    const given = (schema.get('name') ?? '') as string;
    const namespace = (schema.get('namespace') ?? enclosing) as string;
    const name = given.includes('.') || !namespace ? given.replace(/^\./, '') : `${namespace}.${given}`;
    const register = (type: AvroType): AvroType => {
      this.named.set(name, Object.assign(type, { aliases: aliasesOf(schema) }));
      return type;
    };
    if (schema.get('type') === 'enum')
      return register({
        kind: 'enum',
        name,
        symbols: schema.get('symbols') as string[],
        hasDefault: schema.has('default'),
      });
    if (schema.get('type') === 'fixed')
      return register({ kind: 'bytes', name, size: Number(schema.get('size')), decimal: decimalOf(schema) });

    // Registered before its fields are parsed, since they may refer to it.
    const fields: Field[] = [];
    const record = register({ kind: 'record', name, fields });
    const inner = name.slice(0, Math.max(0, name.lastIndexOf('.')));
    for (const field of (schema.get('fields') ?? []) as OrderedObject[]) {
      const type = this.parse(field.get('type'), inner);
      fields.push({
        name: field.get('name') as string,
        type,
        default: field.get('default'),
        aliases: aliasesOf(field),
      });
    }
    return record;
  }

  private lookUp(name: string, namespace: string): AvroType {
    const kind = name === 'bytes' ? name : PRIMITIVES.find((each) => each === name);
    if (kind) return { kind, name };
    const type = this.named.get(`${namespace}.${name}`) ?? this.named.get(name.replace(/^\./, ''));
    if (!type) throw new Error(`The type ${name} is not defined`);
    return type;
  }
}

function aliasesOf(schema: OrderedObject): string[] {
  return [schema.get('aliases')].flat().filter((alias) => typeof alias === 'string');
}

/** Avro demands that a logical type which makes no sense be ignored. */
function decimalOf(schema: OrderedObject): Decimal | undefined {
  const scale = Number(schema.get('scale') ?? 0);
  const precision = Number(schema.get('precision') ?? Infinity);
  const isSound = Number.isInteger(scale) && scale >= 0 && scale <= MAX_SCALE;
  return schema.get('logicalType') === 'decimal' && isSound ? { scale, precision } : undefined;
}
