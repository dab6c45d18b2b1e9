import type { ByteBudget, Lease } from '../../byte-budget';
import { errorFrame, OK } from './frames';
import type { ProtocolError } from './protocol-error';
import type { Transport } from './transport';

const MAX_WAITING_REPLIES = 4096;
const MAX_UNFLUSHED_BYTES = 8 * 1024 * 1024;
/** What each client may have in flight while all together are over their budget. */
const SHORT_UNFLUSHED_BYTES = 64 * 1024;
const MAX_UNREAD_BYTES = 256 * 1024;

interface Reply {
  /** Null until the publishes that it answers are durable. */
  frame: Buffer | null;
  count: number;
  isFatal: boolean;
  awaited: Promise<unknown> | null;
  publishedBytes: number;
}

/** Replies carry no request id, so each waits for those before it. A run of `OK`s leaves in one write. */
export class Replies {
  private readonly waiting: Reply[] = [];
  private unflushedBytes = 0;
  private unreadBytes = 0;
  private readonly lease: Lease;

  /** `onProgress` is called when publishes have been answered. */
  constructor(
    private readonly transport: Transport,
    private readonly budget: ByteBudget,
    private readonly onProgress: () => void,
  ) {
    this.lease = budget.lease(null);
  }

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  /** The client is too far ahead of the disk, or asks without reading the answers. */
  get isFull(): boolean {
    return (
      this.waiting.length > MAX_WAITING_REPLIES ||
      this.unflushedBytes > (this.budget.freeBytes > 0 ? MAX_UNFLUSHED_BYTES : SHORT_UNFLUSHED_BYTES) ||
      this.unreadBytes > MAX_UNREAD_BYTES
    );
  }

  send(frame: Buffer, isFatal = false): void {
    this.waiting.push({ frame, count: 1, isFatal, awaited: null, publishedBytes: 0 });
  }

  acknowledge(
    awaited: Promise<unknown>,
    publishedBytes: number,
    explain: (cause: unknown) => ProtocolError,
  ): void {
    this.unflushedBytes += publishedBytes;
    const last = this.waiting.at(-1);
    if (last?.awaited === awaited) {
      last.count++;
      last.publishedBytes += publishedBytes;
      return;
    }
    const reply: Reply = { frame: null, count: 1, isFatal: false, awaited, publishedBytes };
    this.waiting.push(reply);
    awaited.then(
      () => {
        reply.frame = OK;
        this.onProgress();
      },
      (cause: unknown) => {
        Object.assign(reply, { frame: errorFrame(explain(cause).message), count: 1, isFatal: true });
        this.onProgress();
      },
    );
  }

  /** Writes every reply whose turn has come. */
  flush(): void {
    if (!this.waiting[0]?.frame) return this.lease.resize(this.unflushedBytes);
    const frames: Buffer[] = [];
    let isFatal = false;
    let taken = 0;
    for (const reply of this.waiting) {
      const { frame, count } = reply;
      if (!frame || isFatal) break;
      frames.push(count === 1 ? frame : Buffer.alloc(frame.length * count, frame));
      this.unflushedBytes -= reply.publishedBytes;
      isFatal = reply.isFatal;
      taken++;
    }
    this.waiting.splice(0, taken);
    this.lease.resize(this.unflushedBytes);
    const bytes = taken === 1 ? frames[0]! : Buffer.concat(frames);
    this.transport.write(bytes);
    if (this.transport.congested) this.unreadBytes += bytes.length;
    if (isFatal) this.transport.end();
  }

  drained(): void {
    this.unreadBytes = 0;
  }
}
