import { type MessagePosition, type NewMessage, sizeOf } from '@/lib/model/message';
import { isRefusal, Refusal, type RefusalCode } from '@/lib/support/refusal';
import { Produce } from '@/lib/wire/kafka/schemas/log';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { partitionForKey } from '@/lib/wire/records/partitioner';
import { PartlyPublished } from '../partly-published';
import { checked, errorName } from './broker-errors';
import { BROKER_TIMEOUT_MS, type Brokers } from './brokers';
import { inChunks } from './in-chunks';
import { leaderLink } from './kafka-log';
import type { Link } from './link';

/** Well under Kafka's default limit. A larger message goes alone. */
const BATCH_BYTES = 256 * 1024;
const RECORD_OVERHEAD_BYTES = 10;
const TOO_LARGE = ['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE'];
/** Kafka may have appended the batch before any of these. */
const IN_DOUBT: RefusalCode[] = ['unavailable', 'leader_changed', 'not_enough_replicas_after_append'];
const ALL_REPLICAS = -1;

let turn = 0;

/** The most that a batch of one record adds to it. */
export const framingBytes = (headers: number): number => 100 + 8 * headers;

/** Nothing is retried, since a write that seems to have failed may be there. A failure says how much is. */
export async function publish(
  brokers: Brokers,
  name: string,
  messages: NewMessage[],
): Promise<MessagePosition[]> {
  if (messages.some(({ delayMs }) => delayMs))
    throw new Refusal('unsupported', 'Kafka cannot delay a message.');
  const topic = await brokers.topic(name);
  const online = topic.partitions.filter(({ leaderId }) => leaderId >= 0);
  const byPartition = new Map<number, number[]>();
  messages.forEach(({ partition, key }, index) => {
    const target =
      partition ??
      (key ? partitionForKey(key, topic.partitions.length) : (online[turn++ % online.length]?.index ?? 0));
    (byPartition.get(target) ?? byPartition.set(target, []).get(target)!).push(index);
  });
  const targets = [...byPartition].map(([partition, indexes]) => ({
    partition,
    indexes,
    link: leaderLink(brokers, topic, partition),
  }));

  const positions: MessagePosition[] = [];
  const write = async (link: Link, partition: number, indexes: number[]): Promise<void> => {
    const builder = new BatchBuilder();
    for (const index of indexes) {
      const { value, key = null, headers = [], timestampMs = Date.now() } = messages[index]!;
      builder.add({ value, key, headers, timestampMs });
    }
    const topics = [{ name, partitions: [{ index: partition, records: builder.finish() }] }];
    const response = await link.call(Produce, { acks: ALL_REPLICAS, timeoutMs: BROKER_TIMEOUT_MS, topics });
    const answer = response.topics[0]?.partitions[0];
    // The topic's limit is on batches, and nothing of a refused one is written.
    if (answer && TOO_LARGE.includes(errorName(answer)) && indexes.length > 1) {
      for (const half of inChunks(indexes, Math.ceil(indexes.length / 2))) await write(link, partition, half);
      return;
    }
    const { baseOffset } = checked(answer);
    indexes.forEach((index, delta) => (positions[index] = { partition, offset: baseOffset + delta }));
  };
  const outcomes = await Promise.allSettled(
    targets.map(async ({ partition, indexes, link }) => {
      for (const batch of inBatches(messages, indexes)) await write(link, partition, batch);
    }),
  );
  const failures = outcomes.flatMap((outcome) =>
    outcome.status === 'rejected' ? [outcome.reason as Error] : [],
  );
  if (failures.length > 0) throw shortfall(failures, positions, messages.length);
  return positions;
}

function shortfall(failures: Error[], landed: MessagePosition[], total: number): Error {
  const doubt = failures.filter(isRefusal).find(({ code }) => IN_DOUBT.includes(code));
  const cause = doubt
    ? new Refusal(
        doubt.code,
        `${doubt.message} What was sent may be in the topic all the same, so look before you send it again.`,
      )
    : failures[0]!;
  return landed.length > 0 ? new PartlyPublished(landed, total, cause) : cause;
}

function* inBatches(messages: NewMessage[], indexes: number[]): Generator<number[]> {
  let batch: number[] = [];
  let batchBytes = 0;
  for (const index of indexes) {
    const bytes = sizeOf(messages[index]!) + RECORD_OVERHEAD_BYTES;
    if (batch.length > 0 && batchBytes + bytes > BATCH_BYTES) {
      yield batch;
      [batch, batchBytes] = [[], 0];
    }
    batch.push(index);
    batchBytes += bytes;
  }
  yield batch;
}
