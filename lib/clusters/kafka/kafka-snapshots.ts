import type { ClusterSnapshot, Gap, GroupSnapshot, NodeSnapshot, TopicSnapshot } from '@/lib/model/snapshot';
import { messageOf } from '@/lib/support/words';
import type { KafkaLog } from './kafka-log';
import { ownTurn } from '../own-turn';
import { BrokerRefusal } from './broker-errors';
import type { Brokers, ClusterMetadata, TopicMetadata } from './brokers';
import { readGroups } from './group-figures';
import { GroupRoll } from './group-roll';
import type { Link } from './link';
import { LogStarts } from './log-starts';
import { byLeader, collectOffsets, LATEST, listOffsets, type Offsets } from './offsets';
import { RecordTimes } from './record-times';
import { SlowFigures } from './slow-figures';
import { TransactionWatch } from './transaction-watch';

/** One round of a few requests a broker, whatever the number of topics and groups. */
export class KafkaSnapshots {
  private readonly slow: SlowFigures;
  private readonly recordTimes: RecordTimes;
  private readonly transactions: TransactionWatch;
  private readonly groups = new GroupRoll();
  /** Of every broker that has been seen, since Kafka lists only the live ones. */
  private readonly racks = new Map<number, string | null>();
  private readonly starts = new LogStarts();

  constructor(
    private readonly brokers: Brokers,
    log: KafkaLog,
  ) {
    this.slow = new SlowFigures(brokers);
    this.recordTimes = new RecordTimes(log);
    this.transactions = new TransactionWatch(brokers);
  }

  /** The console has changed this topic. */
  forget(topic: string): void {
    this.slow.forget(topic);
    this.starts.forget(topic);
  }

  /** The console has deleted this group. */
  forgetGroup(group: string): void {
    this.groups.forget(group);
  }

  async take(): Promise<ClusterSnapshot> {
    const { brokers } = this;
    const metadata = await brokers.metadata(null);
    const listed = metadata.topics.filter(({ name, partitions }) => name && partitions.length > 0);
    const partitionCount = listed.reduce((sum, { partitions }) => sum + partitions.length, 0);
    const slowFigures = this.slow.refresh(
      listed.map(({ name }) => name!),
      partitionCount,
    );
    const silent = new Map<number, string>();
    const refused = new Map<number, string>();
    const askEach = (
      nodes: Iterable<number>,
      work: (link: Link, node: number) => Promise<unknown>,
    ): Promise<unknown> =>
      Promise.all(
        [...nodes]
          .filter((node) => !silent.has(node))
          .map(async (node) => {
            try {
              await brokers.ask(node, (link) => work(link, node));
            } catch (error) {
              (error instanceof BrokerRefusal ? refused : silent).set(node, messageOf(error));
            }
          }),
      );

    // Commits before ends, or a busy group would seem to be ahead of its log.
    const answers = new Map<number, GroupSnapshot[]>();
    const { live } = brokers;
    await askEach(live, async (link, node) => answers.set(node, await readGroups(link)));
    const roll = this.groups.call(
      { groups: new Map(answers), complete: answers.size === live.length },
      listed,
    );
    const leaders = byLeader(listed);
    const ends: Offsets = new Map();
    this.starts.beginSample(listed, partitionCount);
    this.transactions.beginSample(partitionCount);
    await askEach(leaders.keys(), async (link, node) => {
      const led = leaders.get(node)!;
      collectOffsets(ends, await listOffsets(link, led, LATEST));
      await this.starts.read(link, led, ends);
      await this.transactions.readStableOffsets(link, led, (topic, index) => {
        const end = ends.get(topic)?.[index];
        return this.starts.of(topic, index, end) === end;
      });
    });
    const takenAtMs = Date.now();

    await slowFigures;
    const topics = listed.map((topic) => this.topic(topic, ends));
    const transactions = this.transactions.finishSample(topics);
    await ownTurn();
    await this.recordTimes.fill(roll.groups, topics);
    await ownTurn();
    const gaps = [...refused, ...silent].map(([node, reason]): Gap => ({
      source: `Broker ${node}`,
      reason,
      node,
    }));
    return {
      takenAtMs,
      nodes: this.nodes(metadata, silent),
      topics,
      groups: roll.groups,
      events: null,
      gaps: [...gaps, ...roll.gaps],
      quorum: this.slow.quorum.quorum,
      transactions,
    };
  }

  /** A broker that is down shows only in the replicas of its partitions. */
  private nodes({ brokers, topics }: ClusterMetadata, silent: Map<number, string>): NodeSnapshot[] {
    const { live, addresses } = this.brokers;
    for (const { nodeId, rack } of brokers) this.racks.set(nodeId, rack);
    const ids = new Set(live);
    for (const { partitions } of topics)
      for (const { replicas } of partitions) for (const id of replicas) ids.add(id);
    return [...ids]
      .sort((a, b) => a - b)
      .map((id) => {
        const problem = live.includes(id) ? (silent.get(id) ?? null) : 'It has left the cluster.';
        const {
          directory = null,
          storedBytes = null,
          disk = null,
        } = (problem ? null : this.slow.disks.get(id)) ?? {};
        return {
          id,
          address: addresses.get(id) ?? 'unknown',
          up: !problem,
          problem,
          version: null,
          rack: this.racks.get(id) ?? null,
          directory,
          storedBytes,
          disk,
          slowdownMs: null,
        };
      });
  }

  private topic(metadata: TopicMetadata, allEnds: Offsets): TopicSnapshot {
    const name = metadata.name!;
    const ends = allEnds.get(name);
    const partitions = metadata.partitions
      .sort((a, b) => a.index - b.index)
      .map(({ index, leaderId, replicas, isr }) => ({
        id: index,
        leader: leaderId < 0 ? null : leaderId,
        replicas,
        isr,
        startOffset: this.starts.of(name, index, ends?.[index]),
        endOffset: ends?.[index] ?? null,
        replicaLag: null,
      }));
    const { tiered, ...policy } = this.slow.policy(name);
    const localBytes = total(
      partitions.map(({ id, leader }) => this.slow.disks.get(leader ?? -1)?.sizes.get(name)?.[id] ?? null),
    );
    // Messages that take no space lie elsewhere, or arrived after the sizes were read.
    const isElsewhere =
      tiered ||
      (localBytes === 0 && partitions.some(({ startOffset, endOffset }) => startOffset !== endOffset));
    const cap = this.slow.capsMinInSync ? partitions[0]!.replicas.length : Infinity;
    return {
      name,
      id: metadata.id,
      internal: metadata.isInternal,
      paused: false,
      published: total(partitions.map(({ endOffset }) => endOffset)),
      publishedBytes: null,
      dropped: null,
      held: null,
      sizeBytes: isElsewhere ? null : localBytes,
      ...(tiered && { tiered: { localBytes } }),
      ...policy,
      minInSyncReplicas: (policy.minInSyncReplicas && Math.min(policy.minInSyncReplicas, cap)) || null,
      partitions,
      channels: [],
    };
  }
}

function total(figures: (number | null)[]): number | null {
  return figures.reduce((sum, figure) => (sum === null || figure === null ? null : sum + figure), 0);
}
