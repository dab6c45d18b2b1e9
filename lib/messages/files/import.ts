import { messageOf } from '@/lib/support/words';
import { readTable } from './csv-rows';
import {
  BYTE_ORDER_MARK,
  decodeEntry,
  type Entry,
  faultAt,
  type ImportedMessage,
  JsonSplitter,
  LineSplitter,
} from './entries';
import { readEnvelope } from './envelope';
import type { Layout } from './layout';

/** The messages of a file, some at a time. The first fault ends it, and names its line. */
export async function* readImport(
  file: AsyncIterable<Buffer>,
  layout: Layout,
): AsyncIterable<ImportedMessage[]> {
  const chunks = withoutByteOrderMark(file);
  if (layout.format === 'csv') {
    yield* readTable(chunks, layout.table, layout.roles);
    return;
  }
  const splitter = layout.entries === 'lines' ? new LineSplitter() : new JsonSplitter(layout.entries);
  for await (const chunk of chunks)
    yield splitter.push(chunk.toString('latin1')).map((entry) => toMessage(entry, layout));
  yield splitter.end().map((entry) => toMessage(entry, layout));
}

async function* withoutByteOrderMark(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let atStart = true;
  for await (const chunk of chunks) {
    yield atStart && BYTE_ORDER_MARK.test(chunk.toString('latin1', 0, 3)) ? chunk.subarray(3) : chunk;
    atStart = false;
  }
}

function toMessage(entry: Entry, { format }: Layout): ImportedMessage {
  const { line } = entry;
  const text = format === 'lines' ? decodeEntry(entry) : decodeEntry(entry).trim();
  let json: unknown;
  try {
    if (format !== 'lines') json = JSON.parse(text);
  } catch (error) {
    throw faultAt(line, `This is not valid JSON (${messageOf(error)}).`);
  }
  if (format !== 'export') return { line, key: null, value: Buffer.from(text), headers: [] };
  try {
    return { line, ...readEnvelope(json, text) };
  } catch (error) {
    throw faultAt(line, messageOf(error));
  }
}
