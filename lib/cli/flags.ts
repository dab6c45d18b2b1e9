/** Turns the fields of an endpoint's query and body into flags. */
import { InvalidArgumentError, Option } from 'commander';
import { kebabCase } from 'es-toolkit';
import type { JsonSchema } from '@/lib/model/api/untyped-call';

/** The alternatives of a schema, without null. */
function variantsOf(schema: JsonSchema): JsonSchema[] {
  const variants = schema.anyOf ?? schema.oneOf;
  return variants ? variants.flatMap(variantsOf) : schema.type === 'null' ? [] : [schema];
}

/** The fields of an object, or of any alternative in a union of objects. */
export function fieldsOf(schema: JsonSchema | undefined): Map<string, JsonSchema> {
  const fields = new Map<string, JsonSchema>();
  for (const { properties = {} } of schema ? variantsOf(schema) : [])
    for (const [name, field] of Object.entries(properties) as [string, JsonSchema][]) {
      const known = fields.get(name);
      fields.set(name, known ? { description: known.description, anyOf: [known, field] } : field);
    }
  return fields;
}

function parseNumber(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text))) throw new InvalidArgumentError('Use a number.');
  return Number(text);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError('Use JSON.');
  }
}

const isJsonText = (text: string): boolean => /^\s*[[{]/.test(text);

function parsePair(text: string, pairs: object = {}): object {
  if (isJsonText(text)) return { ...pairs, ...(parseJson(text) as object) };
  const [name = '', value] = text.split(/=(.*)/s);
  if (value === undefined) throw new InvalidArgumentError('Use NAME=VALUE, or JSON.');
  return { ...pairs, [name]: value };
}

function listParser(item: JsonSchema): (text: string, items?: unknown[]) => unknown[] {
  const { type } = variantsOf(item)[0] ?? {};
  return (text, items = []) => {
    if (isJsonText(text)) return [...items, ...[parseJson(text)].flat()];
    // Such as --grants role=viewer.
    if (type === 'object') return [...items, parsePair(text)];
    const parts = text.split(',').map((part) => part.trim());
    return [...items, ...(type === 'integer' || type === 'number' ? parts.map(parseNumber) : parts)];
  };
}

/** A switch comes with its opposite. */
export function optionsFor(name: string, field: JsonSchema): Option[] {
  const flag = `--${kebabCase(name)}`;
  const variants = variantsOf(field);
  const [first = {}] = variants;
  const usual = ['string', 'number'].includes(typeof field.default)
    ? `(default: ${field.default as string})`
    : '';
  const help = [field.description, usual].filter(Boolean).join(' ');
  if (first.type === 'boolean')
    return [new Option(flag, help), new Option(`--no-${kebabCase(name)}`).hideHelp()];
  if (first.type === 'integer' || first.type === 'number')
    return [new Option(`${flag} <N>`, help).argParser(parseNumber)];
  if (first.type === 'array')
    return [
      new Option(`${flag} <LIST>`, `${help} (repeatable, or JSON)`.trim()).argParser(
        listParser(first.items as JsonSchema),
      ),
    ];
  if (first.type === 'object')
    return [new Option(`${flag} <NAME=VALUE>`, `${help} (repeatable, or JSON)`.trim()).argParser(parsePair)];
  const option = new Option(`${flag} <TEXT>`, help);
  const choices = variants.map(
    (variant) => variant.enum ?? (variant.const === undefined ? undefined : [variant.const]),
  );
  return [choices.length > 0 && choices.every(Boolean) ? option.choices(choices.flat().map(String)) : option];
}
