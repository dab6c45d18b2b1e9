import { randomUUID } from 'node:crypto';
import { CONSUMER_PROTOCOL_TYPE } from '@/lib/wire/kafka/consumer-protocol';
import type { Clock } from '../clock';
import { assignors, type PartitionKey, type SharedTopic } from './assignors';
import {
  byTopic,
  ConsumerMember,
  type ConsumerTerms,
  keysOf,
  type PartitionsByTopic,
} from './consumer-member';
import { type GenerationRef, Group, MAX_MEMBERS } from './group';
import { GroupError } from './group-error';
import type { GroupTopic, GroupTopics } from './group-topics';

export const CONSUMER_SESSION_MS = 45_000;
/** Kafka's is 5 s. A partition takes up to three heartbeats to change hands. */
export const HEARTBEAT_INTERVAL_MS = 1000;

/** What a member sends in place of its epoch. A static member that is `away` keeps its partitions for its session. */
export const epochs = { joining: 0, leaving: -1, away: -2 } as const;

export interface ConsumerHeartbeat {
  memberId: string;
  memberEpoch: number;
  instanceId: string | null;
  /** Only what has changed. */
  terms: Partial<ConsumerTerms>;
  owned: PartitionsByTopic | null;
}

export interface HeartbeatAnswer {
  memberId: string;
  memberEpoch: number;
  /** Null when the member knows it already. */
  assignment: PartitionsByTopic | null;
}

const NO_TERMS: ConsumerTerms = {
  clientId: '',
  clientHost: '',
  rackId: null,
  rebalanceTimeoutMs: 0,
  topicNames: [],
  pattern: null,
  assignor: null,
};

/**
 * Kafka's consumer group protocol (KIP-848). The broker works out what each member is to have, and moves
 * each towards that in its heartbeats. A partition is handed on only once its owner has given it up.
 */
export class ConsumerGroup extends Group<ConsumerMember> {
  readonly type = 'consumer';
  readonly protocolType = CONSUMER_PROTOCOL_TYPE;
  protocolName = 'uniform';
  /** The generation for which the members' targets were worked out. */
  assignmentEpoch = 0;
  private readonly owners = new Map<PartitionKey, ConsumerMember>();
  private readonly instances = new Map<string | null, ConsumerMember>();
  private topicsSeen = { revision: -1, summary: '' };

  constructor(
    private readonly clock: Clock,
    private readonly catalog: GroupTopics,
  ) {
    super();
  }

  get state(): 'Empty' | 'Assigning' | 'Reconciling' | 'Stable' {
    if (this.members.size === 0) return 'Empty';
    if (this.assignmentEpoch < this.generation) return 'Assigning';
    const isSettled = ({ epoch, assigned, target }: ConsumerMember): boolean =>
      (epoch === this.generation || epoch === epochs.away) && assigned.size === target.size;
    return [...this.members.values()].every(isSettled) ? 'Stable' : 'Reconciling';
  }

  heartbeat(request: ConsumerHeartbeat): HeartbeatAnswer {
    const { memberId, memberEpoch } = request;
    if (memberEpoch < 0) {
      this.leave(this.find(request), memberEpoch);
      return { memberId, memberEpoch, assignment: null };
    }
    const owned = request.owned && new Set(keysOf(request.owned));
    const member = memberEpoch === epochs.joining ? this.admit(request) : this.find(request);
    if (memberEpoch !== epochs.joining && !isCurrent(member, memberEpoch, owned))
      throw new GroupError('fenced_member_epoch');
    member.cancelSession?.();
    member.cancelSession = this.clock.after(CONSUMER_SESSION_MS, () => this.remove(member));

    this.updateTerms(member, request.terms);
    this.followTopics();
    if (this.assignmentEpoch < this.generation) this.assign();
    // A member that sends everything again has lost track, and is told everything again.
    const isTold =
      this.reconcile(member, owned) ||
      memberEpoch !== member.epoch ||
      request.terms.rebalanceTimeoutMs !== undefined;
    return {
      memberId: member.id,
      memberEpoch: member.epoch,
      assignment: isTold ? byTopic(member.assigned) : null,
    };
  }

  checkCommit(ref: GenerationRef): void {
    if (ref.generation >= 0 || this.members.size > 0) this.checkMember(ref);
  }

  checkMember(ref: GenerationRef): void {
    if (this.find(ref).epoch !== ref.generation) throw new GroupError('stale_member_epoch');
  }

  expel(members: ConsumerMember[]): void {
    for (const member of members) this.remove(member);
  }

  close(): void {
    this.expel([...this.members.values()]);
  }

  protected rebalance(): void {
    this.generation++;
  }

  private find({ memberId, instanceId }: Pick<ConsumerHeartbeat, 'memberId' | 'instanceId'>): ConsumerMember {
    const holder = this.instances.get(instanceId);
    if (holder && holder.id !== memberId) throw new GroupError('fenced_instance');
    const member = this.members.get(memberId);
    if (!member) throw new GroupError('unknown_member');
    return member;
  }

  private admit({ memberId, instanceId }: ConsumerHeartbeat): ConsumerMember {
    const id = memberId || randomUUID();
    const known = this.instances.get(instanceId) ?? this.members.get(id);
    if (known) return this.readmit(known, id);
    if (this.members.size >= MAX_MEMBERS) throw new GroupError('group_full');
    const member = new ConsumerMember(id, instanceId, NO_TERMS, this.catalog);
    this.members.set(id, member);
    if (instanceId !== null) this.instances.set(instanceId, member);
    this.rebalance();
    return member;
  }

  /** A member that joins again owns nothing. Its target stands, so nobody else notices. */
  private readmit(member: ConsumerMember, id: string): ConsumerMember {
    if (id !== member.id && (member.epoch !== epochs.away || this.members.has(id)))
      throw new GroupError('unreleased_instance');
    this.members.delete(member.id);
    this.members.set((member.id = id), member);
    this.releaseAll(member);
    member.epoch = epochs.joining;
    return member;
  }

  private leave(member: ConsumerMember, epoch: number): void {
    if (epoch !== epochs.away || member.instanceId === null) return this.remove(member);
    member.epoch = epochs.away;
    this.releaseAll(member);
  }

  private remove(member: ConsumerMember): void {
    member.cancelSession?.();
    this.releaseAll(member);
    this.members.delete(member.id);
    this.instances.delete(member.instanceId);
    this.rebalance();
  }

  private updateTerms(member: ConsumerMember, changes: Partial<ConsumerTerms>): void {
    const before = member.terms;
    const given = Object.entries(changes).filter(([, value]) => value !== undefined);
    const after = (member.terms = { ...before, ...Object.fromEntries(given) });
    const isSame =
      before.assignor === after.assignor &&
      before.pattern?.text === after.pattern?.text &&
      (before.topicNames === after.topicNames ||
        before.topicNames.toSorted().join() === after.topicNames.toSorted().join());
    if (isSame) return;
    member.findTopics();
    this.rebalance();
  }

  /** Topics come, go and grow. Only a change to those that the members read starts a rebalance. */
  private followTopics(): void {
    if (this.topicsSeen.revision === this.catalog.revision) return;
    const byPattern = new Map<string, GroupTopic[]>();
    for (const member of this.members.values()) member.findTopics(byPattern);
    if (this.summariseTopics() !== this.topicsSeen.summary) this.rebalance();
    this.topicsSeen.revision = this.catalog.revision;
  }

  private summariseTopics(): string {
    const topics = new Set([...this.members.values()].flatMap((member) => member.topics));
    return [...topics]
      .map(({ id, partitions }) => `${id}/${partitions.length}`)
      .sort()
      .join();
  }

  private assign(): void {
    const members = [...this.members.values()];
    const votes = (name: string): number => members.filter(({ terms }) => terms.assignor === name).length;
    this.protocolName = [...assignors.keys()].reduce((best, name) =>
      votes(name) > votes(best) ? name : best,
    );

    const shared = new Map<GroupTopic, SharedTopic<ConsumerMember>>();
    for (const member of this.withholding ? [] : members) {
      for (const topic of member.topics) {
        if (!shared.has(topic)) {
          const partitions = keysOf([{ id: topic.id, partitions: [...topic.partitions.keys()] }]);
          shared.set(topic, { partitions, subscribers: [] });
        }
        shared.get(topic)!.subscribers.push(member);
      }
    }
    const owners = assignors.get(this.protocolName)!([...shared.values()]);
    for (const member of members) member.target = new Set();
    for (const [partition, member] of owners) member.target.add(partition);
    this.assignmentEpoch = this.generation;
    this.topicsSeen.summary = this.summariseTopics();
  }

  /** Takes a member one step towards its target, and gives whether its assignment changed. */
  private reconcile(member: ConsumerMember, owned: Set<PartitionKey> | null): boolean {
    const { assigned, target } = member;
    if (member.revoking.size > 0) {
      if (!owned || [...member.revoking].some((partition) => owned.has(partition))) return false;
      this.releaseRevoked(member);
    }
    if (member.epoch === this.generation && assigned.size === target.size) return false;

    member.revoking = new Set([...assigned].filter((partition) => !target.has(partition)));
    if (member.revoking.size > 0) {
      for (const partition of member.revoking) assigned.delete(partition);
      member.cancelRevocation = this.clock.after(member.terms.rebalanceTimeoutMs, () => this.remove(member));
      return true;
    }
    if (member.epoch !== this.generation)
      [member.previousEpoch, member.epoch] = [member.epoch, this.generation];
    const free = [...target].filter((partition) => !this.owners.has(partition));
    for (const partition of free) {
      assigned.add(partition);
      this.owners.set(partition, member);
    }
    return free.length > 0;
  }

  private releaseRevoked(member: ConsumerMember): void {
    member.cancelRevocation?.();
    for (const partition of member.revoking) this.owners.delete(partition);
    member.revoking.clear();
  }

  private releaseAll(member: ConsumerMember): void {
    this.releaseRevoked(member);
    for (const partition of member.assigned) this.owners.delete(partition);
    member.assigned.clear();
  }
}

/** A member that missed an answer is an epoch behind, and owns nothing that is not still its own. */
function isCurrent(member: ConsumerMember, epoch: number, owned: Set<PartitionKey> | null): boolean {
  if (epoch === member.epoch) return true;
  const isOwn = (partition: PartitionKey): boolean => member.assigned.has(partition);
  return member.epoch > 0 && epoch === member.previousEpoch && owned !== null && [...owned].every(isOwn);
}
