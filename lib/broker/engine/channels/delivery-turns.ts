import { type Clock, oncePerTurn } from '../clock';
import type { TimeSlices } from '../time-slices';

const DELIVERIES_A_TURN = 1024;

/** Delivers no more than it is allowed, and gives how many that was. */
export type Dispatch = (allowance: number) => number;

/**
 * Shares each turn of the event loop among the channels that have something to deliver. However
 * many those are, a publish is read after a few deliveries, and the rest go out while it is flushed.
 */
export class DeliveryTurns {
  /** Reading the log has used up this turn's time. */
  isOver = false;
  private readonly waiting = new Set<Dispatch>();
  private readonly schedule: () => void;

  constructor(
    clock: Clock,
    private readonly slices: TimeSlices,
  ) {
    this.schedule = oncePerTurn(clock, () => this.takeTurn());
  }

  request(dispatch: Dispatch): void {
    this.waiting.add(dispatch);
    this.schedule();
  }

  noteRead(): void {
    this.isOver = this.slices.isSpent;
  }

  private takeTurn(): void {
    this.isOver = false;
    let allowance = DELIVERIES_A_TURN;
    // A channel that asks again goes to the back, and waits for the next turn.
    let left = this.waiting.size;
    for (const dispatch of this.waiting) {
      if (left-- === 0 || allowance <= 0 || this.isOver) return this.schedule();
      this.waiting.delete(dispatch);
      allowance -= dispatch(allowance);
    }
  }
}
