import { setTimeout as sleep } from 'node:timers/promises';
import { checked, errorName } from '@/lib/clusters/kafka/broker-errors';
import type { Link } from '@/lib/clusters/kafka/link';
import {
  CONSUMER_PROTOCOL_TYPE,
  readAssignment,
  writeAssignment,
  writeSubscription,
} from '@/lib/wire/kafka/consumer-protocol';
import { FindCoordinator } from '@/lib/wire/kafka/schemas/cluster';
import {
  Heartbeat,
  JoinGroup,
  LeaveGroup,
  OffsetCommit,
  OffsetFetch,
  SyncGroup,
} from '@/lib/wire/kafka/schemas/groups';
import { Fetch, ListOffsets } from '@/lib/wire/kafka/schemas/log';
import { readMessages } from '@/lib/wire/records/record-cursor';
import type { SampleKafkaClient } from './kafka-client';

const SESSION_MS = 10_000;
const POLL_MS = 250;
const RETRY_MS = 500;
const FETCH_BYTES = 64 * 1024;
const EARLIEST = -2;

interface Work {
  /** The most that it gets through. */
  perSecond: number;
  /** Where this throws, the partition waits on that message. */
  handle(value: Buffer): void;
}

/** A member of a classic consumer group, which reads one topic and commits after each round. */
export class GroupMember {
  private coordinator: Link | undefined;
  private memberId = '';
  private left = false;

  constructor(
    private readonly client: SampleKafkaClient,
    private readonly groupId: string,
    private readonly topic: string,
    private readonly work: Work,
  ) {}

  /** It joins again after every rebalance and failure, until it leaves. */
  async run(): Promise<void> {
    for (; !this.left; await sleep(RETRY_MS)) await this.serveOneGeneration().catch(() => undefined);
  }

  async leave(): Promise<void> {
    this.left = true;
    const { groupId, memberId } = this;
    await this.coordinator?.call(LeaveGroup, { groupId, members: [{ memberId }] });
  }

  private async serveOneGeneration(): Promise<void> {
    const { groupId, topic: name } = this;
    const found = await this.client.anyNode((link) => link.call(FindCoordinator, { keys: [groupId] }));
    const coordinator = (this.coordinator = this.client.node(checked(found.coordinators[0]).nodeId));
    const { generation, partitions } = await this.join(coordinator);
    const member = { groupId, generation, memberId: this.memberId };
    const { groups } = await coordinator.call(OffsetFetch, {
      groups: [{ groupId, topics: [{ name, partitions }] }],
    });
    const positions =
      checked(groups[0]).topics[0]?.partitions.map(({ index, offset }) => ({ index, offset })) ?? [];

    for (let roundMs = Date.now(), owed = 0; !this.left; await sleep(POLL_MS)) {
      owed += ((Date.now() - roundMs) / 1000) * (this.work.perSecond / Math.max(1, positions.length));
      roundMs = Date.now();
      const most = Math.floor(owed);
      owed -= most;
      checked(await coordinator.call(Heartbeat, member));
      const leaders = await this.client.leaders(name);
      // An offline partition holds up no other.
      await Promise.allSettled(
        positions.map(async (position) =>
          this.readOn(this.client.node(leaders[position.index]!), position, most),
        ),
      );
      const read = positions.filter(({ offset }) => offset >= 0);
      if (read.length > 0)
        await coordinator.call(OffsetCommit, { ...member, topics: [{ name, partitions: read }] });
    }
  }

  private async join(coordinator: Link): Promise<{ generation: number; partitions: number[] }> {
    const { groupId, topic } = this;
    const joined = await coordinator.call(JoinGroup, {
      groupId,
      memberId: this.memberId,
      sessionTimeoutMs: SESSION_MS,
      rebalanceTimeoutMs: SESSION_MS,
      protocolType: CONSUMER_PROTOCOL_TYPE,
      protocols: [{ name: 'roundrobin', metadata: writeSubscription([topic]) }],
    });
    this.memberId = errorName(joined) === 'UNKNOWN_MEMBER_ID' ? '' : joined.memberId;
    if (errorName(joined) === 'MEMBER_ID_REQUIRED') return this.join(coordinator);
    const { generation, memberId, members, protocolType, protocolName } = checked(joined);
    // Only the group's leader is told of the members.
    const all = members.length > 0 ? [...(await this.client.leaders(topic)).keys()] : [];
    const assignments = members.map(({ memberId }, place) => ({
      memberId,
      assignment: writeAssignment([
        { topic, partitions: all.filter((index) => index % members.length === place) },
      ]),
    }));
    const { assignment } = checked(
      await coordinator.call(SyncGroup, {
        groupId,
        generation,
        memberId,
        protocolType,
        protocolName,
        assignments,
      }),
    );
    return { generation, partitions: readAssignment(assignment)?.[0]?.partitions ?? [] };
  }

  private async readOn(
    leader: Link,
    position: { index: number; offset: number },
    most: number,
  ): Promise<void> {
    const { index } = position;
    const name = this.topic;
    if (position.offset < 0) {
      const { topics } = await leader.call(ListOffsets, {
        topics: [{ name, partitions: [{ index, timestamp: EARLIEST }] }],
      });
      position.offset = checked(topics[0]?.partitions[0]).offset;
    }
    const { topics } = await leader.call(Fetch, {
      maxBytes: FETCH_BYTES,
      topics: [{ name, partitions: [{ index, fetchOffset: position.offset, maxBytes: FETCH_BYTES }] }],
    });
    const fetched = topics[0]!.partitions[0]!;
    if (errorName(fetched) === 'OFFSET_OUT_OF_RANGE') position.offset = -1;
    const unread = readMessages(index, fetched.records ?? Buffer.alloc(0)).filter(
      ({ offset }) => offset >= position.offset,
    );
    for (const { offset, value } of unread.slice(0, most)) {
      this.work.handle(Buffer.from(value ?? []));
      position.offset = offset + 1;
    }
  }
}
