import { isRefusal } from '@/lib/support/refusal';
import { firstUnreadRecords, lastReadRecords, type LogOf, type WantedTime } from '@/lib/model/record-times';
import type {
  ChannelSnapshot,
  ClusterSnapshot,
  GroupSnapshot,
  NodeSnapshot,
  PartitionSnapshot,
  TopicSnapshot,
} from '@/lib/model/snapshot';
import type { Broker } from './broker';
import type { Channel } from './channels/channel';
import type { Partition } from './replication/partition';
import { type Moment, MomentCache } from './reading/log-search';
import type { Topic } from './topics/topic';
import { committed } from './reading/views';
import { holdingTransactions } from './transactions/open-transactions';

/** Describing topics takes time from clients, so many topics are sampled less often. */
const REST_MS_PER_TOPIC = 0.5;
/** A small topic is described in one step, so that its figures agree with one another. */
const PARTITIONS_A_STEP = 1000;

/** Describes a broker for the console. The caller knows the nodes' addresses and the version. */
export class Snapshots {
  private readonly moments = new MomentCache(committed);

  constructor(private readonly broker: Broker) {}

  /** It pauses for clients as it goes. Groups come first, so that no commit lies beyond the end that is shown. */
  async take(about: (node: number) => Pick<NodeSnapshot, 'address' | 'version'>): Promise<ClusterSnapshot> {
    const { clock, slices, controller, events } = this.broker;
    const takenAtMs = clock.now();
    const groups: GroupSnapshot[] = [];
    await slices.each(this.broker.groups.snapshots(), (group) => groups.push(group));
    const described = new Map<Topic, TopicSnapshot>();
    const stored = new Map<number, number>();
    const unfinished = new Map<Channel, ChannelSnapshot>();
    await slices.each(this.describing(described, stored, unfinished));

    this.moments.age();
    for (const [channel, snapshot] of unfinished) snapshot.oldest = await this.oldest(channel);
    const byName = new Map([...described.values()].map((topic) => [topic.name, topic]));
    const logOf: LogOf = ({ topic, partition }) => byName.get(topic)?.partitions[partition];
    for (const group of groups) {
      // The console does not list Kafka's internal topic.
      group.partitions = group.partitions.filter(({ topic }) => byName.has(topic));
      await this.addTimes(group, logOf);
    }
    // The partitions of a topic that was deleted meanwhile would look offline.
    const topics = [...described].flatMap(([{ deleted }, snapshot]) => (deleted ? [] : [snapshot]));
    return {
      takenAtMs,
      nodes: controller.nodes.map((node) => ({
        id: node.id,
        ...about(node.id),
        up: node.up,
        problem: node.problem,
        directory: node.directory,
        storedBytes: node.up ? (stored.get(node.id) ?? 0) : null,
        disk: node.up ? node.space : null,
        slowdownMs: node.slowdownMs,
      })),
      topics,
      groups,
      transactions: holdingTransactions(this.broker.transactions),
      events: [...events.latest],
      gaps: [],
      sampling: { onDemand: true, minIntervalMs: described.size * REST_MS_PER_TOPIC },
    };
  }

  /** Fills in the three maps, in steps. `stored` is by node, and `unfinished` has the channels that hold messages. */
  private *describing(
    described: Map<Topic, TopicSnapshot>,
    stored: Map<number, number>,
    unfinished: Map<Channel, ChannelSnapshot>,
  ): Generator<void> {
    for (const topic of [...this.broker.topics]) {
      const snapshot = this.topic(topic);
      described.set(topic, snapshot);
      for (const partition of topic.partitions) {
        for (const { node, log } of partition.replicas)
          stored.set(node.id, (stored.get(node.id) ?? 0) + (log?.sizeBytes ?? 0));
        snapshot.partitions.push(this.partition(partition));
        if (partition.id % PARTITIONS_A_STEP === PARTITIONS_A_STEP - 1) yield;
      }
      for (const channel of topic.channels) {
        const ofChannel = this.channel(channel);
        snapshot.channels.push(ofChannel);
        if (ofChannel.depth + channel.counts.inFlight > 0) unfinished.set(channel, ofChannel);
        if (topic.partitions.length * topic.channels.size > PARTITIONS_A_STEP) yield;
      }
      yield;
    }
  }

  private topic(topic: Topic): TopicSnapshot {
    const { partitions, publisher, holdback, settings } = topic;
    const sizes = partitions.map(({ leader }) => leader?.log?.sizeBytes ?? null);
    return {
      name: topic.name,
      id: topic.id,
      internal: false,
      paused: holdback.paused,
      published: publisher.published,
      publishedBytes: publisher.publishedBytes,
      producers: publisher.producers.list(),
      dropped: topic.durable ? null : topic.dropped,
      held: holdback.held,
      sizeBytes: sizes.reduce((sum, size) => (sum === null || size === null ? null : sum + size), 0),
      minInSyncReplicas: partitions[0]!.minInSync,
      retentionMs: settings.deletes && settings.retentionMs < Infinity ? settings.retentionMs : null,
      compacted: settings.compacts,
      partitions: [],
      channels: [],
    };
  }

  private partition(partition: Partition): PartitionSnapshot {
    const { id, leader, replicas, startOffset, stableOffset, highWatermark, endOffset } = partition;
    return {
      id,
      ...this.broker.placement(partition),
      startOffset: leader ? startOffset : null,
      endOffset: leader ? highWatermark : null,
      ...(leader && stableOffset < highWatermark && { stableOffset }),
      replicaLag: replicas.map(({ flushedEnd, inSync, wasAttached }) => {
        if (!leader || !wasAttached) return null;
        return inSync ? 0 : Math.max(0, endOffset - flushedEnd);
      }),
    };
  }

  private channel(channel: Channel): ChannelSnapshot {
    const { name, paused, settings, depth, counts, counters } = channel;
    const isUnread = depth > counts.ready + counts.blocked;
    const { topic } = channel;
    const hasGaps =
      settings.route !== null ||
      topic.settings.compacts ||
      topic.partitions.some(({ hasTransactions }) => hasTransactions);
    return {
      name,
      paused,
      settings,
      depth,
      depthIsUpperBound: isUnread && hasGaps,
      inFlight: counts.inFlight,
      deferred: counts.deferred,
      dead: counts.dead,
      blocked: counts.blocked,
      finished: counters.finished,
      requeued: counters.requeued,
      timedOut: counters.timedOut,
      skipped: counters.skipped,
      oldest: null,
      limitReached: channel.explainStall(),
      clients: [...channel.subscriptions].map((subscription) => subscription.snapshot()),
    };
  }

  private async oldest({ lanes, topic }: Channel): Promise<ChannelSnapshot['oldest']> {
    let oldest: ChannelSnapshot['oldest'] = null;
    for (const lane of lanes) {
      const { partition } = lane;
      const offset = Math.min(
        lane.unfinished.lowest(true),
        lane.firstUnread(topic.holdback.channelEnd(partition)),
      );
      const moment = offset < Infinity && (await this.momentAt(partition, offset));
      if (moment && moment.timestampMs < (oldest?.timestampMs ?? Infinity))
        oldest = { partition: partition.id, ...moment };
    }
    return oldest;
  }

  private async addTimes(group: GroupSnapshot, logOf: LogOf): Promise<void> {
    const { topics, clock } = this.broker;
    const read = ({ place, offset }: WantedTime): Promise<Moment | null | undefined> =>
      this.momentAt(topics.get(place.topic)?.partitions[place.partition], offset);
    for (const wanted of firstUnreadRecords(group, logOf)) {
      const moment = await read(wanted);
      wanted.place.nextTimestampMs = moment === null ? 'none' : (moment?.timestampMs ?? null);
      wanted.place.nextOffset = moment?.offset;
    }
    for (const wanted of lastReadRecords(group, logOf, clock.now()))
      wanted.place.lastTimestampMs = (await read(wanted))?.timestampMs;
  }

  /** Undefined when the partition cannot be read. */
  private async momentAt(
    partition: Partition | undefined,
    offset: number,
  ): Promise<Moment | null | undefined> {
    await this.broker.slices.pause();
    try {
      return partition?.leader ? await this.moments.firstFrom(partition, offset) : undefined;
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
  }
}
