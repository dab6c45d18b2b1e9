import { type Clock, oncePerTurn } from '../clock';

const DELIVERIES_A_TURN = 1024;

/** Delivers no more than it is allowed, and gives how many that was. */
export type Dispatch = (allowance: number) => number;

/**
 * Shares each turn of the event loop among the channels that have something to deliver. However
 * many those are, a publish is read after a few deliveries, and the rest go out while it is flushed.
 */
export class DeliveryTurns {
  private readonly waiting = new Set<Dispatch>();
  private readonly schedule: () => void;

  constructor(clock: Clock) {
    this.schedule = oncePerTurn(clock, () => this.takeTurn());
  }

  request(dispatch: Dispatch): void {
    this.waiting.add(dispatch);
    this.schedule();
  }

  private takeTurn(): void {
    let allowance = DELIVERIES_A_TURN;
    // A channel that asks again goes to the back, and waits for the next turn.
    let left = this.waiting.size;
    for (const dispatch of this.waiting) {
      if (left-- === 0 || allowance <= 0) return this.schedule();
      this.waiting.delete(dispatch);
      allowance -= dispatch(allowance);
    }
  }
}
