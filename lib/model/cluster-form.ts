/** What the server and the browser both need to know of a cluster's form. */
import { get } from 'es-toolkit/compat';
import type { FormField, FormSection } from './api/cluster-settings';

/** A section's fields, with paths that start at the entry. */
export function fieldsOf({ id, fields }: Pick<FormSection, 'id' | 'fields'>): FormField[] {
  return fields.map(({ path, when, ...field }) => ({
    ...field,
    path: `${id}.${path}`,
    when: when && { ...when, path: `${id}.${when.path}` },
  }));
}

/** Whether a field applies to an entry. */
export function applies({ when }: FormField, entry: object): boolean {
  if (!when) return true;
  const value: unknown = get(entry, when.path);
  return when.is ? when.is.includes(value as string) : Boolean(value);
}
