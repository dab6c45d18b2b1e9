/** Secrets go into a stored entry and never come out again, nor follow it to another address. */
import { X509Certificate } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { get, set, unset } from 'es-toolkit/compat';
import type { FormField } from '@/lib/model/api/cluster-settings';
import { applies, fieldsOf } from '@/lib/model/cluster-form';
import { invalidField } from '@/lib/support/refusal';
import type { ClusterEntry } from './cluster-entry';
import { sectionsOf } from './sections';

type Entry = Record<string, unknown>;

const fieldsIn = (entry: Entry): FormField[] => sectionsOf(entry).flatMap(fieldsOf);
const valueAt = (entry: Entry, { path }: FormField): unknown => get(entry, path);

/** Only what the form calls public is copied, so that a setting which it does not know stays hidden. */
export function withoutSecrets(entry: ClusterEntry): { entry: Entry; secrets: string[] } {
  const { id, name, environment, readOnly } = entry;
  const shown = { id, name, environment, readOnly };
  const secrets: string[] = [];
  for (const field of fieldsIn(entry)) {
    const value = valueAt(entry, field);
    if (value === undefined) continue;
    if (field.secret) secrets.push(field.path);
    else if (field.type === 'switch') set(shown, field.path, typeof value === 'object' ? {} : value);
    else set(shown, field.path, value);
  }
  return { entry: shown, secrets };
}

/** What decides who is sent the secrets, in a form that compares. */
export function recipientOf(entry: Entry, fields: FormField[]): unknown[] {
  return fields
    .filter(({ guardsSecrets }) => guardsSecrets)
    .map((field) => {
      const value = valueAt(entry, field);
      if (field.type === 'list') return [value ?? []].flat().toSorted();
      return field.type === 'switch' ? Boolean(value) : value;
    });
}

/** Fills in the secrets that an edit leaves out. Null removes one. */
export function withKeptSecrets(edited: Entry, stored: ClusterEntry): Entry {
  const merged = structuredClone(edited);
  for (const fields of sectionsOf(edited).map(fieldsOf)) {
    const moved = !isDeepStrictEqual(recipientOf(edited, fields), recipientOf(stored, fields));
    for (const field of fields.filter(({ secret }) => secret)) {
      const [given, kept] = [valueAt(edited, field), valueAt(stored, field)];
      if (given === null) unset(merged, field.path);
      if (given !== undefined || kept === undefined || !applies(field, edited)) continue;
      if (moved)
        throw invalidField(field.path, 'Type it again, since the address or its security has changed.');
      set(merged, field.path, kept);
    }
  }
  return merged;
}

/** Paths and variables would let an admin of the console read the server's files and environment. */
export function refuseServerReferences(entry: ClusterEntry): void {
  if (entry.protobuf) throw invalidField('protobuf', 'Paths can be given in the configuration file only.');
  for (const field of fieldsIn(entry)) {
    const value = valueAt(entry, field);
    if (value === undefined || field.type === 'switch') continue;
    if (/\$\{[^}]+\}/.test(JSON.stringify(value)))
      throw invalidField(field.path, 'Give the value itself. Variables work in the configuration file only.');
    if (field.type === 'pem' && !isPem(value as string, field))
      throw invalidField(field.path, 'Paste the PEM text, from -----BEGIN to its end. A path is not read.');
  }
}

function isPem(text: string, { secret }: FormField): boolean {
  if (secret) return text.includes('PRIVATE KEY-----');
  try {
    // A key pasted beside its certificate would be shown again with it.
    return Boolean(new X509Certificate(text)) && !text.includes('PRIVATE KEY');
  } catch {
    return false;
  }
}
