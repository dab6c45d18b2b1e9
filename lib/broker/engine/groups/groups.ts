import { Refusal } from '@/lib/support/refusal';
import type { GroupSnapshot } from '@/lib/model/snapshot';
import type { Store, Table } from '../catalog/store';
import { every, sleep, type Cancel, type Clock } from '../clock';
import { Commits, type Commit, type PartitionCommits } from './commits';
import { CONSUMER_PROTOCOL_TYPE } from '@/lib/wire/kafka/consumer-protocol';
import { GroupError } from './group-error';
import { snapshotGroup } from './group-snapshot';
import type { GroupTopic, GroupTopics } from './group-topics';
import type { Joined, JoinRequest, Member } from './member';
import { Membership, type GenerationRef } from './membership';

const MAX_GROUPS = 100_000;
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

/** The coordinator of every group. Commits and pauses are stored; members join again after a restart. */
export class Groups {
  private readonly groups = new Map<string, Membership>();
  private readonly commits: Commits;
  private readonly pauses: Table<true>;
  private readonly clock: Clock;
  private readonly store: Store;
  private readonly topics: GroupTopics;
  private readonly stopSweeping: Cancel;

  constructor({ clock, store, topics }: { clock: Clock; store: Store; topics: GroupTopics }) {
    this.clock = clock;
    this.topics = topics;
    this.store = store;
    this.commits = new Commits(store.table('commits'), topics);
    this.pauses = store.table('pausedGroups');
    for (const groupId of this.commits.groupIds) this.ensure(groupId);
    for (const [groupId] of this.pauses.entries()) this.ensure(groupId).setPaused(true);
    this.stopSweeping = every(clock, SWEEP_INTERVAL_MS, () => this.sweep());
  }

  get all(): ReadonlyMap<string, Membership> {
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

  /** The group that a caller claims to be a member of. */
  membership(groupId: string): Membership {
    const group = this.groups.get(groupId);
    if (!group) throw new GroupError('unknown_member');
    return group;
  }

  /** Keyed by topic id. */
  commitsOf(groupId: string): ReadonlyMap<string, PartitionCommits> {
    return this.commits.ofGroup(groupId);
  }

  /** A commit from outside any generation creates its group. */
  async commit(groupId: string, committer: GenerationRef, changes: CommitChange[]): Promise<void> {
    (committer.generation < 0 ? this.ensure(groupId) : this.membership(groupId)).checkCommit(committer);
    await this.apply(groupId, changes);
  }

  /** Gives the topics whose commits stay, because the group's members are subscribed to them. */
  async deleteOffsets(groupId: string, partitions: Omit<CommitChange, 'commit'>[]): Promise<Set<GroupTopic>> {
    const group = this.existing(groupId);
    const topics = [...new Set(partitions.map(({ topic }) => topic))];
    const inUse = new Set(topics.filter(({ name }) => group.mayBeSubscribedTo(name)));
    const unused = partitions.filter(({ topic }) => !inUse.has(topic));
    await this.apply(
      groupId,
      unused.map((place) => ({ ...place, commit: null })),
    );
    return inUse;
  }

  async setOffsets(
    groupId: string,
    offsets: { topic: string; partition: number; offset: number | null }[],
  ): Promise<void> {
    const changes = offsets.map(({ topic: name, partition, offset }) => {
      const topic = this.topics.get(name);
      if (!topic?.partitions[partition])
        throw new Refusal('not_found', `Topic "${name}" has no partition ${partition}.`);
      return { topic, partition, commit: offset === null ? null : { offset, leaderEpoch: -1, metadata: '' } };
    });
    refuseWhileActive(groupId, this.ensure(groupId), 'change its offsets');
    await this.apply(groupId, changes);
  }

  async delete(groupId: string): Promise<void> {
    const group = this.existing(groupId);
    refuseWhileActive(groupId, group, 'delete it');
    for (const topicId of this.commits.ofGroup(groupId).keys()) this.commits.clear(groupId, topicId);
    this.pauses.delete(groupId);
    group.close();
    this.groups.delete(groupId);
    await this.store.commit();
  }

  /** A pause is answered once every member has given up its partitions. */
  async setPaused(groupId: string, paused: boolean): Promise<void> {
    const group = this.existing(groupId);
    if (paused && group.protocolType !== CONSUMER_PROTOCOL_TYPE) {
      throw new Refusal(
        'unsupported',
        `Group "${groupId}" shares out "${group.protocolType}" work, not partitions, so it cannot be paused.`,
      );
    }
    group.setPaused(paused);
    if (paused) this.pauses.set(groupId, true);
    else this.pauses.delete(groupId);
    await this.store.commit();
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

  forgetTopic(topicId: string): void {
    for (const groupId of this.commits.ofTopic(topicId).keys()) this.commits.clear(groupId, topicId);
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

  snapshot(): GroupSnapshot[] {
    return [...this.groups].map(([id, group]) =>
      snapshotGroup(id, group, this.commits.ofGroup(id), this.topics),
    );
  }

  close(): void {
    this.stopSweeping();
    for (const group of this.groups.values()) group.close();
  }

  private async apply(groupId: string, changes: CommitChange[]): Promise<void> {
    for (const { topic, partition, commit } of changes) {
      // Kafka reads a negative offset as "no commit".
      this.commits.set(groupId, topic.id, partition, commit && commit.offset >= 0 ? commit : null);
      if (commit) topic.noteConsumer();
    }
    if (changes.some(({ topic }) => topic.durable)) await this.store.commit();
  }

  private toJoin(groupId: string, { memberId, sessionTimeoutMs, protocols }: JoinRequest): Membership {
    if (sessionTimeoutMs < SESSION_TIMEOUT_MS.least || sessionTimeoutMs > SESSION_TIMEOUT_MS.most) {
      throw new GroupError('invalid_session_timeout');
    }
    const subscriptionBytes = protocols.reduce((total, { metadata }) => total + metadata.length, 0);
    if (protocols.length > MAX_PROTOCOLS || subscriptionBytes > MAX_SUBSCRIPTION_BYTES) {
      throw new Refusal('too_large', 'The member offers too many protocols, or too large a subscription.');
    }
    return memberId === '' ? this.ensure(groupId) : this.membership(groupId);
  }

  private ensure(groupId: string): Membership {
    let group = this.groups.get(groupId);
    if (group) return group;
    if (groupId === '' || groupId.length > MAX_GROUP_ID_LENGTH) throw new GroupError('invalid_group_id');
    if (this.groups.size >= MAX_GROUPS)
      throw new Refusal('limit_reached', `There are ${MAX_GROUPS} groups. Delete some.`);
    group = new Membership(this.clock);
    this.groups.set(groupId, group);
    return group;
  }

  private existing(groupId: string): Membership {
    const group = this.groups.get(groupId);
    if (!group) throw new Refusal('not_found', `There is no group "${groupId}".`);
    return group;
  }

  /** Drops the groups that hold nothing, such as those that one-off consumers leave behind. */
  private sweep(): void {
    for (const [id, group] of this.groups) {
      if (group.isVacant && !group.paused && this.commits.ofGroup(id).size === 0) this.groups.delete(id);
    }
  }
}

const MEMBERS_NAMED = 10;

function named(members: Member[]): string {
  const names = members
    .slice(0, MEMBERS_NAMED)
    .map(({ terms }) => `${terms.clientId} on ${terms.clientHost}`);
  if (members.length > MEMBERS_NAMED) names.push(`${members.length - MEMBERS_NAMED} more`);
  return names.join(', ');
}

function refuseWhileActive(groupId: string, { members }: Membership, action: string): void {
  if (members.size === 0) return;
  throw new Refusal(
    'conflict',
    `Group "${groupId}" has active members: ${named([...members.values()])}. Stop them, then ${action}.`,
  );
}
