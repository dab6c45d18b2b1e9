import { type ExportQuery, MAX_EXPORT_BYTES } from '@/lib/model/api/messages';
import { Refusal } from '@/lib/support/refusal';
import { amount } from '@/lib/support/words';
import { CSV_START, csvLine } from './csv';
import { MAX_XLSX_ROWS, xlsxFile } from './files/xlsx';
import { describeFilterFailure, isFiltered } from './filters/failure';
import type { TopicReader } from './reader';
import { progressTimer } from './scans/progress-timer';
import { Scan } from './scans/scan';
import { scanMemory } from './scans/scan-memory';
import { selectWhole } from './scans/selection';

const NARROW = 'Narrow it by time, partition or filter.';
const CHUNK_BYTES = 256 * 1024;
/** A client that stops reading leaves a few of these in its connection. */
const PIECE_BYTES = 64 * 1024;
/** Until the first bytes are sent, a failure can be an ordinary error. But a proxy will not wait for ever. */
const START_WITHIN_MS = 10_000;
/** With their widths in a spreadsheet. */
const COLUMNS = { partition: 9, offset: 14, timestamp: 24, key: 28, value: 90, headers: 40 };

/** The matching messages as a file, oldest first. It breaks off, rather than end as if whole, when it cannot give everything. */
export async function* exportMessages(
  reader: TopicReader,
  query: ExportQuery,
  signal: AbortSignal,
): AsyncIterable<Uint8Array | string> {
  const rows = exportRows(reader, query, signal);
  if (query.format === 'xlsx') {
    yield* xlsxFile(COLUMNS, rows);
    return;
  }
  let heading = query.format === 'csv' ? CSV_START + csvLine(Object.keys(COLUMNS)) : '';
  for await (const piece of rows) {
    if (heading) yield heading;
    heading = '';
    yield piece;
  }
  if (heading) yield heading;
}

async function* exportRows(
  reader: TopicReader,
  query: ExportQuery,
  signal: AbortSignal,
): AsyncIterable<Uint8Array> {
  const { format, limit = Infinity } = query;
  const { spans, window, heldBack } = await selectWhole(reader, query);
  const scan = new Scan(reader, spans, { window });
  const { status } = scan;
  const requireNothingHeldBack = (messages: number): void => {
    if (!heldBack[0] || query.skipOpenTransactions || messages >= limit) return;
    throw new Refusal(
      'conflict',
      `${heldBack[0]} Wait for it, or export what lies before it with skipOpenTransactions=true.`,
    );
  };
  requireNothingHeldBack(status.progress.total);
  if (!isFiltered(query) && !query.until) {
    const messages = Math.min(status.progress.total, limit);
    requireRoom(messages * (reader.outline().bytesPerMessage ?? 0), format === 'xlsx' ? messages : 0);
  }

  const isOverdue = progressTimer(START_WITHIN_MS);
  let sizeBytes = 0;
  for await (const messages of scan.run({
    signal,
    messages: limit,
    chunkMessages: 4000,
    chunkBytes: CHUNK_BYTES,
  })) {
    if (status.unread[0]) throw new Refusal('unavailable', status.unread[0]);
    if (status.overtaken)
      throw new Refusal('conflict', 'Messages were removed while they were being exported.');
    // Taken out of the list, so that nothing here keeps them while the client is waited for.
    const pieces = messages.length > 0 ? inPieces(await reader.render(messages.splice(0), format)) : [];
    const bytes = pieces.reduce((sum, { length }) => sum + length, 0);
    requireRoom((sizeBytes += bytes), format === 'xlsx' ? status.matched : 0);
    if (sizeBytes === 0 && isOverdue()) yield new Uint8Array();
    yield* scanMemory.handOut(pieces, bytes);
  }
  requireNothingHeldBack(status.matched);
  // Such a file would be taken for proof that there is no such message.
  if (status.matched === 0 && status.filterFailure?.undecoded)
    throw new Refusal('conflict', describeFilterFailure(status.filterFailure)[0]!);
}

/** Copies, so that no piece keeps the whole alive. */
function inPieces(bytes: Uint8Array): Uint8Array[] {
  return Array.from({ length: Math.ceil(bytes.length / PIECE_BYTES) }, (_, index) =>
    bytes.slice(index * PIECE_BYTES, (index + 1) * PIECE_BYTES),
  );
}

function requireRoom(sizeBytes: number, sheetRows: number): void {
  if (sizeBytes > MAX_EXPORT_BYTES)
    throw new Refusal(
      'too_large',
      `An export may hold at most ${MAX_EXPORT_BYTES / 1024 ** 3} GiB. ${NARROW}`,
    );
  if (sheetRows > MAX_XLSX_ROWS)
    throw new Refusal(
      'too_large',
      `A spreadsheet holds at most ${amount(MAX_XLSX_ROWS)} messages. ${NARROW}`,
    );
}
