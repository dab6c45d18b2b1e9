import type { Cancel } from '../clock';
import {
  CONSUMER_PROTOCOL_TYPE,
  EMPTY_ASSIGNMENT,
  readAssignment,
  readSubscription,
} from '@/lib/wire/kafka/consumer-protocol';
import { GroupError, type GroupErrorCode } from './group-error';

/** How a member names itself. A static member has an instance id, which outlives its process. */
export interface MemberRef {
  memberId: string;
  instanceId: string | null;
}

export interface MemberProtocol {
  name: string;
  metadata: Buffer;
}

export interface JoinRequest extends MemberRef {
  clientId: string;
  clientHost: string;
  sessionTimeoutMs: number;
  rebalanceTimeoutMs: number;
  protocolType: string;
  /** The assignment strategies that it knows, best first. */
  protocols: MemberProtocol[];
}

export interface Joined {
  generation: number;
  memberId: string;
  leaderId: string;
  protocolName: string;
  /** Only the leader is told these. */
  members: (MemberRef & { metadata: Buffer })[];
  /** Set when a restarted static leader finds its group's assignment still standing. */
  replacedLeaderId?: string;
}

/** A request that is answered when the rest of the group is ready. */
export interface Parked<Answer> {
  resolve(answer: Answer): void;
  reject(error: GroupError): void;
}

const NO_BYTES: Buffer = Buffer.alloc(0);

/** A member of a group in the classic protocol. */
export class Member {
  assignment = NO_BYTES;
  parkedJoin: Parked<Joined> | null = null;
  parkedSync: Parked<Buffer> | null = null;
  cancelSession: Cancel | null = null;

  constructor(
    readonly id: string,
    public terms: JoinRequest,
  ) {}

  get instanceId(): string | null {
    return this.terms.instanceId;
  }

  get isAssigned(): boolean {
    return this.assignment.length > 0 && this.assignment !== EMPTY_ASSIGNMENT;
  }

  /** Of all the strategies that it offers. */
  get subscription(): readonly string[] | null {
    return subscriptionOf(this.terms);
  }

  get owned(): ReturnType<typeof readAssignment> {
    return this.terms.protocolType === CONSUMER_PROTOCOL_TYPE ? readAssignment(this.assignment) : null;
  }

  knows(protocolName: string): boolean {
    return this.terms.protocols.some(({ name }) => name === protocolName);
  }

  metadataFor(protocolName: string | null): Buffer {
    return this.terms.protocols.find(({ name }) => name === protocolName)?.metadata ?? NO_BYTES;
  }

  offers(protocols: MemberProtocol[]): boolean {
    const own = this.terms.protocols;
    return (
      own.length === protocols.length &&
      protocols.every(
        ({ name, metadata }, index) => own[index]!.name === name && own[index]!.metadata.equals(metadata),
      )
    );
  }

  rejectParked(code: GroupErrorCode): void {
    (this.parkedJoin ?? this.parkedSync)?.reject(new GroupError(code));
    this.parkedJoin = this.parkedSync = null;
  }
}

type Offer = Pick<JoinRequest, 'protocolType' | 'protocols'>;
const subscriptions = new WeakMap<Offer, readonly string[] | null>();

/** Sorted. Null where there is no telling. */
export function subscriptionOf(offer: Offer): readonly string[] | null {
  if (!subscriptions.has(offer)) {
    const lists = offer.protocols.map(({ metadata }) => readSubscription(metadata));
    const isReadable = offer.protocolType === CONSUMER_PROTOCOL_TYPE && !lists.includes(null);
    subscriptions.set(offer, isReadable ? [...new Set(lists.flatMap((names) => names!))].sort() : null);
  }
  return subscriptions.get(offer)!;
}

/** Each member votes for its favourite among the protocols that all of them know. */
export function electProtocol(members: Member[]): string {
  const common = members[0]!.terms.protocols
    .map(({ name }) => name)
    .filter((name) => members.every((member) => member.knows(name)));
  const ballots = members.map(
    (member) => member.terms.protocols.find(({ name }) => common.includes(name))?.name,
  );
  const votes = (name: string): number => ballots.filter((ballot) => ballot === name).length;
  return common.reduce((best, name) => (votes(name) > votes(best) ? name : best));
}
