import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StreamFacet } from '@/lib/clusters/cluster';
import type { EventOf } from '@/lib/model/api/client';
import { NO_POSITION, type StoredMessage, sizeOf } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import { describeFilterFailure, isFiltered } from './filters/failure';
import type { TopicReader } from './reader';
import { pack } from './scans/packed-messages';
import { countOffsets, type Span } from './scans/partition-reader';
import { Scan } from './scans/scan';
import { describeHeldBack, newestOf } from './scans/selection';

type TailEvent = EventOf<'message.tail'>;

interface TailOptions {
  partition?: number;
  maxValueBytes?: number;
  signal: AbortSignal;
}

/** More than anybody can read, and little enough for a browser. What comes beyond it is counted. */
const MESSAGES_PER_SECOND = 1000;
const BURST = 5000;
const ROUND_BYTES = 8 * 1024 ** 2;
/** A filter looks at every message, unless it falls this far behind. */
const FILTER_BACKLOG = 500_000;
const ROUND_MS = 250;
const PAUSE_MS = 20;
const WAIT_MS = 1000;
/** A transaction that stays open for this long is worth a word. */
const HELD_BACK_NOTICE_MS = 5000;

/** How many messages a tail may show just now. */
class Allowance {
  private tokens = BURST;
  private atMs = performance.now();

  available(): number {
    const nowMs = performance.now();
    this.tokens = Math.min(BURST, this.tokens + ((nowMs - this.atMs) * MESSAGES_PER_SECOND) / 1000);
    this.atMs = nowMs;
    return Math.max(1, Math.floor(this.tokens));
  }

  spend(messages: number): void {
    this.tokens -= messages;
  }
}

/** Follows the end of a log. It holds one round of messages at most, however slow its reader is. */
export async function* tailLog(
  reader: TopicReader,
  { partition, maxValueBytes, signal }: TailOptions,
): AsyncIterable<TailEvent> {
  const { log, topic, filter } = reader;
  const ranges = async () =>
    (await log.ranges(topic)).filter((range) => (partition ?? range.partition) === range.partition);
  await reader.checkFilter();
  const positions = new Map((await ranges()).map((range) => [range.partition, range.endOffset]));
  const startedAtMs = Date.now();
  const allowance = new Allowance();
  let troubled = false;
  let flowedAtMs = performance.now();
  yield { event: 'ready', data: { skipped: [] } };

  while (!signal.aborted) {
    await log.waitBeyond(
      topic,
      Array.from(positions, ([partition, offset]) => ({ partition, offset })),
      WAIT_MS,
    );
    const fresh: Span[] = [];
    const latest = await ranges();
    for (const { partition, startOffset, endOffset } of latest) {
      // One that was added, or was offline, is followed from when the tail began.
      const position = positions.get(partition) ?? (await log.offsetAt(topic, partition, startedAtMs));
      fresh.push({ partition, low: Math.min(endOffset, Math.max(position, startOffset)), high: endOffset });
    }
    const limit = allowance.available();
    const stuck = latest.filter(
      (range) => range.heldBack && range.endOffset === positions.get(range.partition),
    );
    if (stuck.length === 0) flowedAtMs = performance.now();
    const newest = newestOf(fresh, isFiltered(filter) ? FILTER_BACKLOG : limit);
    let dropped = countOffsets(fresh) - countOffsets(newest);

    const scan = new Scan(reader, newest);
    const messages = await scan.collect({ signal, messages: limit, bytes: ROUND_BYTES, timeMs: ROUND_MS });
    allowance.spend(messages.length);
    const reached = scan.positions;
    for (const { partition, high } of newest) {
      const position = messages.length < limit ? reached.get(partition)! : high;
      dropped += position - reached.get(partition)!;
      positions.set(partition, position);
    }
    const problem =
      scan.status.problems[0] ??
      (performance.now() - flowedAtMs > HELD_BACK_NOTICE_MS ? describeHeldBack(stuck)[0] : undefined);
    if (problem && !troubled) yield { event: 'problem', data: { message: problem } };
    troubled = problem !== undefined;
    if (dropped > 0) yield { event: 'dropped', data: { count: dropped } };
    if (messages.length > 0) yield { event: 'messages', data: await reader.show(messages, maxValueBytes) };
    await sleep(dropped > 0 || scan.status.interrupted ? 4 * PAUSE_MS : PAUSE_MS, undefined, { signal });
  }
}

/** The same, for a cluster that can only push its messages. */
export async function* tailStream(
  stream: StreamFacet,
  reader: TopicReader,
  { maxValueBytes, signal }: TailOptions,
): AsyncIterable<TailEvent> {
  await reader.checkFilter();
  const arrivals = new EventEmitter();
  const allowance = new Allowance();
  const state = {
    waiting: [] as StoredMessage[],
    bytes: 0,
    dropped: 0,
    ended: undefined as string | undefined,
  };
  const listener: Parameters<StreamFacet['open']>[1] = {
    message(message) {
      if (state.waiting.length >= BURST || state.bytes >= ROUND_BYTES) {
        state.dropped++;
        return;
      }
      state.waiting.push({ ...message, partition: NO_POSITION, offset: NO_POSITION });
      state.bytes += sizeOf(message);
      arrivals.emit('news');
    },
    ended(reason) {
      state.ended = reason;
      arrivals.emit('news');
    },
  };
  let troubled = false;
  const leaving = new AbortController();
  try {
    yield { event: 'ready', data: await stream.open(reader.topic, listener, leaving.signal) };
    while (state.ended === undefined || state.waiting.length > 0) {
      if (state.waiting.length === 0) await once(arrivals, 'news', { signal });
      const { waiting, dropped } = state;
      Object.assign(state, { waiting: [], bytes: 0, dropped: 0 });
      const filtered = isFiltered(reader.filter)
        ? await reader.run('filterMessages', pack(waiting))
        : undefined;
      const matches = filtered?.indexes.map((index) => waiting[index]!) ?? waiting;
      const [problem] = describeFilterFailure(filtered?.failure);
      if (problem && !troubled) yield { event: 'problem', data: { message: problem } };
      troubled = problem !== undefined;
      const messages = matches.slice(-allowance.available());
      allowance.spend(messages.length);
      const count = dropped + matches.length - messages.length;
      if (count > 0) yield { event: 'dropped', data: { count } };
      if (messages.length > 0) yield { event: 'messages', data: await reader.show(messages, maxValueBytes) };
      await sleep(PAUSE_MS, undefined, { signal });
    }
    throw new Refusal('unavailable', state.ended);
  } finally {
    leaving.abort();
  }
}
