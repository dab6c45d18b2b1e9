import type { Cancel, Clock } from '@/lib/broker/engine/clock';

const CHECK_MS = 250;
/** A client that moves less than this between two checks of its patience counts as stalled. */
const PROGRESS_BYTES = 256 * 1024;

/** Bytes that one connection holds. */
export class Lease {
  bytes = 0;
  /** For how many checks the client has made no progress. Counting those spares a process that was suspended. */
  stalledChecks = 0;
  private movedBytes = 0;

  /** `disconnect` is null while it is the broker that has to make progress, not the client. */
  constructor(
    private readonly onChange: (lease: Lease, growth: number) => void,
    public disconnect: (() => void) | null,
  ) {}

  resize(bytes: number): void {
    const growth = bytes - this.bytes;
    if (growth < 0 || this.bytes === 0) this.stalledChecks = 0;
    this.bytes = bytes;
    if (growth !== 0) this.onChange(this, growth);
  }

  noteProgress(bytes: number): void {
    if ((this.movedBytes += bytes) >= PROGRESS_BYTES) this.stalledChecks = this.movedBytes = 0;
  }
}

/**
 * Memory that all connections share. Whoever finds no room waits in line, and meanwhile clients that
 * hold memory without making progress are disconnected, so that they cannot keep the others out.
 */
export class ByteBudget {
  usedBytes = 0;
  /** Those whose client may stall. */
  private readonly leases = new Set<Lease>();
  private readonly line = new Map<() => void, number>();
  private cancelCheck: Cancel | null = null;

  constructor(
    private readonly clock: Clock,
    readonly totalBytes: number,
    private readonly patienceMs: number,
  ) {}

  get freeBytes(): number {
    return this.totalBytes - this.usedBytes;
  }

  /** It holds nothing until it is resized, which is never refused. */
  lease(disconnect: (() => void) | null): Lease {
    return new Lease(this.noteChange, disconnect);
  }

  /** Calls back, in its turn, when that many bytes are free. The callback should take them at once. */
  whenFree(bytes: number, take: () => void): Cancel {
    this.line.set(take, bytes);
    this.serveLine();
    return () => {
      if (this.line.delete(take)) this.serveLine();
    };
  }

  private readonly noteChange = (lease: Lease, growth: number): void => {
    this.usedBytes += growth;
    if (lease.bytes > 0 && lease.disconnect) this.leases.add(lease);
    else this.leases.delete(lease);
    if (growth < 0 && this.line.size > 0) this.serveLine();
    else this.watchIfShort();
  };

  private serveLine(): void {
    for (const [take, bytes] of this.line) {
      if (bytes > this.freeBytes) break;
      this.line.delete(take);
      take();
    }
    this.watchIfShort();
  }

  private get isShort(): boolean {
    return this.line.size > 0 || this.freeBytes < 0;
  }

  private watchIfShort(): void {
    if (this.isShort) this.cancelCheck ??= this.clock.after(CHECK_MS, () => this.check());
  }

  private check(): void {
    this.cancelCheck = null;
    for (const lease of [...this.leases]) {
      if (!lease.disconnect || ++lease.stalledChecks * CHECK_MS <= this.patienceMs || !this.isShort) continue;
      lease.disconnect();
      lease.resize(0);
    }
    this.watchIfShort();
  }
}
