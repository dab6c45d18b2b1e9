/** Turns a cluster's entry into the text of a form's fields, and back. */
import { get, set } from 'es-toolkit/compat';
import type { FormField } from '@/lib/model/api/cluster-settings';
import { applies } from '@/lib/model/cluster-form';

/** By path. Null removes a stored secret. */
export type FormValues = Record<string, string | boolean | null | undefined>;

export function toValues(entry: object, fields: FormField[]): FormValues {
  return Object.fromEntries(fields.map((field) => [field.path, asText(field, get(entry, field.path))]));
}

function asText({ type }: FormField, value: unknown): string | boolean | undefined {
  if (value === undefined) return undefined;
  if (type === 'switch') return Boolean(value);
  if (type === 'list') return (value as string[]).join(', ');
  if (type !== 'pairs') return value as string;
  return Object.entries(value as object)
    .map((pair) => pair.join('='))
    .join(', ');
}

/** Gives the entry, and the fields that apply to it. A field depends only on those before it. */
export function toEntry(
  values: FormValues,
  fields: FormField[],
): { entry: Record<string, unknown>; shown: FormField[] } {
  const entry = {};
  const shown = fields.filter((field) => {
    if (!applies(field, entry)) return false;
    const value = values[field.path];
    if (value === null) set(entry, field.path, null);
    // A switch with fields inside it stands for the object that holds them.
    else if (value === true)
      set(entry, field.path, fields.some(({ path }) => path.startsWith(`${field.path}.`)) ? {} : true);
    else if (value && value.trim()) set(entry, field.path, fromText(field, value));
    return true;
  });
  return { entry, shown };
}

function fromText({ type, secret }: FormField, text: string): unknown {
  const items = text.split(/[\s,;]+/).filter(Boolean);
  if (type === 'list') return items;
  if (type === 'pairs') return Object.fromEntries(items.map((item) => item.split(/=(.*)/, 2)));
  return secret ? text : text.trim();
}

/** An id for a name, such as `kafka-eu` for "Kafka (EU)". */
export function idFor(name: string): string {
  return name
    .normalize('NFKD')
    .replace(/\p{Mark}/gu, '')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 64);
}
