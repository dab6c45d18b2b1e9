/** Pages, searches and single messages. */
import type { EventOf, ResponseOf } from '@/lib/model/api/client';
import type { Message, PageEnd, PageQuery } from '@/lib/model/api/messages';
import { type MessagePosition, sizeOf, type StoredMessage } from '@/lib/model/message';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import { isFiltered } from './filters/failure';
import type { TopicReader } from './reader';
import { openPage, type Page } from './scans/page';
import { pack } from './scans/packed-messages';
import { progressTimer } from './scans/progress-timer';
import { recentMessages } from './scans/recent';
import { Scan } from './scans/scan';
import { scanMemory } from './scans/scan-memory';
import { describeHeldBack } from './scans/selection';

const MAX_PAGE_BYTES = 16 * 1024 ** 2;
/** A page answers with what it has after this long. A search has no such limit. */
const PAGE_TIME_MS = 10_000;

export async function browse(
  reader: TopicReader,
  query: PageQuery,
  signal: AbortSignal,
): Promise<ResponseOf<'message.browse'>> {
  const page = await openPage(reader, query);
  const found = await page.scan.collect({
    signal,
    messages: query.limit,
    bytes: MAX_PAGE_BYTES,
    timeMs: PAGE_TIME_MS,
  });
  return {
    messages: await reader.show(page.reversed ? found.reverse() : found, query.maxValueBytes),
    ...(await endOf(reader, page, query, signal)),
  };
}

export async function* search(
  reader: TopicReader,
  query: PageQuery,
  signal: AbortSignal,
): AsyncIterable<EventOf<'message.search'>> {
  const page = await openPage(reader, query);
  const { scan, reversed } = page;
  yield { event: 'progress', data: scan.status.progress };
  const isProgressDue = progressTimer();
  // A page that is read against its order can only be sent once it is whole.
  const unsent: StoredMessage[][] = [];
  const send = async (found: StoredMessage[]) =>
    ({ event: 'messages', data: await reader.show(found.splice(0), query.maxValueBytes) }) as const;
  let unsentBytes = 0;
  for await (const found of scan.run({ signal, messages: query.limit, bytes: MAX_PAGE_BYTES })) {
    if (found.length > 0 && !reversed) yield await send(found);
    else if (found.length > 0) {
      unsent.unshift(found.reverse());
      unsentBytes += found.reduce((sum, message) => sum + sizeOf(message), 0);
    }
    if (isProgressDue()) yield { event: 'progress', data: scan.status.progress };
  }
  for (const found of scanMemory.handOut(unsent, unsentBytes)) yield await send(found);
  yield { event: 'done', data: await endOf(reader, page, query, signal) };
}

export async function getMessage(
  reader: TopicReader,
  { partition, offset }: MessagePosition,
  signal: AbortSignal,
): Promise<Message> {
  const range = (await reader.log.ranges(reader.topic)).find((each) => each.partition === partition);
  if (!range && reader.outline().partitions.includes(partition))
    throw new Refusal('partition_offline', `Partition ${partition} is offline.`);
  if (range && offset >= range.endOffset && offset < range.endOffset + (range.heldBack ?? 0))
    throw new Refusal('conflict', describeHeldBack([range])[0]!);
  const isInLog = range && offset >= range.startOffset && offset < range.endOffset;
  const scan = new Scan(reader.unfiltered(), isInLog ? [{ partition, low: offset, high: offset + 1 }] : []);
  const [message] = await reader.show(await scan.collect({ signal }));
  if (message) return message;
  if (scan.status.unread[0]) throw new Refusal('unavailable', scan.status.unread[0]);
  throw new Refusal(
    'not_found',
    `Partition ${partition} of ${reader.topic} has no message at offset ${offset}. It may have expired or been compacted.`,
  );
}

async function endOf(
  reader: TopicReader,
  page: Page,
  query: PageQuery,
  signal: AbortSignal,
): Promise<PageEnd> {
  const end = page.end();
  if (end.matched > 0 || !page.scan.exhausted || query.cursor || !isFiltered(query))
    return { ...end, nearMiss: null };
  try {
    return { ...end, nearMiss: await reader.run('findNearMiss', pack(await recentMessages(reader, signal))) };
  } catch (error) {
    // The search itself has its answer.
    if (isRefusal(error)) return { ...end, nearMiss: null };
    throw error;
  }
}
