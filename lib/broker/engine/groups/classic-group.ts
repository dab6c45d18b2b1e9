import { randomUUID } from 'node:crypto';
import type { Cancel, Clock } from '../clock';
import { CONSUMER_PROTOCOL_TYPE, EMPTY_ASSIGNMENT } from '@/lib/wire/kafka/consumer-protocol';
import { GroupError, type GroupErrorCode } from './group-error';
import { electProtocol, Member, type Joined, type JoinRequest, type MemberRef } from './member';
import { type GenerationRef, Group, MAX_MEMBERS } from './group';

type GroupState = 'Empty' | 'PreparingRebalance' | 'CompletingRebalance' | 'Stable';

export interface SyncRequest extends GenerationRef {
  protocolType: string | null;
  protocolName: string | null;
  assignments: { memberId: string; assignment: Buffer }[];
}

/** Members that start together share the first rebalance, if they arrive this close to one another. */
export const GATHERING_MS = 500;

/**
 * Kafka's classic group protocol. Joins are parked while a rebalance is prepared; syncs are parked while
 * it completes, until the leader's brings the assignment.
 */
export class ClassicGroup extends Group<Member> {
  readonly type = 'classic';
  state: GroupState = 'Empty';
  protocolType = CONSUMER_PROTOCOL_TYPE;
  protocolName: string | null = null;
  private readonly instances = new Map<string | null, Member>();
  private leaderId = '';
  private readonly reservedIds = new Map<string, Cancel>();
  /** Ends the present phase of a rebalance. */
  private cancelDeadline: Cancel | null = null;
  private cancelGathering: Cancel | null = null;

  constructor(private readonly clock: Clock) {
    super();
  }

  override get isVacant(): boolean {
    return this.members.size + this.reservedIds.size === 0;
  }

  /** An id for a newcomer to join with. If the answer is lost, no phantom member holds up a rebalance. */
  reserveId(request: JoinRequest): string {
    this.checkProtocols(request, undefined);
    const id = this.newId(request);
    this.reservedIds.set(
      id,
      this.clock.after(request.sessionTimeoutMs, () => this.reservedIds.delete(id)),
    );
    return id;
  }

  async join(request: JoinRequest): Promise<Joined> {
    const isNew = request.memberId === '' || this.reservedIds.has(request.memberId);
    const known = isNew ? this.instances.get(request.instanceId) : this.find(request);
    this.checkProtocols(request, known);
    if (!known) return this.park(this.admit(request));
    return isNew ? this.replace(known, request) : this.rejoin(known, request);
  }

  async sync(request: SyncRequest): Promise<Buffer> {
    const member = this.findInGeneration(request);
    if (
      (request.protocolType ?? this.protocolType) !== this.protocolType ||
      (request.protocolName ?? this.protocolName) !== this.protocolName
    ) {
      throw new GroupError('inconsistent_protocol');
    }
    if (this.state === 'PreparingRebalance') throw new GroupError('rebalance_in_progress');
    if (this.state === 'Stable') return member.assignment;
    member.rejectParked('rebalance_in_progress');
    return new Promise((resolve, reject) => {
      member.parkedSync = { resolve, reject };
      if (member.id === this.leaderId) this.distribute(request.assignments);
    });
  }

  heartbeat(ref: GenerationRef): void {
    this.findInGeneration(ref);
    if (this.state === 'PreparingRebalance') throw new GroupError('rebalance_in_progress');
  }

  /** An administrator may name a static member by its instance id alone. */
  leave(ref: MemberRef): void {
    if (this.releaseId(ref.memberId)) return;
    this.expel([(ref.memberId === '' && this.instances.get(ref.instanceId)) || this.find(ref)]);
  }

  /** Members may commit until their rebalance completes; outsiders only while there are no members. */
  checkCommit(ref: GenerationRef): void {
    if (ref.generation < 0 && this.members.size === 0) return;
    this.findInGeneration(ref);
    if (this.state === 'CompletingRebalance') throw new GroupError('rebalance_in_progress');
  }

  checkMember(ref: GenerationRef): void {
    this.findInGeneration(ref);
  }

  close(): void {
    for (const member of this.members.values()) this.remove(member, 'coordinator_closed');
    for (const id of this.reservedIds.keys()) this.releaseId(id);
    this.enter('Empty');
  }

  private admit(request: JoinRequest): Member {
    const member = new Member(
      this.releaseId(request.memberId) ? request.memberId : this.newId(request),
      request,
    );
    this.add(member);
    const gather = this.state === 'Empty' || this.cancelGathering !== null;
    this.rebalance();
    if (gather) {
      this.cancelGathering?.();
      this.cancelGathering = this.clock.after(GATHERING_MS, () => {
        this.cancelGathering = null;
        this.completeJoinIfAllCame();
      });
    }
    return member;
  }

  private rejoin(member: Member, request: JoinRequest): Joined | Promise<Joined> {
    // A leader joins again to have partitions reassigned. Anyone else who changes nothing lost an answer.
    const standing =
      this.state === 'CompletingRebalance' || (this.state === 'Stable' && member.id !== this.leaderId);
    if (standing && member.offers(request.protocols)) {
      this.renewSession(member);
      return this.joined(member);
    }
    member.terms = { ...request, instanceId: member.instanceId };
    return this.park(member);
  }

  /** A static member has restarted. It takes over its old assignment, and nobody else notices. */
  private replace(old: Member, request: JoinRequest): Joined | Promise<Joined> {
    this.releaseId(request.memberId);
    this.remove(old, 'fenced_instance');
    const member = new Member(this.newId(request), request);
    member.assignment = old.assignment;
    this.add(member);
    const wasLeader = this.leaderId === old.id;
    if (wasLeader) this.leaderId = member.id;
    const sameTerms =
      electProtocol([...this.members.values()]) === this.protocolName &&
      old.subscription?.join() === member.subscription?.join();
    if (this.state !== 'Stable' || !sameTerms) return this.park(member);
    this.renewSession(member);
    return { ...this.joined(member), replacedLeaderId: wasLeader ? old.id : undefined };
  }

  private park(member: Member): Promise<Joined> {
    this.rebalance();
    member.rejectParked('rebalance_in_progress');
    return new Promise((resolve, reject) => {
      member.parkedJoin = { resolve, reject };
      this.completeJoinIfAllCame();
    });
  }

  protected rebalance(): void {
    if (this.state === 'PreparingRebalance') return;
    for (const member of this.members.values()) {
      if (member.parkedSync) this.renewSession(member);
      member.rejectParked('rebalance_in_progress');
    }
    this.enter('PreparingRebalance', () => this.completeJoin());
  }

  private completeJoinIfAllCame(): void {
    if (this.cancelGathering && this.members.size > 0) return;
    if ([...this.members.values()].every((member) => member.parkedJoin)) this.completeJoin();
  }

  private completeJoin(): void {
    // A static member that is late keeps its place, and its partitions, until its session ends.
    for (const member of this.members.values()) {
      if (!member.parkedJoin && member.instanceId === null) this.remove(member, 'unknown_member');
    }
    const members = [...this.members.values()];
    const present = members.filter((member) => member.parkedJoin);
    if (members.length === 0) {
      this.generation++;
      this.protocolName = null;
      return this.enter('Empty');
    }
    if (present.length === 0) return this.enter('PreparingRebalance', () => this.completeJoin());

    this.generation++;
    this.protocolName = electProtocol(members);
    if (!this.members.get(this.leaderId)?.parkedJoin) this.leaderId = present[0]!.id;
    this.enter('CompletingRebalance', () =>
      this.expel([...this.members.values()].filter((member) => !member.parkedSync)),
    );
    for (const member of present) {
      member.parkedJoin!.resolve(this.joined(member));
      member.parkedJoin = null;
      this.renewSession(member);
    }
  }

  private distribute(assignments: SyncRequest['assignments']): void {
    const byMember = new Map(assignments.map(({ memberId, assignment }) => [memberId, assignment]));
    const withhold = this.withholding && this.protocolType === CONSUMER_PROTOCOL_TYPE;
    this.enter('Stable');
    for (const member of this.members.values()) {
      member.assignment = withhold ? EMPTY_ASSIGNMENT : Buffer.from(byMember.get(member.id) ?? []);
      if (!member.parkedSync) continue;
      member.parkedSync.resolve(member.assignment);
      member.parkedSync = null;
      this.renewSession(member);
    }
  }

  private enter(state: GroupState, atDeadline?: () => void): void {
    this.state = state;
    this.cancelDeadline?.();
    this.cancelGathering?.();
    this.cancelDeadline = this.cancelGathering = null;
    if (!atDeadline) return;
    const timeouts = [...this.members.values()].map(({ terms }) => terms.rebalanceTimeoutMs);
    this.cancelDeadline = this.clock.after(Math.max(GATHERING_MS, ...timeouts), atDeadline);
  }

  private joined(member: Member): Joined {
    const told = member.id === this.leaderId ? [...this.members.values()] : [];
    return {
      generation: this.generation,
      memberId: member.id,
      leaderId: this.leaderId,
      protocolName: this.protocolName ?? '',
      members: told.map((other) => ({
        memberId: other.id,
        instanceId: other.instanceId,
        metadata: other.metadataFor(this.protocolName),
      })),
    };
  }

  /** A parked member cannot send heartbeats, so its session starts again when it is answered. */
  private renewSession(member: Member): void {
    member.cancelSession?.();
    member.cancelSession = this.clock.after(member.terms.sessionTimeoutMs, () => {
      if (!member.parkedJoin && !member.parkedSync) this.expel([member]);
    });
  }

  expel(members: Member[]): void {
    for (const member of members) this.remove(member, 'unknown_member');
    this.rebalance();
    this.completeJoinIfAllCame();
  }

  private add(member: Member): void {
    this.members.set(member.id, member);
    if (member.instanceId !== null) this.instances.set(member.instanceId, member);
    this.protocolType = member.terms.protocolType;
  }

  private remove(member: Member, code: GroupErrorCode): void {
    member.cancelSession?.();
    member.rejectParked(code);
    this.members.delete(member.id);
    this.instances.delete(member.instanceId);
  }

  private newId(request: JoinRequest): string {
    if (this.members.size + this.reservedIds.size >= MAX_MEMBERS) throw new GroupError('group_full');
    return `${(request.instanceId ?? request.clientId).slice(0, 255)}-${randomUUID()}`;
  }

  private releaseId(id: string): boolean {
    this.reservedIds.get(id)?.();
    return this.reservedIds.delete(id);
  }

  private checkProtocols(request: JoinRequest, self: Member | undefined): void {
    const others = [...this.members.values()].filter((member) => member !== self);
    const sameType =
      others.length === 0 ? request.protocolType !== '' : request.protocolType === this.protocolType;
    const shared = request.protocols.some(({ name }) => others.every((member) => member.knows(name)));
    if (!sameType || !shared) throw new GroupError('inconsistent_protocol');
  }

  private find({ memberId, instanceId }: MemberRef): Member {
    const member = this.members.get(memberId);
    if (member && (instanceId === null || instanceId === member.instanceId)) return member;
    throw new GroupError(this.instances.get(instanceId) ? 'fenced_instance' : 'unknown_member');
  }

  /** Any request from a current member is a sign of life. */
  private findInGeneration(ref: GenerationRef): Member {
    const member = this.find(ref);
    if (ref.generation !== this.generation) throw new GroupError('illegal_generation');
    this.renewSession(member);
    return member;
  }
}
