import type { Cancel, Clock } from '@/lib/broker/engine/clock';
import { ByteBudget, type Lease } from './byte-budget';

const MIB = 1024 * 1024;
/** A request up to this size is read without asking, since one read of a socket may bring as much. */
const FREE_REQUEST_BYTES = 64 * 1024;
const LARGE_REQUEST_BYTES = 8 * MIB;

/** The memory that the connections of all ports share. */
export class ConnectionBudgets {
  /** Requests that are being received, or wait for the disk. */
  readonly requests: ByteBudget;
  /** The few huge ones have a budget of their own, so that they never hold up an ordinary publish. */
  readonly largeRequests: ByteBudget;
  /** What clients have been sent and have not read. */
  readonly responses: ByteBudget;

  constructor(clock: Clock) {
    this.requests = new ByteBudget(clock, 64 * MIB, 2000);
    this.largeRequests = new ByteBudget(clock, 101 * MIB, 2000);
    this.responses = new ByteBudget(clock, 32 * MIB, 5000);
  }
}

/** Room for the request that one connection is in the middle of receiving. */
export class RequestRoom {
  private lease: Lease | null = null;
  private leaveLine: Cancel | null = null;

  /** `resume` is called when a request that had to wait has its room. */
  constructor(
    private readonly budgets: ConnectionBudgets,
    private readonly connection: { resume(): void; disconnect(): void },
  ) {}

  /** Whether the connection may read on towards a request of this size. */
  admits(bytes: number): boolean {
    if (bytes <= Math.max(FREE_REQUEST_BYTES, this.lease?.bytes ?? 0)) return true;
    if (this.leaveLine) return false;
    this.release();
    const budget = bytes > LARGE_REQUEST_BYTES ? this.budgets.largeRequests : this.budgets.requests;
    let isWaiting = false;
    const leaveLine = budget.whenFree(bytes, () => {
      this.leaveLine = null;
      (this.lease = budget.lease(() => this.connection.disconnect())).resize(bytes);
      if (isWaiting) queueMicrotask(() => this.connection.resume());
    });
    isWaiting = this.lease === null;
    if (isWaiting) this.leaveLine = leaveLine;
    return !isWaiting;
  }

  noteReceived(bytes: number): void {
    this.lease?.noteProgress(bytes);
  }

  /** The request is whole. Its bytes stay charged until the caller empties the lease. */
  handOver(bytes: number): Lease {
    const lease = this.lease ?? this.budgets.requests.lease(null);
    this.lease = null;
    lease.disconnect = null;
    lease.resize(bytes);
    return lease;
  }

  release(): void {
    const { lease, leaveLine } = this;
    this.lease = this.leaveLine = null;
    leaveLine?.();
    lease?.resize(0);
  }
}
