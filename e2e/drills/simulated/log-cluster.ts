import type { ClusterSnapshot, GroupSnapshot, OpenTransaction } from '../../../lib/model/snapshot';
import { firstUnreadRecords, lastReadRecords } from '../../../lib/model/record-times';
import { groupOf, nodeOf, partitionOf, snapshotOf, topicOf } from '../../../lib/model/testing/snapshots';
import { type Behaviour, POISON, type Venue } from '../drill';

const NODES = [1, 2, 3];

interface Log {
  startOffset: number;
  records: { body: string; atMs: number }[];
  replicas: number[];
}

interface Member {
  id: string;
  topics: string[];
  behaviour: Behaviour;
  /** By `topic/partition`: how far it has read. */
  positions: Map<string, number>;
  /** Those of them that it has yet to commit. */
  read: Map<string, number>;
  committedAtMs: number;
}

interface Group {
  members: Member[];
  commits: Map<string, number>;
  generation: number;
  paused: boolean;
}

/** Three replicated nodes with partitions, groups and transactions, which move on a second at a time. */
export class LogCluster {
  readonly id = 'log';
  private readonly topics = new Map<string, { logs: Log[]; paused: boolean }>();
  private readonly groups = new Map<string, Group>();
  private readonly transactions = new Set<OpenTransaction>();
  private readonly down = new Set<number>();
  private lastId = 0;

  readonly venue: Venue = {
    cluster: this.id,
    consumerKind: 'group',
    features: ['groups', 'topicPausing', 'consumerPausing', 'transactions', 'replication'],
    createTopic: async (name, _, { partitions = 1, replicas = 3 }) => {
      const logs = Array.from({ length: partitions }, (_, index) => newLog(index, replicas));
      this.topics.set(name, { logs, paused: false });
    },
    send: async (topic, bodies, partition) => {
      const { logs } = this.topics.get(topic)!;
      for (const [index, body] of bodies.entries())
        logs[partition ?? index % logs.length]!.records.push({ body, atMs: Date.now() });
    },
    consume: async (id, topics, behaviour) => {
      const group = this.groups.get(id) ?? { members: [], commits: new Map(), generation: 0, paused: false };
      const member = {
        id: `member-${++this.lastId}`,
        topics,
        behaviour,
        positions: new Map(),
        read: new Map(),
        committedAtMs: Date.now(),
      };
      this.groups.set(id, group);
      rebalance(group, [...group.members, member]);
      return async () =>
        rebalance(
          group,
          group.members.filter((other) => other !== member),
        );
    },
    pauseTopic: async (topic, paused) => void (this.topics.get(topic)!.paused = paused),
    pauseConsumer: async (_, id, paused) => void (this.groups.get(id)!.paused = paused),
    skip: async (id, { topic, partition, offset }) =>
      void this.groups.get(id)!.commits.set(`${topic}/${partition}`, Number(offset) + 1),
    addPartitions: async (topic, total) => {
      const { logs } = this.topics.get(topic)!;
      while (logs.length < total) logs.push(newLog(logs.length, 3));
    },
    expire: async (topic) =>
      this.topics.get(topic)!.logs.forEach((log) => (log.startOffset = log.records.length)),
    openTransaction: async (transactionalId, topic) => {
      const firstOffset = this.topics.get(topic)!.logs[0]!.records.length;
      const transaction = {
        ...{ transactionalId, producerId: String(++this.lastId), timeoutMs: 600_000, hanging: false },
        ...{
          startedAtMs: Date.now(),
          startIsExact: true,
          partitions: [{ topic, partition: 0, firstOffset }],
        },
      };
      this.transactions.add(transaction);
      await this.venue.send(topic, ['work'], 0);
      return async () => void this.transactions.delete(transaction);
    },
    nodes: {
      ids: NODES.map(String),
      stop: async (id) => void this.down.add(Number(id)),
      start: async (id) => void this.down.delete(Number(id)),
    },
  };

  step(): void {
    for (const group of this.groups.values()) {
      for (const { member, topic, partition } of group.paused ? [] : this.assignments(group)) {
        const { logs, paused } = this.topics.get(topic)!;
        const { records, startOffset } = logs[partition]!;
        const { behaviour, positions } = member;
        const key = `${topic}/${partition}`;
        const from = positions.get(key) ?? group.commits.get(key) ?? (behaviour.fromEnd ? records.length : 0);
        let position = Math.max(from, startOffset);
        const readable =
          paused || behaviour.hung ? 0 : (this.stableOffset(topic, partition) ?? records.length);
        const limit = Math.min(readable, position + (behaviour.perSecond ?? Infinity));
        while (position < limit && records[position]!.body !== POISON) position++;
        positions.set(key, position);
        if (position > Math.max(from, startOffset)) member.read.set(key, position);
      }
      for (const member of group.members)
        if (Date.now() - member.committedAtMs >= (member.behaviour.commitEveryMs ?? 0)) commit(group, member);
    }
  }

  snapshot = async (): Promise<ClusterSnapshot> => {
    const topics = Array.from(this.topics, ([name, { logs, paused }]) => {
      const partitions = logs.map(({ startOffset, records, replicas }, id) => {
        const isr = replicas.filter((node) => !this.down.has(node));
        const stableOffset = this.stableOffset(name, id);
        return partitionOf(id, isr.length > 0 ? records.length : null, {
          replicas,
          isr,
          leader: isr[0] ?? null,
          startOffset,
          stableOffset,
        });
      });
      return topicOf(name, partitions, { paused, minInSyncReplicas: Math.min(2, logs[0]!.replicas.length) });
    });
    const groups = Array.from(this.groups, ([id, group]) => this.describe(id, group));
    const logOf = ({ topic, partition }) => topics.find(({ name }) => name === topic)?.partitions[partition];
    const timeOf = ({ place, offset }) =>
      this.topics.get(place.topic)!.logs[place.partition]!.records[offset]!.atMs;
    for (const group of groups) {
      for (const wanted of firstUnreadRecords(group, logOf)) wanted.place.nextTimestampMs = timeOf(wanted);
      for (const wanted of lastReadRecords(group, logOf, Date.now()))
        wanted.place.lastTimestampMs = timeOf(wanted);
    }
    const nodes = NODES.map((id) => nodeOf(id, { up: !this.down.has(id) }));
    return snapshotOf(Date.now(), { nodes, topics, groups, transactions: [...this.transactions] });
  };

  private describe(id: string, group: Group): GroupSnapshot {
    const { members, commits, generation, paused } = group;
    const owners = new Map(
      this.assignments(group).map(({ member, topic, partition }) => [`${topic}/${partition}`, member.id]),
    );
    const partitions = [...new Set([...commits.keys(), ...owners.keys()])].map((key) => {
      const [topic, partition] = key.split('/') as [string, string];
      const [committed = null, owner = null] = [commits.get(key), owners.get(key)];
      return { topic, partition: Number(partition), committed, owner, nextTimestampMs: null };
    });
    const snapshot = groupOf(id, members.length, [], { generation, paused, partitions });
    snapshot.members.forEach((member, index) => (member.id = members[index]!.id));
    return snapshot;
  }

  private assignments({ members }: Group) {
    return (members[0]?.topics ?? []).flatMap((topic) =>
      this.topics
        .get(topic)!
        .logs.map((_, partition) => ({ topic, partition, member: members[partition % members.length]! })),
    );
  }

  private stableOffset(topic: string, partition: number): number | undefined {
    return [...this.transactions]
      .flatMap(({ partitions }) => partitions)
      .find((held) => held.topic === topic && held.partition === partition)?.firstOffset;
  }
}

function newLog(index: number, replicas: number): Log {
  const placed = NODES.map((_, turn) => NODES[(index + turn) % NODES.length]!);
  return { startOffset: 0, records: [], replicas: placed.slice(0, replicas) };
}

function commit(group: Group, member: Member): void {
  for (const [key, position] of member.read) group.commits.set(key, position);
  member.read.clear();
  member.committedAtMs = Date.now();
}

function rebalance(group: Group, members: Member[]): void {
  for (const member of group.members) {
    commit(group, member);
    member.positions.clear();
  }
  group.members = members;
  group.generation++;
}
