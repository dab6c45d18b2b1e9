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
import type { Node } from './replication/node';
import type { Partition } from './replication/partition';
import { type Moment, MomentCache } from './topics/log-search';
import type { Topic } from './topics/topic';

/** The broker serves no client while it describes its topics, so many topics are sampled less often. */
const REST_MS_PER_TOPIC = 0.5;

/** Describes a broker for the console. The caller knows the nodes' addresses and the version. */
export class Snapshots {
  private readonly moments = new MomentCache();

  constructor(private readonly broker: Broker) {}

  take(about: (node: number) => Pick<NodeSnapshot, 'address' | 'version'>): ClusterSnapshot {
    const { clock, topics, groups, controller, events } = this.broker;
    this.moments.age();
    const stored = new Map<Node, number>();
    for (const { replicas } of topics.partitionsOnDisk()) {
      for (const { node, log } of replicas) stored.set(node, (stored.get(node) ?? 0) + (log?.sizeBytes ?? 0));
    }
    const described = new Map([...topics].map((topic) => [topic.name, this.topic(topic)]));
    const logOf: LogOf = ({ topic, partition }) => described.get(topic)?.partitions[partition];
    return {
      takenAtMs: clock.now(),
      nodes: controller.nodes.map((node) => ({
        id: node.id,
        ...about(node.id),
        up: node.up,
        problem: node.problem,
        directory: node.directory,
        storedBytes: node.up ? (stored.get(node) ?? 0) : null,
        disk: node.up ? node.space : null,
        slowdownMs: node.slowdownMs,
      })),
      topics: [...described.values()],
      groups: groups.snapshot().map((group) => this.withTimes(group, logOf)),
      events: [...events.latest],
      gaps: [],
      sampling: { onDemand: true, minIntervalMs: described.size * REST_MS_PER_TOPIC },
    };
  }

  private topic(topic: Topic): TopicSnapshot {
    const { partitions, publisher, holdback, settings } = topic;
    const sizes = partitions.map(({ leader }) => leader?.log?.sizeBytes ?? null);
    return {
      name: topic.name,
      internal: false,
      paused: holdback.paused,
      published: publisher.published,
      publishedBytes: publisher.publishedBytes,
      dropped: topic.durable ? null : topic.dropped,
      held: holdback.held,
      sizeBytes: sizes.reduce((sum, size) => (sum === null || size === null ? null : sum + size), 0),
      minInSyncReplicas: partitions[0]!.minInSync,
      retentionMs: settings.deletes && settings.retentionMs < Infinity ? settings.retentionMs : null,
      compacted: settings.compacts,
      partitions: partitions.map((partition) => this.partition(partition)),
      channels: [...topic.channels].map((channel) => this.channel(channel)),
    };
  }

  private partition(partition: Partition): PartitionSnapshot {
    const { id, leader, replicas, startOffset, highWatermark, endOffset } = partition;
    return {
      id,
      ...this.broker.placement(partition),
      startOffset: leader ? startOffset : null,
      endOffset: leader ? highWatermark : null,
      replicaLag: replicas.map(({ flushedEnd, inSync, wasAttached }) => {
        if (!leader || !wasAttached) return null;
        return inSync ? 0 : Math.max(0, endOffset - flushedEnd);
      }),
    };
  }

  private channel(channel: Channel): ChannelSnapshot {
    const { name, paused, settings, depth, counts, counters } = channel;
    const isUnread = depth > counts.ready + counts.blocked;
    return {
      name,
      paused,
      settings,
      depth,
      depthIsUpperBound: isUnread && (settings.route !== null || channel.topic.settings.compacts),
      inFlight: counts.inFlight,
      deferred: counts.deferred,
      dead: counts.dead,
      blocked: counts.blocked,
      finished: counters.finished,
      requeued: counters.requeued,
      timedOut: counters.timedOut,
      skipped: counters.skipped,
      oldest: depth + counts.inFlight > 0 ? this.oldest(channel) : null,
      limitReached: channel.explainStall(),
      clients: [...channel.subscriptions].map((subscription) => subscription.snapshot()),
    };
  }

  private oldest({ lanes, topic }: Channel): ChannelSnapshot['oldest'] {
    let oldest: ChannelSnapshot['oldest'] = null;
    for (const lane of lanes) {
      const { partition } = lane;
      const offset = Math.min(
        lane.unfinished.lowest(true),
        lane.firstUnread(topic.holdback.channelEnd(partition)),
      );
      const moment = offset < Infinity && this.momentAt(partition, offset);
      if (moment && moment.timestampMs < (oldest?.timestampMs ?? Infinity))
        oldest = { partition: partition.id, ...moment };
    }
    return oldest;
  }

  private withTimes(group: GroupSnapshot, logOf: LogOf): GroupSnapshot {
    const { topics, clock } = this.broker;
    const read = ({ place, offset }: WantedTime): Moment | null | undefined =>
      this.momentAt(topics.require(place.topic).partition(place.partition), offset);
    for (const wanted of firstUnreadRecords(group, logOf)) {
      const moment = read(wanted);
      wanted.place.nextTimestampMs = moment === null ? 'none' : (moment?.timestampMs ?? null);
      wanted.place.nextOffset = moment?.offset;
    }
    for (const wanted of lastReadRecords(group, logOf, clock.now()))
      wanted.place.lastTimestampMs = read(wanted)?.timestampMs;
    return group;
  }

  /** Undefined when the partition cannot be read. */
  private momentAt(partition: Partition, offset: number): Moment | null | undefined {
    try {
      return partition.leader ? this.moments.firstFrom(partition, offset) : undefined;
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
  }
}
