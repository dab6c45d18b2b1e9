import { LRUCache } from 'lru-cache';
import type { ClusterSnapshot, Gap, GroupSnapshot, TopicSnapshot } from '@/lib/model/snapshot';
import { explanationOf } from '../connection-problem';
import { brokerFigures, type BrokerFigures } from './broker-figures';
import { type BrokerGroups, GroupFigures } from './group-figures';
import { deadLetterTopicOf, isInternalTopic, READING_GROUP } from './names';
import type { RocketLog } from './rocket-log';
import type { Servers } from './servers';
import type { BrokerSet, Topology } from './topology';

/** The rest wait for later samples. */
const MAX_PULLS_A_SAMPLE = 200;

export class RocketSnapshots {
  private readonly groups: GroupFigures;
  /** When the message at each group's commit was stored. */
  private readonly storedAt = new LRUCache<string, number>({ max: 100_000, ttl: 60_000 });

  constructor(
    private readonly servers: Servers,
    private readonly topology: Topology,
    private readonly log: RocketLog,
  ) {
    this.groups = new GroupFigures(servers, topology);
  }

  async take(): Promise<ClusterSnapshot> {
    const { topology } = this;
    await topology.refresh();
    const gaps: Gap[] = [
      ...topology.silent.map(([address, error]) => ({
        source: `name server ${address}`,
        reason: explanationOf(error),
      })),
      ...topology.brokers.flatMap(({ name, problem }) =>
        problem === null ? [] : { source: `broker ${name}`, reason: problem, node: name },
      ),
    ];
    if (topology.brokers.length === 0)
      gaps.push({ source: 'brokers', reason: 'None is registered with the name servers.' });
    const noteGap = (source: string) => (error: unknown) =>
      void gaps.push({ source, reason: explanationOf(error) });

    // Commits are read before the queues' ends, so that no lag comes out negative.
    const commits = (
      await Promise.all(
        topology.masters.map((broker) =>
          this.groups.ofBroker(broker).catch(noteGap(`groups on ${broker.name}`)),
        ),
      )
    ).filter((each) => each !== undefined);
    const figures = new Map(
      await Promise.all(
        topology.brokers.map(async (broker) => [broker, await brokerFigures(this.servers, broker)] as const),
      ),
    );
    const names = new Set(topology.brokers.flatMap(({ topics }) => Object.keys(topics)));
    // Every broker makes it for its own load tests, with 1,024 queues that would all have to be polled.
    names.delete('BenchmarkTest');
    const [topics, groups] = await Promise.all([
      Promise.all([...names].map((name) => this.topic(name, figures))),
      this.groups.snapshots(commits),
    ]);

    const byName = new Map(topics.map((topic) => [topic.name, topic]));
    for (const group of groups)
      group.deadLetters = this.deadLetters(byName.get(deadLetterTopicOf(group.id)), commits);
    await this.dateUnread(groups, byName);
    return {
      takenAtMs: Date.now(),
      nodes: [...figures.values()].flatMap(({ nodes }) => nodes),
      topics,
      groups,
      events: null,
      gaps,
    };
  }

  private async topic(name: string, figures: Map<BrokerSet, BrokerFigures>): Promise<TopicSnapshot> {
    const queues = this.topology.knownQueues(name);
    const ranges = new Map((await this.log.rangesOf(name, queues)).map((range) => [range.partition, range]));
    const partitions = queues.map(({ partition: id, broker, queueId }) => ({
      id,
      label: `${broker.name}/${queueId}`,
      leader: broker.problem === null ? broker.name : null,
      replicas: figures.get(broker)?.nodes.map((node) => node.id) ?? [],
      isr: figures.get(broker)?.inSync ?? [],
      startOffset: ranges.get(id)?.startOffset ?? null,
      endOffset: ranges.get(id)?.endOffset ?? null,
      replicaLag: null,
    }));
    return {
      name,
      internal: isInternalTopic(name, this.topology.brokers),
      paused: false,
      published:
        ranges.size === queues.length ? partitions.reduce((sum, { endOffset }) => sum + endOffset!, 0) : null,
      publishedBytes: null,
      dropped: null,
      held: null,
      // All topics of a broker share one log.
      sizeBytes: null,
      minInSyncReplicas: 1,
      retentionMs: null,
      compacted: false,
      partitions,
      channels: [],
    };
  }

  private deadLetters(
    topic: TopicSnapshot | undefined,
    commits: BrokerGroups[],
  ): GroupSnapshot['deadLetters'] {
    if (!topic) return { topic: null, count: 0 };
    const queues = this.topology.knownQueues(topic.name);
    const counts = topic.partitions.map(({ id, startOffset, endOffset }) => {
      const known = commits.find(({ broker }) => broker === queues[id]?.broker);
      if (!known || endOffset === null) return NaN;
      return Math.max(
        0,
        endOffset -
          Math.max(startOffset!, known.commits[`${topic.name}@${READING_GROUP}`]?.[queues[id]!.queueId] ?? 0),
      );
    });
    const count = counts.reduce((sum, each) => sum + each, 0);
    return { topic: topic.name, count: Number.isNaN(count) ? null : count };
  }

  /** A broker dates only the last message that a group has read, so the first unread one takes a pull. */
  private async dateUnread(groups: GroupSnapshot[], topics: Map<string, TopicSnapshot>): Promise<void> {
    const pulls: Promise<unknown>[] = [];
    for (const place of groups.flatMap(({ partitions }) => partitions)) {
      const { topic, partition, committed } = place;
      const { startOffset = null, endOffset = null } = topics.get(topic)?.partitions[partition] ?? {};
      if (startOffset === null || endOffset === null || (committed === null && place.owner === null))
        continue;
      const offset = Math.max(committed ?? 0, startOffset);
      if (offset >= endOffset) continue;
      const key = `${topic}@${partition}@${offset}`;
      place.nextTimestampMs = this.storedAt.get(key) ?? null;
      const queue = this.topology.knownQueues(topic)[partition];
      if (place.nextTimestampMs !== null || !queue || pulls.length === MAX_PULLS_A_SAMPLE) continue;
      pulls.push(
        this.log
          .pull(topic, queue, offset, 1)
          .then(
            ({ messages: [first] }) =>
              first && this.storedAt.set(key, (place.nextTimestampMs = first.storedAtMs)),
          ),
      );
    }
    await Promise.allSettled(pulls);
  }
}
