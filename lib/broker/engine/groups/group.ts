/** What the coordinator and the console need of a group, whichever protocol its members speak. */
import type { MemberRef } from './member';

export const MAX_MEMBERS = 2000;

/** In the consumer protocol, the generation is the member's own epoch. */
export interface GenerationRef extends MemberRef {
  generation: number;
}

export interface GroupMember {
  readonly id: string;
  readonly instanceId: string | null;
  readonly terms: { clientId: string; clientHost: string };
  /** Whether it has anything to read. */
  readonly isAssigned: boolean;
  /** These two are null where there is no telling. */
  readonly subscription: readonly string[] | null;
  readonly owned: { topic: string; partitions: number[] }[] | null;
}

export abstract class Group<Member extends GroupMember = GroupMember> {
  abstract readonly type: 'classic' | 'consumer';
  /** Kafka's word for it. */
  abstract readonly state: string;
  abstract readonly protocolType: string;
  /** The assignment strategy. */
  abstract readonly protocolName: string | null;
  generation = 0;
  /** A fetch does not name its group, so a group is paused by giving its members nothing to read. */
  withholding = false;
  readonly members = new Map<string, Member>();

  get isVacant(): boolean {
    return this.members.size === 0;
  }

  /** A member learns of a pause at its next heartbeat, and reads on until then. */
  get readingPastPause(): Member[] {
    return this.withholding ? [...this.members.values()].filter((member) => member.isAssigned) : [];
  }

  get paused(): boolean {
    return this.withholding && this.readingPastPause.length === 0;
  }

  setPaused(paused: boolean): void {
    if (paused === this.withholding) return;
    this.withholding = paused;
    if (this.members.size > 0) this.rebalance();
  }

  /** True also when there is no telling. */
  mayBeSubscribedTo(topic: string): boolean {
    return [...this.members.values()].some(({ subscription }) => subscription?.includes(topic) ?? true);
  }

  /** Throws unless that member may commit now. */
  abstract checkCommit(ref: GenerationRef): void;
  /** Throws unless that member is current. */
  abstract checkMember(ref: GenerationRef): void;
  /** Ends a membership at once, as its session's end would. */
  abstract expel(members: Member[]): void;
  abstract close(): void;
  protected abstract rebalance(): void;
}
