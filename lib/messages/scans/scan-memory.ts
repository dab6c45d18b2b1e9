import { Refusal } from '@/lib/support/refusal';

const MIB = 1024 ** 2;
/** A client that has taken nothing for this long may lose its stream to one that is reading. */
const STALLED_MS = 2000;
const CROWD = 16;

/** Something that holds bytes, and can let go of them when others need the room. */
interface Holding {
  bytes: number;
  sinceMs: number;
  /** How long it must have lain unused before it may be dropped. */
  graceMs: number;
  drop(): void;
}

/** Lets work start in the order of arrival, while its bytes fit. Work that is larger than all goes alone. */
class Admission {
  private usedBytes = 0;
  private readonly waiting: { bytes: number; start(): void }[] = [];

  constructor(private readonly limitBytes: number) {}

  async run<Result>(bytes: number, work: () => Promise<Result>): Promise<Result> {
    await new Promise<void>((start) => {
      this.waiting.push({ bytes, start });
      this.admit();
    });
    try {
      return await work();
    } finally {
      this.usedBytes -= bytes;
      this.admit();
    }
  }

  private admit(): void {
    while (
      this.waiting[0] &&
      (this.usedBytes === 0 || this.usedBytes + this.waiting[0].bytes <= this.limitBytes)
    ) {
      const next = this.waiting.shift()!;
      this.usedBytes += next.bytes;
      next.start();
    }
  }
}

/**
 * The memory that all scans share. Reads wait for room. What was read ahead can be read again, so the scan
 * that has waited longest for its client gives that up first, and a client that is reading is always served.
 */
export class ScanMemory {
  private heldBytes = 0;
  /** The longest unused first. */
  private readonly holdings = new Map<object, Holding>();
  /** One for each cluster, so that a cluster which hangs holds up no other. */
  private readonly reads = new WeakMap<object, Admission>();

  constructor(private readonly limits = { heldBytes: 72 * MIB, readingBytes: 16 * MIB }) {}

  /** Each scan also has buffers on the way to its client, so a crowd of them gets less here. */
  private get roomBytes(): number {
    return this.limits.heldBytes / (this.holdings.size > CROWD ? 3 : 1);
  }

  /** How much one scan may read ahead, beside the others that are moving. */
  get shareBytes(): number {
    const recentMs = performance.now() - STALLED_MS;
    const moving = [...this.holdings.values()].filter(
      ({ sinceMs, graceMs }) => graceMs === 0 && sinceMs > recentMs,
    );
    return this.roomBytes / (Math.max(1, moving.length) + 0.25);
  }

  whileReading<Result>(log: object, bytes: number, read: () => Promise<Result>): Promise<Result> {
    if (!this.reads.has(log)) this.reads.set(log, new Admission(this.limits.readingBytes));
    return this.reads.get(log)!.run(bytes, read);
  }

  /** States what an owner holds now, and makes room for it. */
  hold(owner: object, bytes: number, drop: () => void, graceMs = 0): void {
    this.release(owner);
    const nowMs = performance.now();
    for (const [other, holding] of this.holdings) {
      if (this.heldBytes + bytes <= this.roomBytes) break;
      if (nowMs - holding.sinceMs < holding.graceMs) continue;
      this.release(other);
      holding.drop();
    }
    this.holdings.set(owner, { bytes, sinceMs: nowMs, graceMs, drop });
    this.heldBytes += bytes;
  }

  release(owner: object): void {
    this.heldBytes -= this.holdings.get(owner)?.bytes ?? 0;
    this.holdings.delete(owner);
  }

  /**
   * Gives out finished pieces of an answer as fast as a client takes them, and empties the list as it goes.
   * These cannot be made again, so a client that stalls while memory is short loses its stream.
   */
  *handOut<Piece>(pieces: Piece[], bytes: number): Iterable<Piece> {
    const bytesEach = bytes / pieces.length;
    let dropped = false;
    const drop = (): void => {
      dropped = true;
      pieces.length = 0;
    };
    try {
      while (pieces.length > 1) {
        this.hold(pieces, bytesEach * pieces.length, drop, STALLED_MS);
        yield pieces.shift()!;
      }
    } finally {
      this.release(pieces);
    }
    if (dropped)
      throw new Refusal(
        'limit_reached',
        'This stream stood still while others needed its memory. Start it again.',
      );
    if (pieces.length > 0) yield pieces.pop()!;
  }
}

export const scanMemory = new ScanMemory();
