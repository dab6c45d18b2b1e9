import { type Clock, sleep } from '@/lib/broker/engine/clock';
import type { Partition } from '@/lib/broker/engine/replication/partition';
import type { Topic } from '@/lib/broker/engine/topics/topic';
import type { RequestOf, ResponseOf } from '@/lib/wire/kafka/codec/api';
import { nextOffset, recordCount } from '@/lib/wire/records/batch';
import { attempt, errorCodes, KafkaError } from '../errors';
import { handler, type Context } from '../handler';
import { isolationOf, ledPartition, topicNamed, topicWithId } from '../lookups';
import { Fetch } from '@/lib/wire/kafka/schemas/log';
import { committed, type LogView } from '@/lib/broker/engine/reading/views';

type Request = RequestOf<typeof Fetch>;
type Wanted = Request['topics'][number]['partitions'][number];

const MAX_RESPONSE_BYTES = 16 * 1024 * 1024;
/** Past this, a response goes out with what it has. Clients put the partitions that got nothing first next time. */
const MAX_READING_MS = 20;
const MAX_READS_OF_FILLERS = 64;
const ROOM_CHECK_MS = 50;
const CLOSING_SESSION = -1;

/** Sessions are declined, by answering with session 0, so every request names all that it wants. */
export const fetch = handler(Fetch, async (request, context) => {
  if (request.sessionId !== 0 && request.sessionEpoch !== 0 && request.sessionEpoch !== CLOSING_SESSION) {
    return { errorCode: errorCodes.FETCH_SESSION_ID_NOT_FOUND };
  }
  const { clock, slices } = context.broker;
  const { responses, gone } = context;
  const deadlineMs = clock.steadyNow() + request.maxWaitMs;
  for (;;) {
    // One write wakes many fetches. After a needless await, all would have looked at the time before any had read.
    if (slices.isSpent) await slices.pause();
    // Over their budget, responses shrink to one batch. At twice the budget they wait for stalled clients to be dropped.
    while (responses.usedBytes >= 2 * responses.totalBytes && !gone.aborted)
      await sleep(clock, ROOM_CHECK_MS);
    const next = readOrWait(request, context, deadlineMs - clock.steadyNow());
    if (!(next instanceof Promise)) return next;
    await next;
  }
});

/** What was read is let go during a wait, since it is read again afterwards. */
function readOrWait(
  request: Request,
  context: Context,
  waitMs: number,
): ResponseOf<typeof Fetch> | Promise<void> {
  const { isEnough, topics, partitions } = new Reading(request, context);
  return isEnough || waitMs <= 0 || context.gone.aborted ? { topics } : change(partitions, waitMs, context);
}

/**
 * One pass over the partitions of a request, in its order, until its byte limit is spent.
 * Give it no field that is a closure: V8 puts those in the old generation, which would keep every response alive.
 */
class Reading {
  readonly topics: ResponseOf<typeof Fetch>['topics'];
  readonly partitions = new Set<Partition>();
  readonly isEnough: boolean;
  private sizeBytes = 0;
  private roomBytes: number;
  private hasMore = false;
  private readonly view: LogView;
  private readonly clock: Clock;
  private readonly deadlineMs: number;

  constructor(request: Request, context: Context) {
    const { version, responses, broker } = context;
    this.clock = broker.clock;
    this.deadlineMs = this.clock.steadyNow() + MAX_READING_MS;
    this.roomBytes = Math.min(request.maxBytes, MAX_RESPONSE_BYTES, Math.floor(responses.freeBytes / 4));
    this.view = isolationOf(request);
    let failed = false;
    this.topics = request.topics.map(({ name, id, partitions }) => ({
      name,
      id,
      partitions: partitions.map((wanted) => {
        const outcome = attempt({ index: wanted.index }, () => {
          const topic = version >= 13 ? topicWithId(context, id) : topicNamed(context, name);
          return this.read(topic, ledPartition(context, topic, wanted), wanted);
        });
        failed ||= 'errorCode' in outcome;
        return outcome;
      }),
    }));
    this.isEnough =
      failed || this.hasMore || this.partitions.size === 0 || this.sizeBytes >= request.minBytes;
  }

  private read(topic: Topic, partition: Partition, { fetchOffset, maxBytes }: Wanted) {
    const { startOffset, stableOffset, highWatermark, endOffset } = partition;
    if (fetchOffset < startOffset || fetchOffset > endOffset) throw new KafkaError('OFFSET_OUT_OF_RANGE');
    const isRepeated = this.partitions.has(partition);
    this.partitions.add(partition);
    const readableEnd = Math.min(topic.holdback.fetchEnd(partition), this.view.endOf(partition));
    const records = isRepeated ? [] : this.batches(partition, fetchOffset, readableEnd, maxBytes);
    // The client drops what was aborted, and has to be told what that is.
    const abortedTransactions =
      this.view === committed && records.length > 0
        ? partition.transactions.abortedBetween(fetchOffset, nextOffset(records.at(-1)!))
        : [];
    return {
      highWatermark,
      lastStableOffset: stableOffset,
      logStartOffset: startOffset,
      abortedTransactions,
      records,
    };
  }

  /** Only the response's first batch may exceed the limits, which is enough to keep a consumer moving. */
  private batches(partition: Partition, offset: number, endOffset: number, maxBytes: number): Buffer[] {
    const isFirst = this.sizeBytes === 0;
    const limit = Math.min(maxBytes, this.roomBytes);
    if (offset >= endOffset) return [];
    const batches =
      isFirst || (limit > 0 && this.clock.steadyNow() <= this.deadlineMs)
        ? readPastFillers(partition, offset, Math.max(limit, 1), endOffset)
        : [];
    const size = batches.reduce((total, batch) => total + batch.length, 0);
    // What was read counts even if it does not fit, which bounds the work for one request.
    this.roomBytes -= size;
    if (!isFirst && (size > limit || size === 0)) {
      this.hasMore = true;
      return [];
    }
    this.sizeBytes += size;
    // Waiting for minBytes is of no use when our own limit is what cut the response short.
    this.hasMore ||= limit < maxBytes && nextOffset(batches.at(-1)!) < endOffset;
    return batches;
  }
}

/**
 * Kafka leaves a gap where compaction has removed whole batches, and kafka-go never gets past a batch
 * without records. So a filler is sent only where nothing follows, to bring a consumer to the end.
 */
function readPastFillers(
  partition: Partition,
  offset: number,
  maxBytes: number,
  endOffset: number,
): Buffer[] {
  for (let reads = 1; ; reads++) {
    const batches = partition.read(offset, maxBytes, endOffset);
    const withRecords = batches.filter((batch) => recordCount(batch) > 0);
    if (withRecords.length > 0) return withRecords;
    offset = nextOffset(batches.at(-1)!);
    if (offset >= endOffset || reads === MAX_READS_OF_FILLERS) return batches.slice(-1);
  }
}

/** Resolves when any partition has news, the time is up or the client has left. */
function change(partitions: Set<Partition>, waitMs: number, { broker, gone }: Context): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      for (const stop of stops) stop();
      gone.removeEventListener('abort', wake);
      resolve();
    };
    const stops = [
      broker.clock.after(waitMs, wake),
      ...[...partitions].map((partition) => partition.watch(wake)),
    ];
    gone.addEventListener('abort', wake);
  });
}
