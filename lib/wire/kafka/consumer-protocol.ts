/**
 * What consumers put in the bytes that a group passes between its members. The coordinator does not
 * depend on them, so bytes that make no sense give null rather than an error.
 */
import { Writer } from './codec/writer';

export const CONSUMER_PROTOCOL_TYPE = 'consumer';

/** Version 0, no topics, no user data. */
export const EMPTY_ASSIGNMENT = Buffer.alloc(10);

export function readSubscription(bytes: Buffer): string[] | null {
  return read(bytes, (cursor) => cursor.array(() => cursor.string()));
}

export function readAssignment(bytes: Buffer): { topic: string; partitions: number[] }[] | null {
  if (bytes.length === 0) return [];
  return read(bytes, (cursor) =>
    cursor.array(() => ({ topic: cursor.string(), partitions: cursor.array(() => cursor.int32()) })),
  );
}

export function writeSubscription(topics: string[]): Buffer {
  return write(topics, (writer, topic) => writer.string(topic));
}

export function writeAssignment(assigned: { topic: string; partitions: number[] }[]): Buffer {
  return write(assigned, (writer, { topic, partitions }) => {
    writer.string(topic);
    for (const number of [partitions.length, ...partitions]) writer.int32(number);
  });
}

/** A record of `__consumer_offsets`. A commit that was removed has no value. */
export function writeCommitRecord(
  { groupId, topic, partition }: { groupId: string; topic: string; partition: number },
  commit: { offset: number; leaderEpoch: number; metadata: string } | null,
  timestampMs: number,
): { key: Buffer; value: Buffer | null } {
  const key = versioned(1, (writer) => {
    writer.string(groupId);
    writer.string(topic);
    writer.int32(partition);
  });
  if (!commit) return { key, value: null };
  const value = versioned(3, (writer) => {
    writer.int64(commit.offset);
    writer.int32(commit.leaderEpoch);
    writer.string(commit.metadata);
    writer.int64(timestampMs);
  });
  return { key, value };
}

/** Version 0: a list, and no user data. */
function write<Item>(items: Item[], writeItem: (writer: Writer, item: Item) => void): Buffer {
  return versioned(0, (writer) => {
    writer.int32(items.length);
    for (const item of items) writeItem(writer, item);
    writer.int32(0);
  });
}

function versioned(version: number, writeBody: (writer: Writer) => void): Buffer {
  const writer = new Writer();
  writer.int16(version);
  writeBody(writer);
  // Without the length that the writer puts first.
  return Buffer.concat(writer.finish()).subarray(4);
}

function read<T>(bytes: Buffer, body: (cursor: Cursor) => T): T | null {
  try {
    return body(new Cursor(bytes));
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}

class Cursor {
  /** Past the version: later ones only add fields at the end. */
  private at = 2;

  constructor(private readonly bytes: Buffer) {}

  int32(): number {
    return this.bytes.readInt32BE(this.advance(4));
  }

  string(): string {
    const length = this.bytes.readInt16BE(this.advance(2));
    return this.bytes.toString('utf8', this.advance(length), this.at);
  }

  array<T>(element: () => T): T[] {
    const count = this.int32();
    this.expect(count);
    return Array.from({ length: count }, element);
  }

  private advance(length: number): number {
    this.expect(length);
    this.at += length;
    return this.at - length;
  }

  private expect(length: number): void {
    if (length < 0 || this.at + length > this.bytes.length) throw new RangeError('A length is out of range.');
  }
}
