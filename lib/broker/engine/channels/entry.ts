import type { FailureCause, HeldState } from '@/lib/model/channel';

/** `gone` marks an entry that a queue still points to after it was finished or discarded. */
export type EntryState = HeldState | 'ready' | 'gone';

/** The client that has a message in flight. */
export interface Holder {
  readonly options: { client: { id: string } };
  release(entry: Entry): void;
}

/** A message that a channel has read and not finished. Its body stays in the log. */
export class Entry {
  state: EntryState = 'gone';
  attempts = 0;
  /** When it times out, is due, or died, by the steady clock. */
  atMs = 0;
  deliveredAtMs = 0;
  lastCause: FailureCause | null = null;
  /** On an ordered channel, what it shares with the messages that must keep their order. */
  orderKey: number | null = null;
  /** While in flight: who has it, and its neighbours by deadline. */
  holder: Holder | null = null;
  earlier: Entry | null = null;
  later: Entry | null = null;

  constructor(
    readonly partition: number,
    readonly offset: number,
  ) {}
}
