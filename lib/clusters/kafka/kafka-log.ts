import { setTimeout as sleep } from 'node:timers/promises';
import { totalBytes } from '@/lib/support/bytes';
import type { MessagePosition } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import * as batches from '@/lib/wire/records/batch';
import type { LogFacet, LogSlice, PartitionRange } from '../cluster';
import { AnswerCache } from '../answer-cache';
import { checked } from './broker-errors';
import type { Brokers, Purpose, TopicMetadata } from './brokers';
import { type Aborted, Fetcher } from './fetcher';
import type { Link } from './link';
import {
  byLeader,
  collectOffsets,
  EARLIEST,
  LATEST,
  listOffsets,
  type Offsets,
  READ_COMMITTED,
} from './offsets';

const READ_UNCOMMITTED = 0;
const LEADERS_FRESH_MS = 5000;
/** A parked fetch would hold up its connection, so a tail asks for the ends instead, and all tails share the answer. */
const POLL_MS = 40;

/** Reads as a `read_committed` consumer would, but with no group. */
export class KafkaLog implements LogFacet {
  private readonly topics = new AnswerCache(LEADERS_FRESH_MS, (name: string) => this.brokers.topic(name));
  private readonly ends = new AnswerCache(POLL_MS, async (name: string) =>
    this.offsets(await this.topics.get(name), LATEST),
  );

  private readonly fetchers = new WeakMap<Link, Fetcher>();

  constructor(private readonly brokers: Brokers) {}

  async identify(name: string): Promise<string> {
    return (await this.brokers.topic(name)).id;
  }

  async ranges(name: string): Promise<PartitionRange[]> {
    this.topics.forget(name);
    const topic = await this.topics.get(name);
    // A broker answers in turn. The newest end comes before the readable one, or a message between would look held back.
    const [starts, written, ends] = await Promise.all([
      this.offsets(topic, EARLIEST),
      this.offsets(topic, LATEST, READ_UNCOMMITTED),
      this.offsets(topic, LATEST),
    ]);
    return topic.partitions.flatMap(({ index: partition }) => {
      const [startOffset, writtenOffset, endOffset] = [starts, written, ends].map(
        (each) => each.get(name)?.[partition],
      );
      return startOffset === undefined || writtenOffset === undefined || endOffset === undefined
        ? []
        : [{ partition, startOffset, endOffset, heldBack: Math.max(0, writtenOffset - endOffset) }];
    });
  }

  offsetAt(name: string, partition: number, timestampMs: number): Promise<number> {
    return this.withLeader(name, partition, 'messages', async (link) => {
      // The end comes first, or a message that arrives in between would be skipped.
      const end = await offsetOf(link, name, partition, LATEST);
      const found = await offsetOf(link, name, partition, Math.max(0, timestampMs));
      return found < 0 ? end : found;
    });
  }

  read(name: string, index: number, offset: number, maxBytes: number): Promise<LogSlice> {
    return this.withLeader(name, index, 'fetches', async (link) => {
      const fetcher = this.fetchers.get(link) ?? this.fetchers.set(link, new Fetcher(link)).get(link)!;
      const { records, aborted, throttledMs } = await fetcher.fetch(name, index, offset, maxBytes);
      return { ...committedBatches(records, aborted, offset), throttledMs };
    });
  }

  async waitBeyond(name: string, positions: MessagePosition[], timeoutMs: number): Promise<void> {
    for (const deadlineMs = Date.now() + timeoutMs; Date.now() < deadlineMs; await sleep(POLL_MS)) {
      const ends = (await this.ends.get(name)).get(name);
      if (positions.some(({ partition, offset }) => (ends?.[partition] ?? -1) > offset)) return;
    }
  }

  /** A broker that does not answer leaves its partitions out. */
  private async offsets(
    topic: TopicMetadata,
    timestamp: number,
    isolation = READ_COMMITTED,
  ): Promise<Offsets> {
    const offsets: Offsets = new Map();
    await Promise.allSettled(
      [...byLeader([topic])].map(async ([node, wanted]) =>
        collectOffsets(
          offsets,
          await this.brokers.ask(node, (link) => listOffsets(link, wanted, timestamp, isolation)),
        ),
      ),
    );
    return offsets;
  }

  /** Reading changes nothing, so a failure earns one more try with the leader looked up afresh. */
  private withLeader<T>(
    name: string,
    partition: number,
    purpose: Purpose,
    work: (link: Link) => Promise<T>,
  ): Promise<T> {
    const attempt = async (): Promise<T> =>
      work(leaderLink(this.brokers, await this.topics.get(name), partition, purpose));
    return attempt().catch(() => {
      this.topics.forget(name);
      return attempt();
    });
  }
}

export function leaderLink(
  brokers: Brokers,
  { name, partitions }: TopicMetadata,
  index: number,
  purpose: Purpose = 'messages',
): Link {
  const partition = partitions[index];
  if (!partition) throw new Refusal('not_found', `${name} has no partition ${index}.`);
  if (partition.leaderId < 0)
    throw new Refusal('partition_offline', `Partition ${index} of ${name} is offline.`);
  return brokers.link(partition.leaderId, purpose);
}

async function offsetOf(link: Link, name: string, partition: number, timestamp: number): Promise<number> {
  const { topics } = await listOffsets(link, [{ name, partitions: [partition] }], timestamp, READ_COMMITTED);
  return checked(topics[0]?.partitions[0]).offset;
}

/** Kafka lists the aborted transactions, and leaves it to the reader to drop them. Each ends at its producer's next marker. */
function committedBatches(records: Buffer, aborted: readonly Aborted[], fetchOffset: number): LogSlice {
  const upcoming = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset);
  const aborting = new Set<number>();
  const kept: Buffer[] = [];
  let nextOffset = fetchOffset;
  let readBytes = 0;
  if (records.length > batches.field.magic && records[batches.field.magic] !== batches.MAGIC) {
    throw new Refusal(
      'unsupported',
      `The messages at offset ${fetchOffset} are in a format from before Kafka 0.11.`,
    );
  }
  for (const batch of batches.splitBatches(records)) {
    if (!batches.isIntact(batch)) {
      if (nextOffset > fetchOffset) break;
      throw new Refusal('corrupt_batch', `The batch at offset ${fetchOffset} has a wrong checksum.`);
    }
    nextOffset = Math.max(nextOffset, batches.nextOffset(batch));
    while ((upcoming.at(-1)?.firstOffset ?? Infinity) < nextOffset) aborting.add(upcoming.pop()!.producerId);
    readBytes += batch.length;
    const flags = batches.attributes(batch);
    if (flags & batches.attribute.control) aborting.delete(batches.producerId(batch));
    else if (!(flags & batches.attribute.transactional && aborting.has(batches.producerId(batch))))
      kept.push(batch);
  }
  const keptBytes = totalBytes(kept);
  // Mostly nothing is left out, and the answer's own bytes can go on without a copy.
  return {
    batches: keptBytes === readBytes ? records.subarray(0, readBytes) : Buffer.concat(kept),
    nextOffset,
  };
}
