import { MAX_EXPORT_BYTES } from '@/lib/model/api/messages';
import type { Bytes } from '@/lib/model/api/values';
import type { StoredMessage } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import { CSV_START, csvLine } from '../csv';
import { toEnvelope } from '../present';
import { type Reader, show } from '../reader';
import type { Scan, ScanLimits } from '../scan';

export const EXPORT_TOO_LARGE = `An export may hold at most ${MAX_EXPORT_BYTES / 1024 ** 3} GiB. Narrow it by time, partition or filter.`;

function jsonLines(messages: StoredMessage[]): string {
  return messages.map((message) => `${JSON.stringify(toEnvelope(message))}\n`).join('');
}

/** For people, so values are decoded. JSON Lines is the form that imports again. */
async function csvLines(reader: Reader, messages: StoredMessage[]): Promise<string> {
  const cell = (bytes: Bytes): string | null =>
    typeof bytes === 'object' && bytes ? `base64:${bytes.base64}` : bytes;
  const lines = (await show(reader, messages)).map(
    ({ partition, offset, timestamp, key, value, headers, decoded, decodedKey }) =>
      csvLine([
        partition,
        Number(offset),
        timestamp,
        decodedKey?.json ?? cell(key),
        decoded.json ?? cell(value),
        headers.length > 0 ? JSON.stringify(headers) : null,
      ]),
  );
  return lines.join('');
}

/** Breaks off, rather than end as if whole, when it cannot give everything. */
export async function* exportMessages(
  reader: Reader,
  scan: Scan,
  format: 'jsonl' | 'csv',
  limits: ScanLimits,
): AsyncIterable<string> {
  yield format === 'csv'
    ? CSV_START + csvLine(['partition', 'offset', 'timestamp', 'key', 'value', 'headers'])
    : '';
  let sizeBytes = 0;
  for await (const messages of scan.run(limits)) {
    if (scan.problems[0]) throw new Refusal('unavailable', scan.problems[0]);
    if (scan.overtaken)
      throw new Refusal('conflict', 'Messages were removed while they were being exported.');
    if (messages.length === 0) continue;
    const text = format === 'csv' ? await csvLines(reader, messages) : jsonLines(messages);
    sizeBytes += Buffer.byteLength(text);
    if (sizeBytes > MAX_EXPORT_BYTES) throw new Refusal('too_large', EXPORT_TOO_LARGE);
    yield text;
  }
}
