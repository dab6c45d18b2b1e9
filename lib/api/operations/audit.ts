import { CSV_START, csvLine } from '@/lib/messages/csv';
import { type AuditEntry, auditEntry, type AuditFilter } from '@/lib/model/api/audit';
import { download } from '../download';
import type { Operations } from '../operation';
import type { Services } from '../services';

const columns = auditEntry.keyof().options;

async function* lines(entries: AsyncIterable<AuditEntry>, format: 'jsonl' | 'csv'): AsyncIterable<string> {
  if (format === 'csv') yield CSV_START + csvLine(columns);
  const cell = (value: unknown): string | number | null =>
    value === null || typeof value === 'string' || typeof value === 'number' ? value : JSON.stringify(value);
  for await (const entry of entries) {
    yield format === 'csv'
      ? csvLine(columns.map((column) => cell(entry[column])))
      : `${JSON.stringify(entry)}\n`;
  }
}

function search(
  { audit, clusters }: Services,
  filter: AuditFilter,
  beforeId?: number,
): AsyncIterable<AuditEntry> {
  const clusterNames = new Map([...clusters].map(([id, { name }]) => [id, name]));
  return audit.search({ ...filter, clusterNames }, beforeId);
}

export const auditOperations = {
  'audit.list': async ({ services, query }) => {
    const entries: AuditEntry[] = [];
    for await (const entry of search(services, query, query.cursor)) {
      if (entries.length === query.limit) return { entries, next: entries.at(-1)!.id };
      entries.push(entry);
    }
    return { entries, next: null };
  },

  'audit.export': ({ services, query }) =>
    download('audit', query.format, lines(search(services, query), query.format)),
} satisfies Partial<Operations>;
