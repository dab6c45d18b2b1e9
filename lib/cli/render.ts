/** Lays any answer of the API out for people: its lists as tables, and the rest as labelled lines. */
import { isPlainObject, kebabCase } from 'es-toolkit';
import type { Message } from '@/lib/model/api/messages';
import type { Fields } from '@/lib/model/api/untyped-call';
import { describeGrant, type Grant } from '@/lib/model/grants';
import { printable } from './terminal';

const MAX_COLUMNS = 9;
const FOR_PAGES_ONLY = /sparkline|^traits$|^seen$|^next$|^previous$/i;

const consumerColumns = ['name', 'topic', 'verdict', 'clientCount', 'backlog', 'outRate', 'explanation'];

/** By the list's key in an answer. Any other list shows its first plain fields. */
const usualColumns: Record<string, string[]> = {
  approvals: ['id', 'state', 'user', 'action', 'cluster', 'target', 'reason'],
  channels: consumerColumns,
  clusters: ['id', 'name', 'kind', 'environment', 'health', 'headline'],
  config: ['name', 'value', 'overridden'],
  consumers: ['kind', ...consumerColumns],
  entries: ['at', 'user', 'action', 'cluster', 'target', 'outcome', 'reason'],
  findings: ['severity', 'subject', 'message', 'advice'],
  firing: ['cluster', 'severity', 'subject', 'silenced', 'message'],
  furthestBehind: consumerColumns,
  groups: ['name', 'state', 'verdict', 'clientCount', 'lag', 'outRate', 'explanation'],
  tokens: ['name', 'grants', 'createdBy', 'expiresAt'],
  topics: ['name', 'health', 'partitionCount', 'replicas', 'messages', 'sizeBytes', 'inRate', 'backlog'],
  users: ['name', 'grants', 'createdAt'],
};

const isRows = (value: unknown): value is Fields[] => Array.isArray(value) && isPlainObject(value[0]);
const labelOf = (key: string): string => kebabCase(key).replaceAll('-', ' ');

function cell(value: unknown): string {
  if (value === null || value === undefined) return '—';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value === 'number')
    return String(
      Number.isInteger(value) || Math.abs(value) < 1
        ? +value.toPrecision(Number.isInteger(value) ? 16 : 2)
        : +value.toFixed(1),
    );
  if (typeof value === 'string') return printable(value);
  if (isRows(value) && 'role' in value[0]!)
    return printable((value as unknown as Grant[]).map(describeGrant).join('; '));
  if (Array.isArray(value)) return value.map(cell).join(', ');
  return Object.entries(value)
    .map(([key, part]) => `${printable(key)}=${cell(part)}`)
    .join(' ');
}

function align(rows: string[][], isRight: (column: number) => boolean = () => false): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]!.length), 0),
  );
  const pad = (text: string, column: number): string =>
    isRight(column)
      ? text.padStart(widths[column]!)
      : column < widths.length - 1
        ? text.padEnd(widths[column]!)
        : text;
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

function table(key: string, rows: Fields[]): string {
  const first = rows[0]!;
  if ('decoded' in first) return rows.map((row) => messageLine(row as Message)).join('\n');
  const usual = usualColumns[key];
  const columns = usual?.every((name) => name in first)
    ? usual
    : Object.keys(first)
        .filter((name) => !FOR_PAGES_ONLY.test(name) && !isRows(first[name]))
        .slice(0, MAX_COLUMNS);
  const numeric = columns.map((name) => rows.some((row) => typeof row[name] === 'number'));
  const header = columns.map((name) => labelOf(name).toUpperCase());
  return align(
    [header, ...rows.map((row) => columns.map((name) => cell(row[name])))],
    (column) => numeric[column]!,
  );
}

export function messageLine({ partition, offset, timestamp, key, value, decoded }: Message): string {
  const place = offset === null ? [] : [`${partition}/${offset}`];
  return [...place, timestamp, cell(key), cell(decoded.json ?? value)].join('  ');
}

export function render(answer: Fields): string {
  const { summary, ...rest } = answer;
  const entries = Object.entries(rest).filter(([key]) => !FOR_PAGES_ONLY.test(key));
  const lists = entries.filter(([key, value]) => isRows(value) && key !== 'grants') as [string, Fields[]][];
  const facts = entries.filter(
    ([key, value]) => !lists.some(([listed]) => listed === key) && cell(value) !== '',
  );
  // A list's answer holds little else but its count, which the table shows.
  const isList = 'total' in answer || entries.length === 1;
  const [firstKey, firstValue] = entries[0] ?? [];
  if (isList && Array.isArray(firstValue) && !summary && lists.length <= 1)
    return lists[0] ? table(...lists[0]) : cell(firstValue) || `No ${labelOf(firstKey!)}.`;
  return [
    summary ? cell(summary) : '',
    align(facts.map(([key, value]) => [labelOf(key), cell(value)])),
    ...lists.map(([key, rows]) => `${labelOf(key)}:\n${table(key, rows)}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}
