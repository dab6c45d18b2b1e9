import type { FieldSummary } from '@/lib/model/api/explorer';
import { type FieldPath, formatFieldPath } from '@/lib/model/field-path';
import { isRecord, type MessageFields } from '../filters/message-fields';
import { describeGroup, groupIdOf } from './group-ids';

const MAX_FIELDS = 300;
const MAX_DEPTH = 8;

/** The fields that these messages have, the commonest first. Of a list, the first item stands for all. */
export function listFields(messages: MessageFields[]): FieldSummary[] {
  const seen = new Map<string, { path: FieldPath; messages: number; ids: Set<string> }>();
  const visit = (path: FieldPath, data: unknown): void => {
    if (path.length > MAX_DEPTH || data === undefined) return;
    if (Array.isArray(data)) return visit([...path, 0], data[0]);
    if (isRecord(data))
      return Object.entries(data)
        .slice(0, MAX_FIELDS)
        .forEach(([name, value]) => visit([...path, name], value));
    if (data === null && path.length === 1) return;
    const name = formatFieldPath(path);
    if (!seen.has(name) && seen.size < MAX_FIELDS) seen.set(name, { path, messages: 0, ids: new Set() });
    const field = seen.get(name);
    if (!field) return;
    field.messages++;
    field.ids.add(groupIdOf(data));
  };
  for (const fields of messages)
    for (const root of ['key', 'headers', 'value'] as const) visit([root], fields.root(root));
  return Array.from(seen, ([name, { path, messages, ids }]) => ({
    path: name,
    types: [...new Set(Array.from(ids, (id) => describeGroup(id, path).type))],
    messages,
    distinct: ids.size,
  })).sort((a, b) => b.messages - a.messages);
}
