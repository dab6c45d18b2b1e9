import { setTimeout as sleep } from 'node:timers/promises';
import type { ArmedReset } from '@/lib/model/api/groups';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';

/** Long enough to stop a service, and short enough that nobody has forgotten it by the next deploy. */
const LAPSES_AFTER_MS = 5 * 60_000;
const LOOK_EVERY_MS = 250;
const OUTCOME_KEPT_MS = 10 * 60_000;

interface Arming {
  user: string;
  /** Gives false while the group has members. */
  attempt(): Promise<boolean>;
  /** With why it did not apply, if it did not. */
  ended(problem: string | null): void;
}

/** One cluster's resets that wait for their groups to be empty. A restart of Sluice drops them. */
export class ArmedResets {
  private readonly resets = new Map<string, ArmedReset>();

  constructor(private readonly detached: AbortSignal) {}

  of(group: string): ArmedReset | null {
    return this.resets.get(group) ?? null;
  }

  arm(group: string, arming: Arming): ArmedReset {
    if (this.of(group)?.state === 'waiting')
      throw new Refusal('conflict', `A reset of ${group} is armed already. Disarm it first.`);
    const until = new Date(Date.now() + LAPSES_AFTER_MS).toISOString();
    const reset: ArmedReset = { state: 'waiting', user: arming.user, until, problem: null };
    this.resets.set(group, reset);
    void this.watch(group, reset, arming);
    return reset;
  }

  disarm(group: string): void {
    if (this.of(group)?.state !== 'waiting') throw new Refusal('conflict', `No reset of ${group} is armed.`);
    this.resets.delete(group);
  }

  private async watch(group: string, reset: ArmedReset, arming: Arming): Promise<void> {
    const isArmed = (): boolean => this.of(group) === reset && !this.detached.aborted;
    try {
      do {
        await sleep(LOOK_EVERY_MS, undefined, { ref: false });
        if (!isArmed()) return;
        if (Date.now() > Date.parse(reset.until)) throw new Error('The group still had members.');
      } while (!(await arming.attempt()));
      reset.state = 'applied';
    } catch (error) {
      Object.assign(reset, { state: 'lapsed', problem: messageOf(error) });
    }
    arming.ended(reset.problem);
    setTimeout(() => isArmed() && this.resets.delete(group), OUTCOME_KEPT_MS).unref();
  }
}
