import { setTimeout as sleep } from 'node:timers/promises';
import { PartlyPublished } from '@/lib/clusters/partly-published';
import type { BorrowedMessage, Loan } from '@/lib/clusters/queue-facets';
import type { StoredMessage } from '@/lib/model/message';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import { matching } from '../borrowing';
import { placeByKey } from '../partitioners';
import { carriedInto } from './carry-over';
import { BATCHES_PER_SECOND, type CopyEnds } from './copy';
import type { JobRecord } from './job-record';
import { noteProblems, sendBatch } from './send-batch';

/**
 * Moves the matching messages out of a queue. Each stays the queue's until its copy is confirmed, so a crash
 * repeats one batch at most and loses nothing. It looks at no more than the queue held at the start, since
 * a message that fails again comes back.
 */
export async function move(
  record: JobRecord,
  ends: CopyEnds,
  save: () => Promise<void>,
  signal: AbortSignal,
): Promise<'done' | 'paused'> {
  const { request } = record;
  const { limit = Infinity, ratePerSecond = Infinity } = request;
  const queues = ends.source.queues!;
  // Where handing a message back can lose it, what stays behind goes to the back instead.
  const rotates = (await queues.describe(record.source.topic)).returnRisk !== null;
  const loan = await queues.borrow(record.source.topic, { rotates });
  const span = record.spans[0]!;
  const trying = request.trial && record.copied === 0;
  const goal = trying ? 1 : limit;
  /** Passed over and still held. They are handed back at the end, and so are seen again after a pause. */
  let held = 0;
  try {
    while (span.low + held < span.high && record.copied < goal) {
      signal.throwIfAborted();
      const startedAtMs = performance.now();
      const taken = await loan.take(
        Math.min(
          span.high - span.low - held,
          goal - record.copied,
          Math.ceil(ratePerSecond / BATCHES_PER_SECOND),
        ),
      );
      if (taken.length === 0) break;
      const staying = new Set(taken);
      try {
        await moveBatch(record, ends, { loan, staying, save });
      } finally {
        span.low += taken.length - staying.size;
        if (rotates) await loan.rotate([...staying]);
        if (rotates) span.low += staying.size;
        else held += staying.size;
      }
      const restMs =
        ((taken.length - staying.size) * 1000) / ratePerSecond - (performance.now() - startedAtMs);
      if (restMs > 0) await sleep(restMs, undefined, { signal });
    }
  } finally {
    await loan.end();
  }
  if (trying && record.copied > 0) return 'paused';
  span.low += held;
  return 'done';
}

/** Takes each message out of `staying` as it leaves the queue. */
async function moveBatch(
  record: JobRecord,
  { reader, destination, destinationTraits, isMaskedAlike }: CopyEnds,
  { loan, staying, save }: { loan: Loan; staying: Set<BorrowedMessage>; save: () => Promise<void> },
): Promise<void> {
  const { request, placing } = record;
  const { toOrigin } = request.move!;
  const { matches, problems } = await matching(reader, [...staying], request.move!);
  noteProblems(record, problems);
  const targetOf = ({ death }: BorrowedMessage): string | undefined =>
    toOrigin ? death?.queue : request.destination.topic;

  async function publish(
    topic: string,
    messages: BorrowedMessage[],
  ): ReturnType<typeof destination.topics.publish> {
    // A move must not destroy the original for a masked copy.
    if (reader.isMasked && !isMaskedAlike?.(topic))
      throw new Refusal(
        'forbidden',
        `${topic} lacks the masks of ${reader.topic}, so only someone who may unmask can move messages there.`,
      );
    const copies = (await reader.forward(messages, request, true)).map((copy, index) => ({
      ...carriedInto(destinationTraits, copy),
      native: messages[index]!.native,
    }));
    const leave = async (landed: unknown[]): Promise<void> => {
      const gone = messages.filter((_, index) => landed[index] !== undefined);
      for (const message of gone) staying.delete(message);
      await loan.remove(gone);
    };
    const landed = await destination.topics
      .publish(topic, placeByKey(copies, placing?.partitioner, placing?.partitions ?? 0))
      .catch(async (error: unknown) => {
        if (error instanceof PartlyPublished) await leave(error.landed);
        // One origin that has gone must not hold up the others.
        throw toOrigin && isRefusal(error) && error.code === 'not_found'
          ? new Refusal('invalid_request', error.message)
          : error;
      });
    await leave(landed);
    return landed;
  }

  for (const topic of new Set(matches.flatMap((message) => targetOf(message) ?? []))) {
    const messages = matches.filter((message) => targetOf(message) === topic);
    record.unconfirmed = messages.length;
    await save();
    await sendBatch(record, messages, (part: StoredMessage[]) => publish(topic, part as BorrowedMessage[]));
    Object.assign(record, { unconfirmed: 0, settled: [] });
  }
}
