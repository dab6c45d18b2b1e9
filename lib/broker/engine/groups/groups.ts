import { Refusal } from '@/lib/support/refusal';
import type { GroupSnapshot } from '@/lib/model/snapshot';
import type { Amounts, Capacity } from '../capacity';
import { ChangeLog } from '../catalog/change-log';
import type { Store, Table } from '../catalog/store';
import { every, sleep, type Cancel, type Clock } from '../clock';
import { Commits, type Commit, type CommitWatcher, type PartitionCommits } from './commits';
import { CONSUMER_PROTOCOL_TYPE } from '@/lib/wire/kafka/consumer-protocol';
import { GroupError } from './group-error';
import { snapshotGroup } from './group-snapshot';
import type { GroupTopic, GroupTopics } from './group-topics';
import type { Joined, JoinRequest } from './member';
import { ClassicGroup } from './classic-group';
import { ConsumerGroup, type ConsumerHeartbeat, epochs, type HeartbeatAnswer } from './consumer-group';
import type { GenerationRef, Group, GroupMember } from './group';

const MAX_GROUP_ID_LENGTH = 1024;
const SESSION_TIMEOUT_MS = { least: 6000, most: 30 * 60_000 };
const MAX_PROTOCOLS = 32;
const MAX_SUBSCRIPTION_BYTES = 1024 * 1024;
const SWEEP_INTERVAL_MS = 10 * 60_000;
/** Several heartbeats of a client with default settings. */
export const PAUSE_WAIT_MS = 10_000;
const PAUSE_CHECK_MS = 50;

/** A null commit removes the one there is. */
export interface CommitChange {
  topic: GroupTopic;
  partition: number;
  commit: Commit | null;
}

type Offsets = [topicId: string, partition: number, offset: number | null][];

/** An admin action on a group, as the change log keeps it. */
type GroupChange = { group: string } & (
  | { kind: 'setOffsets'; offsets: Offsets }
  | { kind: 'deleteOffsets'; offsets: Offsets }
  | { kind: 'delete' }
  | { kind: 'pause'; paused: boolean }
);

/** The coordinator of every group. Commits and pauses are stored; members join again after a restart. */
export class Groups {
  readonly changes: ChangeLog<GroupChange>;
  private readonly groups = new Map<string, Group>();
  private readonly commits: Commits;
  private readonly pauses: Table<true>;
  private readonly clock: Clock;
  private readonly store: Store;
  private readonly capacity: Capacity;
  private readonly topics: GroupTopics;
  private readonly stopSweeping: Cancel;

  constructor(options: {
    clock: Clock;
    store: Store;
    capacity: Capacity;
    topics: GroupTopics;
    onCommit?: CommitWatcher;
  }) {
    const { clock, store, capacity, topics } = options;
    this.capacity = capacity;
    this.clock = clock;
    this.topics = topics;
    this.store = store;
    this.commits = new Commits(store, topics, capacity, options.onCommit);
    this.changes = new ChangeLog('groupChanges', options, {
      apply: (change) => this.apply(change),
      needs: (change) =>
        change.kind === 'setOffsets' ? this.needsOf(change.group, this.asCommits(change.offsets)) : {},
    });
    this.pauses = store.table('pausedGroups');
    for (const groupId of this.commits.groupIds) this.ensure(groupId);
    for (const [groupId] of this.pauses.entries()) this.ensure(groupId).setPaused(true);
    this.stopSweeping = every(clock, SWEEP_INTERVAL_MS, () => this.sweep());
  }

  get all(): ReadonlyMap<string, Group> {
    return this.groups;
  }

  reserveMemberId(groupId: string, request: JoinRequest): string {
    return this.toJoin(groupId, request).reserveId(request);
  }

  async join(groupId: string, request: JoinRequest): Promise<Joined> {
    // Copies, so that a member does not pin the socket's buffer.
    const protocols = request.protocols.map(({ name, metadata }) => ({
      name,
      metadata: Buffer.from(metadata),
    }));
    return this.toJoin(groupId, request).join({ ...request, protocols });
  }

  /** The classic group that a caller claims to be a member of. */
  membership(groupId: string): ClassicGroup {
    checkGroupId(groupId);
    const group = this.groups.get(groupId);
    if (!(group instanceof ClassicGroup)) throw new GroupError('unknown_member');
    return group;
  }

  consumerHeartbeat(groupId: string, request: ConsumerHeartbeat): HeartbeatAnswer {
    checkGroupId(groupId);
    const group = this.groups.get(groupId);
    if (group instanceof ConsumerGroup) return group.heartbeat(request);
    if (request.memberEpoch !== epochs.joining) throw new GroupError('unknown_member');
    if (group?.members.size) {
      throw new Refusal(
        'not_found',
        `Group "${groupId}" has members with group.protocol=classic. Stop them before you switch protocols.`,
      );
    }
    return this.switchTo(groupId, new ConsumerGroup(this.clock, this.topics)).heartbeat(request);
  }

  /** Producers from before Kafka 2.5 name no member. The others are refused once theirs has lost its partitions. */
  checkTransactional(groupId: string, committer: GenerationRef, changes: CommitChange[]): void {
    checkGroupId(groupId);
    this.capacity.check(this.needsOf(groupId, changes));
    if (committer.generation < 0 && committer.memberId === '') return;
    const group = this.groups.get(groupId);
    if (!group) throw new GroupError('unknown_group');
    group.checkMember(committer);
  }

  /** For the offsets of a transaction whose commit is durable. */
  applyTransactional(
    offsets: readonly [groupId: string, topicId: string, partition: number, Commit][],
  ): void {
    for (const [groupId, topicId, partition, commit] of offsets) {
      const topic = this.topics.byId(topicId);
      if (topic) this.setCommits(groupId, [{ topic, partition, commit: commit.offset < 0 ? null : commit }]);
    }
  }

  /** Keyed by topic id. */
  commitsOf(groupId: string): ReadonlyMap<string, PartitionCommits> {
    return this.commits.ofGroup(groupId);
  }

  /** It takes effect once it is durable. A commit from outside any generation creates its group. */
  async commit(groupId: string, committer: GenerationRef, changes: CommitChange[]): Promise<void> {
    checkGroupId(groupId);
    const group = this.groups.get(groupId);
    if (!group && committer.generation >= 0) throw new GroupError('unknown_group');
    group?.checkCommit(committer);
    // Kafka reads a negative offset as "no commit".
    const commits = changes.map((change) =>
      change.commit && change.commit.offset < 0 ? { ...change, commit: null } : change,
    );
    const rows = commits
      .filter(({ topic }) => topic.durable)
      .map(({ topic, partition, commit }) => this.commits.rowOf(groupId, topic.id, partition, commit));
    const release = this.capacity.reserve(this.needsOf(groupId, commits));
    try {
      if (rows.length > 0) await this.store.writeAhead(rows);
    } finally {
      release();
    }
    this.setCommits(groupId, commits);
  }

  /** Gives the topics whose commits stay, because the group's members are subscribed to them. */
  async deleteOffsets(groupId: string, partitions: Omit<CommitChange, 'commit'>[]): Promise<Set<GroupTopic>> {
    const inUse = new Set<GroupTopic>();
    await this.changes.make(groupId, () => {
      const group = this.existing(groupId);
      for (const topic of new Set(partitions.map(({ topic }) => topic)))
        if (group.mayBeSubscribedTo(topic.name)) inUse.add(topic);
      const unused = partitions.filter(({ topic }) => !inUse.has(topic));
      return {
        kind: 'deleteOffsets',
        group: groupId,
        offsets: unused.map(({ topic, partition }) => [topic.id, partition, null]),
      };
    });
    return inUse;
  }

  setOffsets(
    groupId: string,
    wanted: { topic: string; partition: number; offset: number | null }[],
  ): Promise<void> {
    return this.changes.make(groupId, () => {
      checkGroupId(groupId);
      const offsets: Offsets = wanted.map(({ topic: name, partition, offset }) => {
        const topic = this.topics.get(name);
        if (!topic?.partitions[partition])
          throw new Refusal('not_found', `Topic "${name}" has no partition ${partition}.`);
        return [topic.id, partition, offset];
      });
      this.refuseWhileReading(groupId);
      return { kind: 'setOffsets', group: groupId, offsets };
    });
  }

  delete(groupId: string): Promise<void> {
    return this.changes.make(groupId, () => {
      this.existing(groupId);
      this.refuseWhileActive(groupId, 'delete it');
      return { kind: 'delete', group: groupId };
    });
  }

  /** Spares the wait for the session of one that will not come back. */
  removeStaticMember(groupId: string, instanceId: string): void {
    const group = this.existing(groupId);
    const member = [...group.members.values()].find((each) => each.instanceId === instanceId);
    if (!member)
      throw new Refusal('not_found', `Group "${groupId}" has no member with the instance id ${instanceId}.`);
    group.expel([member]);
  }

  /** A pause is answered once every member has given up its partitions. */
  async setPaused(groupId: string, paused: boolean): Promise<void> {
    const plan = (): GroupChange => {
      const { protocolType } = this.existing(groupId);
      if (!paused || protocolType === CONSUMER_PROTOCOL_TYPE)
        return { kind: 'pause', group: groupId, paused };
      throw new Refusal(
        'unsupported',
        `Group "${groupId}" shares out "${protocolType}" work, not partitions, so it cannot be paused.`,
      );
    };
    const group = await this.changes.make(groupId, plan, () => this.ensure(groupId));
    for (let waitedMs = 0; group.readingPastPause.length > 0; waitedMs += PAUSE_CHECK_MS) {
      if (waitedMs >= PAUSE_WAIT_MS) {
        throw new Refusal(
          'partial_failure',
          `The pause is saved, but takes hold only when these members answer or time out: ${named(group.readingPastPause)}.`,
        );
      }
      await sleep(this.clock, PAUSE_CHECK_MS);
    }
  }

  /** A group that reads the topic, but has no commit on this partition, has passed nothing in it. */
  lowestCommit(topicId: string, partition: number): number | null {
    let lowest = Infinity;
    for (const partitions of this.commits.ofTopic(topicId).values()) {
      lowest = Math.min(lowest, partitions.get(partition)?.offset ?? 0);
    }
    return lowest === Infinity ? null : lowest;
  }

  /** 0 when no group has committed on the partition. */
  highestCommit(topicId: string, partition: number): number {
    let highest = 0;
    for (const partitions of this.commits.ofTopic(topicId).values())
      highest = Math.max(highest, partitions.get(partition)?.offset ?? 0);
    return highest;
  }

  /** Removes the commits on a deleted topic, in steps between which it may pause. */
  *forgettingTopic(topicId: string): Generator<void> {
    for (const [groupId, partitions] of this.commits.ofTopic(topicId))
      for (const partition of partitions.keys()) yield this.commits.set(groupId, topicId, partition, null);
  }

  /** The log was cut at `endOffset`. A commit beyond it would skip the records that take those offsets next. */
  pullBack(topicId: string, partition: number, endOffset: number): void {
    for (const [groupId, partitions] of this.commits.ofTopic(topicId)) {
      const commit = partitions.get(partition);
      if (commit && commit.offset > endOffset) {
        this.commits.set(groupId, topicId, partition, { ...commit, offset: endOffset, leaderEpoch: -1 });
      }
    }
  }

  *snapshots(): Generator<GroupSnapshot> {
    for (const [id, group] of this.groups)
      yield snapshotGroup(id, group, this.commits.ofGroup(id), this.topics);
  }

  close(): void {
    this.stopSweeping();
    for (const group of this.groups.values()) group.close();
  }

  /** A member may have joined while the change was saved, so the checks for one are made again. */
  private apply(change: GroupChange): void {
    const { group: groupId } = change;
    switch (change.kind) {
      case 'setOffsets':
        this.refuseWhileReading(groupId);
        return this.setCommits(groupId, this.asCommits(change.offsets));
      case 'deleteOffsets':
        return this.setCommits(groupId, this.asCommits(change.offsets));
      case 'delete':
        this.refuseWhileActive(groupId, 'delete it');
        for (const topicId of this.commits.ofGroup(groupId).keys()) this.commits.clear(groupId, topicId);
        this.pauses.delete(groupId);
        return this.remove(groupId);
      case 'pause':
        this.ensure(groupId).setPaused(change.paused);
        return change.paused ? this.pauses.set(groupId, true) : this.pauses.delete(groupId);
    }
  }

  private asCommits(offsets: Offsets): CommitChange[] {
    return offsets.flatMap(([topicId, partition, offset]) => {
      const topic = this.topics.byId(topicId);
      const commit = offset === null || offset < 0 ? null : { offset, leaderEpoch: -1, metadata: '' };
      return topic ? [{ topic, partition, commit }] : [];
    });
  }

  private setCommits(groupId: string, changes: CommitChange[]): void {
    this.ensure(groupId);
    for (const { topic, partition, commit } of changes) {
      // The topic may have been deleted while the commit was saved.
      const exists = this.topics.byId(topic.id) !== undefined;
      this.commits.set(groupId, topic.id, partition, exists ? commit : null);
      if (commit && exists) topic.noteConsumer();
    }
  }

  private needsOf(groupId: string, changes: CommitChange[]): Amounts {
    const needs = {
      groups: 0,
      commits: 0,
      characters: 0,
      ...(!this.groups.has(groupId) && sizeOfGroup(groupId)),
    };
    for (const { topic, partition, commit } of changes) {
      const { commits, characters } = this.commits.growthBy(groupId, topic.id, partition, commit);
      needs.commits += commits;
      needs.characters += characters;
    }
    return needs;
  }

  private toJoin(groupId: string, { memberId, sessionTimeoutMs, protocols }: JoinRequest): ClassicGroup {
    checkGroupId(groupId);
    if (sessionTimeoutMs < SESSION_TIMEOUT_MS.least || sessionTimeoutMs > SESSION_TIMEOUT_MS.most) {
      throw new GroupError('invalid_session_timeout');
    }
    const subscriptionBytes = protocols.reduce((total, { metadata }) => total + metadata.length, 0);
    if (protocols.length > MAX_PROTOCOLS || subscriptionBytes > MAX_SUBSCRIPTION_BYTES) {
      throw new Refusal('too_large', 'The member offers too many protocols, or too large a subscription.');
    }
    const group = this.groups.get(groupId);
    if (group instanceof ClassicGroup) return group;
    if (group?.members.size) throw new GroupError('inconsistent_protocol');
    if (memberId !== '') throw new GroupError('unknown_member');
    return this.switchTo(groupId, new ClassicGroup(this.clock));
  }

  /** A group without members takes on the protocol of whoever joins it next. */
  private switchTo<Next extends Group>(groupId: string, next: Next): Next {
    this.capacity.check(this.needsOf(groupId, []));
    const before = this.ensure(groupId);
    before.close();
    next.generation = before.generation;
    next.setPaused(before.withholding);
    this.groups.set(groupId, next);
    return next;
  }

  private ensure(groupId: string): Group {
    if (!this.groups.has(groupId)) {
      this.groups.set(groupId, new ClassicGroup(this.clock));
      this.capacity.add(sizeOfGroup(groupId));
    }
    return this.groups.get(groupId)!;
  }

  private remove(groupId: string): void {
    this.groups.get(groupId)?.close();
    if (this.groups.delete(groupId)) this.capacity.remove(sizeOfGroup(groupId));
  }

  /** The members of a paused group hold no partition, and fetch its commits when they next get one. */
  private refuseWhileReading(groupId: string): void {
    if (!this.groups.get(groupId)?.paused) this.refuseWhileActive(groupId, 'change its offsets');
  }

  private refuseWhileActive(groupId: string, action: string): void {
    const members = [...(this.groups.get(groupId)?.members.values() ?? [])];
    if (members.length === 0) return;
    throw new Refusal(
      'conflict',
      `Group "${groupId}" has active members: ${named(members)}. Stop them, then ${action}.`,
    );
  }

  private existing(groupId: string): Group {
    const group = this.groups.get(groupId);
    if (!group) throw new Refusal('not_found', `There is no group "${groupId}".`);
    return group;
  }

  /** Drops the groups that hold nothing, such as those that one-off consumers leave behind. */
  private sweep(): void {
    for (const [id, group] of this.groups) {
      if (group.isVacant && !group.paused && this.commits.ofGroup(id).size === 0) this.remove(id);
    }
  }
}

const MEMBERS_NAMED = 10;

function named(members: GroupMember[]): string {
  const names = members
    .slice(0, MEMBERS_NAMED)
    .map(({ terms }) => `${terms.clientId} on ${terms.clientHost}`);
  if (members.length > MEMBERS_NAMED) names.push(`${members.length - MEMBERS_NAMED} more`);
  return names.join(', ');
}

export function checkGroupId(groupId: string): void {
  if (groupId === '' || groupId.length > MAX_GROUP_ID_LENGTH) throw new GroupError('invalid_group_id');
}

function sizeOfGroup(groupId: string): { groups: number; characters: number } {
  return { groups: 1, characters: groupId.length };
}
