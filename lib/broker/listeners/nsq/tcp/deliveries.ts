import type { Receiver } from '@/lib/broker/engine/channels/subscription';
import type { RecordCursor } from '@/lib/wire/records/record-cursor';
import { MESSAGE_HEADER_BYTES, writeMessageHeader } from './frames';
import type { Transport } from './transport';

const MAX_WRITE_BYTES = 256 * 1024;

class Room {
  readonly bytes: Buffer;
  readonly view: DataView;

  constructor(readonly size: number) {
    this.bytes = Buffer.allocUnsafe(size);
    this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, size);
  }
}

const NO_ROOM = new Room(0);
/** A socket mostly takes a write at once. The buffer then serves the next client, and spares the collector. */
let spare = NO_ROOM;

/** Gathers the messages of a turn into one write. Between turns it holds no buffer. */
export class Deliveries implements Receiver {
  congested = false;
  private room = NO_ROOM;
  private length = 0;
  /** The next write is expected to be as large as the last. */
  private expectedBytes = 0;

  constructor(private readonly transport: Transport) {}

  deliver(record: RecordCursor, partition: number, attempts: number): void {
    const { bytes, valueStart, valueLength } = record;
    const size = MESSAGE_HEADER_BYTES + valueLength;
    if (this.length + size > this.room.size) this.makeRoom(size);
    writeMessageHeader(this.room.view, this.length, record, partition, attempts);
    bytes.copy(this.room.bytes, this.length + MESSAGE_HEADER_BYTES, valueStart, valueStart + valueLength);
    this.length += size;
  }

  flush(): void {
    if (this.length === 0) return;
    const { transport, room } = this;
    transport.write(room.bytes.subarray(0, this.length));
    if (transport.isIdle && room.size > spare.size && room.size <= MAX_WRITE_BYTES) spare = room;
    this.congested = transport.congested;
    this.expectedBytes = this.length;
    this.room = NO_ROOM;
    this.length = 0;
  }

  channelDeleted(): void {
    this.transport.end();
  }

  private makeRoom(size: number): void {
    if (this.length + size > MAX_WRITE_BYTES) this.flush();
    const needed = this.length + size;
    const outgrown = this.room;
    if (spare.size >= needed && this.transport.isIdle) [this.room, spare] = [spare, NO_ROOM];
    else
      this.room = new Room(
        Math.max(needed, Math.min(Math.max(this.expectedBytes, this.length * 4), MAX_WRITE_BYTES)),
      );
    outgrown.bytes.copy(this.room.bytes, 0, 0, this.length);
  }
}
