import { isRefusal, Refusal } from '@/lib/support/refusal';
import type { Amounts, Capacity } from '../capacity';
import type { Store, Table } from './store';

export interface ChangeRules<Change> {
  /**
   * Carries a change out. After a crash it is called again, so a second call must do no harm. It may
   * refuse, as long as it has done nothing.
   */
  apply(change: Change): void | Promise<void>;
  /** What the change adds to the broker's memory. */
  needs?(change: Change): Amounts;
  /** True for a change to something that does not outlive the process. It skips the disk. */
  isEphemeral?(change: Change): boolean;
}

/**
 * The one path of an admin action: it is checked, written down on every running node, and only then
 * carried out. So one that is refused has no effect, and one that a crash interrupts is completed.
 */
export class ChangeLog<Change> {
  private readonly unfinished: Table<Change>;
  /** For each subject, the end of its queue. */
  private readonly queues = new Map<string, Promise<unknown>>();

  constructor(
    private readonly name: string,
    private readonly context: { store: Store; capacity: Capacity },
    private readonly rules: ChangeRules<Change>,
  ) {
    this.unfinished = context.store.table(name);
  }

  /**
   * `plan` checks the request, and describes the change as JSON, or gives null if there is nothing
   * to do. The changes of one subject go one at a time. `result` is asked right after the change.
   */
  async make<Result = void>(
    subject: string,
    plan: () => Change | null | Promise<Change | null>,
    result?: () => Result,
  ): Promise<Result> {
    const step = async (): Promise<[boolean, Result]> => {
      const change = await plan();
      return [change !== null && (await this.saveAndApply(subject, change)), result?.() as Result];
    };
    const [wasSaved, answer] = await this.inTurn(subject, step);
    // Writes to a new topic, for one, wait for its effects to be saved. Should that fail, the change still stands.
    if (wasSaved) await this.context.store.commit().catch(() => {});
    return answer;
  }

  /** Completes the changes that the last run had saved. One that is refused now was never answered as done. */
  async recover(): Promise<void> {
    for (const [subject, change] of [...this.unfinished.entries()]) {
      try {
        await this.rules.apply(change);
      } catch (error) {
        if (!isRefusal(error)) throw error;
      }
      this.unfinished.delete(subject);
    }
  }

  async whenIdle(): Promise<void> {
    await Promise.all(this.queues.values());
  }

  private inTurn<T>(subject: string, step: () => Promise<T>): Promise<T> {
    const done = this.queues.get(subject)?.then(step) ?? step();
    const leave = (): void => {
      if (this.queues.get(subject) === end) this.queues.delete(subject);
    };
    const end = done.then(leave, leave);
    this.queues.set(subject, end);
    return done;
  }

  /** Gives whether the change went through the disk. */
  private async saveAndApply(subject: string, change: Change): Promise<boolean> {
    const { store, capacity } = this.context;
    const isDurable = !this.rules.isEphemeral?.(change);
    const release = capacity.reserve(this.rules.needs?.(change) ?? {});
    try {
      if (isDurable) await store.writeAhead([[this.name, subject, change]]);
      await this.rules.apply(change);
    } catch (error) {
      if (this.unfinished.get(subject)) await this.withdraw(subject);
      throw error;
    } finally {
      release();
    }
    this.unfinished.delete(subject);
    return isDurable;
  }

  /** The change was saved and then refused. Until its removal is saved too, a crash would carry it out. */
  private async withdraw(subject: string): Promise<void> {
    this.unfinished.delete(subject);
    await commitOrDoubt(this.context.store);
  }
}

/** For a change that has taken effect, or may yet, and that a crash would undo. */
export function commitOrDoubt(store: Store): Promise<void> {
  return store.commit().catch(() => Promise.reject(outcomeUnknown()));
}

export function outcomeUnknown(): Refusal {
  return new Refusal(
    'outcome_unknown',
    'The last running node failed while it saved the change, which may or may not have happened. Check once a node is back. See the Nodes page.',
  );
}
