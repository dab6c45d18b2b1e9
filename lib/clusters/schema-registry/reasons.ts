/** Why two versions of a schema do not fit, in plain words. */
import { z } from 'zod';

const record = z.object({
  type: z.literal('record'),
  fields: z.array(
    z.looseObject({ name: z.string(), type: z.unknown(), aliases: z.array(z.string()).default([]) }),
  ),
});
const enumeration = z.looseObject({ type: z.literal('enum'), symbols: z.array(z.string()) });

/** What each of Avro's plain types can also be read as. */
const PROMOTIONS: Record<string, string[]> = {
  null: [],
  boolean: [],
  int: ['long', 'float', 'double'],
  long: ['float', 'double'],
  float: ['double'],
  double: [],
  string: ['bytes'],
  bytes: ['string'],
};

export function avroReasons(earlier: string, next: string, level: string): string[] {
  const [before, after] = [earlier, next].map((text): unknown => JSON.parse(text));
  return [
    ...new Set([
      ...(level.startsWith('FORWARD') ? [] : misfits(after, before, '', true)),
      ...(level.startsWith('BACKWARD') ? [] : misfits(before, after, '', false)),
    ]),
  ];
}

/** What keeps a reader from reading a writer's messages. */
function misfits(reader: unknown, writer: unknown, place: string, readerIsNew: boolean): string[] {
  const victims = readerIsNew ? 'old messages cannot be read' : 'old consumers cannot read new messages';
  const [reads, writes] = [reader, writer].map((type) => [type].flat()) as [unknown[], unknown[]];
  const among = <Type>(shape: z.ZodType<Type>): (Type | undefined)[] =>
    [reads, writes].map((types) => types.map((type) => shape.safeParse(type).data).find(Boolean));

  const [readRecord, writtenRecord] = among(record);
  const ofFields = (writtenRecord ? (readRecord?.fields ?? []) : []).flatMap((field) => {
    const name = place ? `${place}.${field.name}` : field.name;
    const written = writtenRecord!.fields.find((each) => [field.name, ...field.aliases].includes(each.name));
    if (written) return misfits(field.type, written.type, name, readerIsNew);
    if ('default' in field) return [];
    return readerIsNew
      ? `The new field "${name}" has no default, so ${victims}. Give it a default.`
      : `The field "${name}" is gone and had no default, so ${victims}. Keep it.`;
  });

  const [readEnum, writtenEnum] = among(enumeration);
  const unknown =
    readEnum && !('default' in readEnum)
      ? (writtenEnum?.symbols ?? []).filter((symbol) => !readEnum.symbols.includes(symbol))
      : [];
  const ofSymbols = unknown.map(
    (symbol) => `"${place}" ${readerIsNew ? 'loses' : 'gains'} the symbol ${symbol}, so ${victims}.`,
  );

  const isUnreadable = writes.some(
    (type) =>
      typeof type === 'string' &&
      Object.hasOwn(PROMOTIONS, type) &&
      reads.every((each) => typeof each === 'string') &&
      ![type, ...PROMOTIONS[type]!].some((each) => reads.includes(each)),
  );
  const [from, to] = (readerIsNew ? [writes, reads] : [reads, writes]).map((types) =>
    types.map((type) => (typeof type === 'string' ? type : 'a complex type')).join(' or '),
  );
  return [
    ...ofFields,
    ...ofSymbols,
    ...(isUnreadable ? [`"${place}" changes from ${from} to ${to}, so ${victims}.`] : []),
  ];
}

/** Confluent's registry wraps each reason in a record, and adds whole schemas as context. */
export function registryReasons(messages: string[]): string[] {
  return messages
    .filter((message) => !/^\{(oldSchema|oldSchemaVersion|compatibility|validateFields)\b/.test(message))
    .map(
      (message) =>
        /description:\s*['"](.*?)['"](?:,\s*additionalInfo|\}$)/s.exec(message)?.[1] ?? message.slice(0, 500),
    );
}
