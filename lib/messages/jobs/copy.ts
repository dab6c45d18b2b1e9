import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '@/lib/clusters/cluster';
import type { MessagePosition, StoredMessage } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import { describeFilterFailure } from '../matcher';
import type { LogReader } from '../reader';
import { Scan } from '../scan';
import type { JobRecord } from './job-record';

export interface CopyEnds {
  reader: LogReader;
  destination: Cluster;
}

const MAX_BATCH = 1000;
const BATCHES_PER_SECOND = 5;

/**
 * Copies what the record has left, one batch at a time. The record is saved before each batch is sent,
 * so a crash repeats that batch at most, and is known to have.
 */
export async function copy(
  record: JobRecord,
  { reader, destination }: CopyEnds,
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
  const { limit = Infinity, ratePerSecond = Infinity, keepPartitions, keepTimestamps } = record.request;
  const scan = new Scan(reader, record.spans);
  const chunk = Math.min(MAX_BATCH, Math.ceil(ratePerSecond / BATCHES_PER_SECOND));
  const trying = record.request.trial && record.copied === 0;
  let dueAtMs = 0;

  for await (const messages of scan.run({ signal, messages: trying ? 1 : limit - record.copied, chunk })) {
    if (messages.length > 0) {
      if (dueAtMs > Date.now()) await sleep(dueAtMs - Date.now(), undefined, { signal });
      dueAtMs = Date.now() + (messages.length * 1000) / ratePerSecond;
      record.unconfirmed = messages.length;
      await save();
      const copies = messages.map(({ key, value, headers, partition, timestampMs }) => ({
        key,
        value,
        headers,
        partition: keepPartitions ? partition : undefined,
        timestampMs: keepTimestamps ? timestampMs : undefined,
      }));
      const landed = await destination.topics.publish(record.request.destination.topic, copies);
      record.unconfirmed = 0;
      record.copied += messages.length;
      if (record.request.moveGroups) followGroups(record, messages, landed);
    }
    const { positions } = scan;
    record.spans = record.spans.map((span) => ({ ...span, low: positions.get(span.partition)! }));
    if (scan.interrupted) throw new Refusal('unavailable', scan.problems.at(-1) ?? '');
    const failure = describeFilterFailure(scan.filterFailure);
    const removed = scan.overtaken
      ? ['Retention or an operator removed some messages before they were copied.']
      : [];
    record.problems = [...new Set([...record.problems, ...scan.problems, ...failure, ...removed])];
  }
  if (trying && record.copied > 0) return 'paused';
  if (record.request.moveGroups) await moveGroups(record, destination);
  return 'done';
}

/** Offsets differ in the copy. A group's place is wherever its first unread message landed. */
function followGroups(
  record: JobRecord,
  messages: StoredMessage[],
  landed: (MessagePosition | null)[],
): void {
  const partitions = new Set(messages.map(({ partition }) => partition));
  for (const place of record.places) {
    if (place.copiedTo !== null || !partitions.has(place.partition)) continue;
    const index = messages.findIndex(
      ({ partition, offset }) => partition === place.partition && offset >= place.committed,
    );
    place.copiedTo = landed[index]?.offset ?? null;
  }
  for (const position of landed) if (position) record.copiedUpTo[position.partition] = position.offset + 1;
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
