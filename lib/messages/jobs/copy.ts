import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '@/lib/clusters/cluster';
import type { Traits } from '@/lib/model/api/traits';
import type { StoredMessage } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import { placeByKey } from '../partitioners';
import type { TopicReader } from '../reader';
import { Scan } from '../scans/scan';
import { windowOf } from '../scans/selection';
import { carriedInto } from './carry-over';
import type { JobRecord } from './job-record';
import { idOf, noteProblems, sendBatch } from './send-batch';

export interface CopyEnds {
  reader: TopicReader;
  source: Cluster;
  destination: Cluster;
  destinationTraits: Traits;
  /** Whether the destination, or another topic of its cluster, hides all that the source does. */
  isMaskedAlike?: (topic?: string) => boolean;
}

const MAX_BATCH = { messages: 1000, bytes: 1024 ** 2 };
export const BATCHES_PER_SECOND = 5;

/**
 * Copies what the record has left, one batch at a time. The record is saved before each batch is sent,
 * so a crash repeats that batch at most, and is known to have.
 */
export async function copy(
  record: JobRecord,
  { reader, destination, destinationTraits, isMaskedAlike }: CopyEnds,
  save: () => Promise<void>,
  signal: AbortSignal,
): Promise<'done' | 'paused'> {
  const sourceId = await reader.log.identify(record.source.topic);
  if ((record.sourceId ??= sourceId) !== sourceId) {
    throw new Refusal(
      'conflict',
      `${record.source.topic} was deleted and created again, so the rest of these messages are gone. Start a new copy.`,
    );
  }
  const { request, placing } = record;
  const { limit = Infinity, ratePerSecond = Infinity } = request;
  const publish = async (messages: StoredMessage[]) =>
    destination.topics.publish(
      request.destination.topic,
      placeByKey(
        (await reader.forward(messages, request, isMaskedAlike?.())).map((message) =>
          carriedInto(destinationTraits, message),
        ),
        placing?.partitioner,
        placing?.partitions ?? 0,
      ),
    );
  const scan = new Scan(reader, record.spans, { window: windowOf(request.selection) });
  const { status } = scan;
  const chunkMessages = Math.min(MAX_BATCH.messages, Math.ceil(ratePerSecond / BATCHES_PER_SECOND));
  const trying = request.trial && record.copied === 0;
  const goal = trying ? 1 : limit;
  let dueAtMs = 0;

  for await (const found of scan.run({ signal, chunkMessages, chunkBytes: MAX_BATCH.bytes })) {
    const settled = new Set(record.settled);
    const unsent = found.filter((message) => !settled.has(idOf(message)));
    while (unsent.length > 0 && record.copied < goal) {
      const messages = unsent.splice(0, goal - record.copied);
      if (dueAtMs > performance.now()) await sleep(dueAtMs - performance.now(), undefined, { signal });
      dueAtMs = performance.now() + (messages.length * 1000) / ratePerSecond;
      record.unconfirmed = messages.length;
      await save();
      await sendBatch(record, messages, publish);
      record.unconfirmed = 0;
    }
    const { positions } = scan;
    for (const { partition, offset } of unsent.reverse()) positions.set(partition, offset);
    advance(record, positions);
    record.waiting = status.progress.waiting;
    if (status.interrupted) throw new Refusal('unavailable', status.unread.at(-1) ?? '');
    noteProblems(record, status.problems);
    if (record.copied >= goal) break;
  }
  if (trying && record.copied > 0) return 'paused';
  if (record.request.moveGroups) await moveGroups(record, destination);
  return 'done';
}

/** Moves the start of what is left, and forgets the settled messages that now lie before it. */
function advance(record: JobRecord, positions: Map<number, number>): void {
  record.spans = record.spans.map((span) => ({ ...span, low: positions.get(span.partition)! }));
  record.settled = record.settled?.filter((id) => {
    const [partition, offset] = id.split(':').map(Number);
    return offset! >= positions.get(partition!)!;
  });
}

async function moveGroups(record: JobRecord, destination: Cluster): Promise<void> {
  const { topic } = record.request.destination;
  for (const group of new Set(record.places.map((place) => place.group))) {
    const offsets = record.places
      .filter((place) => place.group === group)
      .map(({ partition, copiedTo }) => ({
        topic,
        partition,
        offset: copiedTo ?? record.copiedUpTo[partition] ?? 0,
      }));
    try {
      await destination.groups!.setOffsets(group, offsets);
      if (!record.movedGroups.includes(group)) record.movedGroups.push(group);
    } catch (error) {
      throw new Refusal(
        'conflict',
        `The messages are copied, but the position of ${group} was not set: ${messageOf(error)}`,
      );
    }
  }
}
