/** Checks a whole file against a topic, and then publishes it. */
import type { ImportQuery, ImportSummary } from '@/lib/model/api/messages';
import type { Traits } from '@/lib/model/api/traits';
import { type NewMessage, sizeOf } from '@/lib/model/message';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import { amount, counted, messageOf } from '@/lib/support/words';
import { toBytesJson, toHeadersJson } from './bytes';
import { faultAt, type ImportedMessage } from './files/entries';
import { readImport } from './files/import';
import { findLayout, HEAD_BYTES, type Layout } from './files/layout';
import type { Upload } from './files/upload';

export { Upload } from './files/upload';

const SAMPLE_MESSAGES = 5;
const SAMPLE_BYTES = 1024;

/** What a topic accepts. */
export interface TopicLimits {
  carries: Traits['messages'];
  partitions: number;
  compacted: boolean;
  /** The most that a message's key, value and headers may hold, given how many headers it has. */
  maxBytes(headers: number): number;
}

export interface CheckedImport {
  summary: Omit<ImportSummary, 'partitioning'>;
  /** Whether a key will have to choose a partition. */
  placesByKey: boolean;
  /** Runs to its end even if the caller goes away, since half an import is worse than either. */
  publish(send: (messages: NewMessage[]) => Promise<unknown>): Promise<void>;
}

/** Goes through the whole file, and refuses whatever the topic would refuse halfway. */
export async function checkImport(
  upload: Upload,
  query: ImportQuery,
  limits: TopicLimits,
): Promise<CheckedImport> {
  const layout = findLayout(await upload.read(0, HEAD_BYTES), query);
  const summary: CheckedImport['summary'] = {
    format: layout.format,
    table: describeTable(layout),
    messages: 0,
    sizeBytes: 0,
    sample: [],
  };
  let placesByKey = false;
  for await (const messages of readImport(upload.chunks(), layout)) {
    for (const message of messages) {
      const { line, key, value, headers, partition } = message;
      const fault = whyRefused(message, query, limits);
      if (fault) throw faultAt(line, fault);
      placesByKey ||= key !== null && !(query.keepPartitions && partition !== undefined);
      summary.sizeBytes += sizeOf(message);
      if (summary.messages++ >= SAMPLE_MESSAGES) continue;
      summary.sample.push({
        line,
        key: toBytesJson(key, SAMPLE_BYTES),
        value: toBytesJson(value, SAMPLE_BYTES),
        headers: toHeadersJson(headers),
      });
    }
  }
  if (summary.messages === 0) throw new Refusal('invalid_request', 'The file holds no messages.');
  return {
    summary,
    placesByKey,
    publish: (send) => publishAll(readImport(upload.chunks(), layout), query, send),
  };
}

function describeTable(layout: Layout): ImportSummary['table'] {
  if (layout.format !== 'csv') return null;
  const { columns, delimiter, skippedLines } = layout.table;
  const { key, value } = layout.roles;
  return {
    delimiter,
    columns: columns.filter(Boolean),
    keyColumn: columns[key] ?? null,
    valueColumn: columns[value] ?? null,
    skippedLines,
  };
}

function whyRefused(
  message: ImportedMessage,
  { keepPartitions }: ImportQuery,
  limits: TopicLimits,
): string | undefined {
  const { key, value, headers, partition } = message;
  const { carries } = limits;
  const [sizeBytes, maxBytes] = [sizeOf(message), limits.maxBytes(headers.length)];
  if (sizeBytes > maxBytes)
    return `This message has ${amount(sizeBytes)} bytes, and the topic takes ${amount(maxBytes)}.`;
  if (limits.compacted && !key) return 'The topic is compacted, so each message needs a key.';
  if (
    (key && !carries.key) ||
    (headers.length > 0 && !carries.headers) ||
    (!value?.length && !carries.tombstone)
  )
    return 'This cluster takes no keys, headers or empty values.';
  if (keepPartitions && partition !== undefined && partition >= limits.partitions)
    return `The topic has no partition ${partition}.`;
  return undefined;
}

async function publishAll(
  file: AsyncIterable<ImportedMessage[]>,
  { keepPartitions, keepTimestamps }: ImportQuery,
  send: (messages: NewMessage[]) => Promise<unknown>,
): Promise<void> {
  let published = 0;
  for await (const messages of file) {
    if (!messages[0]) continue;
    const placed = messages.map(({ key, value, headers, partition, timestampMs }) => ({
      key,
      value,
      headers,
      partition: keepPartitions ? partition : undefined,
      timestampMs: keepTimestamps ? timestampMs : undefined,
    }));
    try {
      await send(placed);
    } catch (error) {
      if (published === 0 && isRefusal(error)) throw error;
      throw new Refusal(
        'partial_failure',
        `The ${counted(published, 'message')} before line ${messages[0].line} went out, and some up to line ${messages.at(-1)!.line} may have. Then: ${messageOf(error)}`,
      );
    }
    published += messages.length;
  }
}
