import type { ClusterSnapshot, GroupSnapshot, NodeSnapshot, TopicSnapshot } from '@/lib/model/snapshot';
import { messageOf } from '@/lib/support/words';
import type { LogFacet } from '../cluster';
import { ownTurn } from '../own-turn';
import { BrokerRefusal } from './broker-errors';
import type { Brokers, TopicMetadata } from './brokers';
import { readGroups } from './group-figures';
import type { Link } from './link';
import { byLeader, collectOffsets, EARLIEST, LATEST, listOffsets, type Offsets } from './offsets';
import { SlowFigures } from './slow-figures';
import { UnreadTimes } from './unread-times';

/** Starts move seldom, so a large cluster is asked for them less often than for ends. */
const STARTS_FRESH_MS_A_PARTITION = 0.3;

/** One round of a few requests a broker, whatever the number of topics and groups. */
export class KafkaSnapshots {
  private readonly slow: SlowFigures;
  private readonly unreadTimes: UnreadTimes;
  private starts: Offsets = new Map();
  private startsAtMs = 0;

  constructor(
    private readonly brokers: Brokers,
    log: LogFacet,
  ) {
    this.slow = new SlowFigures(brokers);
    this.unreadTimes = new UnreadTimes(log);
  }

  /** The console has changed this topic. */
  forget(topic: string): void {
    this.slow.forget(topic);
    this.startsAtMs = 0;
  }

  async take(): Promise<ClusterSnapshot> {
    const { brokers } = this;
    const listed = (await brokers.metadata(null)).topics.filter(
      ({ name, partitions }) => name && partitions.length > 0,
    );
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
    const groups = new Map<string, GroupSnapshot>();
    await askEach(brokers.live, async (link) =>
      (await readGroups(link)).forEach((group) => groups.set(group.id, group)),
    );
    const leaders = byLeader(listed);
    const needsStarts = Date.now() - this.startsAtMs >= partitionCount * STARTS_FRESH_MS_A_PARTITION;
    if (needsStarts) {
      this.starts = new Map();
      this.startsAtMs = Date.now();
    }
    const ends: Offsets = new Map();
    await askEach(leaders.keys(), async (link, node) => {
      if (needsStarts) collectOffsets(this.starts, await listOffsets(link, leaders.get(node)!, EARLIEST));
      collectOffsets(ends, await listOffsets(link, leaders.get(node)!, LATEST));
    });
    const takenAtMs = Date.now();

    await slowFigures;
    const topics = listed.map((topic) => this.topic(topic, ends));
    await ownTurn();
    await this.unreadTimes.fill([...groups.values()], topics);
    await ownTurn();
    const gaps = [...refused, ...silent].map(([node, reason]) => ({ source: `Broker ${node}`, reason }));
    return {
      takenAtMs,
      nodes: this.nodes(listed, silent),
      topics,
      groups: [...groups.values()],
      events: null,
      gaps,
    };
  }

  /** A broker that is down shows only in the replicas of its partitions. */
  private nodes(topics: TopicMetadata[], silent: Map<number, string>): NodeSnapshot[] {
    const { live, addresses } = this.brokers;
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
          directory,
          storedBytes,
          disk,
          slowdownMs: null,
        };
      });
  }

  private topic(metadata: TopicMetadata, allEnds: Offsets): TopicSnapshot {
    const name = metadata.name!;
    const [starts, ends] = [this.starts.get(name), allEnds.get(name)];
    const partitions = metadata.partitions
      .sort((a, b) => a.index - b.index)
      .map(({ index, leaderId, replicas, isr }) => ({
        id: index,
        leader: leaderId < 0 ? null : leaderId,
        replicas,
        isr,
        startOffset: ends?.[index] === undefined ? null : (starts?.[index] ?? null),
        endOffset: ends?.[index] ?? null,
        replicaLag: null,
      }));
    const policy = this.slow.policy(name);
    const cap = this.slow.capsMinInSync ? partitions[0]!.replicas.length : Infinity;
    return {
      name,
      internal: metadata.isInternal,
      paused: false,
      published: total(partitions.map(({ endOffset }) => endOffset)),
      publishedBytes: null,
      dropped: null,
      held: null,
      sizeBytes: total(
        partitions.map(({ id, leader }) => this.slow.disks.get(leader ?? -1)?.sizes.get(name)?.[id] ?? null),
      ),
      ...policy,
      minInSyncReplicas: policy.minInSyncReplicas && Math.min(policy.minInSyncReplicas, cap),
      partitions,
      channels: [],
    };
  }
}

function total(figures: (number | null)[]): number | null {
  return figures.reduce((sum, figure) => (sum === null || figure === null ? null : sum + figure), 0);
}
