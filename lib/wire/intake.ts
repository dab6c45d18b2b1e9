import { freeNow } from '@/lib/support/free-now';

const NOTHING: Buffer = Buffer.alloc(0);
/** From this size on, an outgrown buffer is not left to the collector. */
const LARGE_BYTES = 4 * 1024 * 1024;

/**
 * Joins a socket's reads until a whole command has arrived. Memory follows the bytes received, not the
 * length a client claims, and bytes once handed out are never overwritten, so views of them stay valid.
 */
export class Intake {
  private buffer = NOTHING;
  private length = 0;
  private needed = 0;
  /** Whether the buffer is one that it made, and of which it has handed out nothing. */
  private isPrivate = false;

  /** The size that the incomplete command was last said to have, or 0. */
  get neededBytes(): number {
    return this.needed;
  }

  add(chunk: Buffer): void {
    const total = this.length + chunk.length;
    if (this.length === 0) {
      this.buffer = chunk;
    } else {
      if (total > this.buffer.length) this.grow(total, chunk.length);
      chunk.copy(this.buffer, this.length);
    }
    this.length = total;
  }

  /** All unconsumed bytes, once there are as many as were last said to be needed. */
  peek(): Buffer | null {
    if (this.length === 0 || this.length < this.needed) return null;
    this.isPrivate = false;
    return this.length === this.buffer.length ? this.buffer : this.buffer.subarray(0, this.length);
  }

  /** Drops `count` bytes. What remains is of no use until it has grown to `needed`. */
  consume(count: number, needed: number): void {
    this.length -= count;
    this.buffer = this.length === 0 ? NOTHING : this.buffer.subarray(count);
    this.needed = this.length === 0 ? 0 : needed;
  }

  /** For a connection that has ended. What it left half sent may be a hundred megabytes. */
  discard(): void {
    if (this.isPrivate) freeNow([this.buffer]);
    this.isPrivate = false;
    this.consume(this.length, 0);
  }

  private grow(total: number, chunkBytes: number): void {
    const forTheRest = total < this.needed ? Math.min(this.needed + chunkBytes, total * 16) : 0;
    const grown = Buffer.allocUnsafe(Math.max(total + this.length, forTheRest));
    this.buffer.copy(grown, 0, 0, this.length);
    if (this.isPrivate && total > LARGE_BYTES) freeNow([this.buffer]);
    this.buffer = grown;
    this.isPrivate = true;
  }
}
