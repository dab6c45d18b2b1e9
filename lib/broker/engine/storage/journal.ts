import { join } from 'node:path';
import { crc32c } from '@node-rs/crc32';
import { totalBytes } from '@/lib/support/bytes';
import { type Disk, readWhole } from './disk';

export interface Write {
  position: number;
  chunks: Buffer[];
}

/** A record is its CRC-32C, its size, a position, the length of a path, the path and the bytes. */
const field = { size: 4, position: 8, pathLength: 16, path: 18 } as const;
/** As a position: earlier records of this file, in any journal, no longer count. */
const FORGET = -1;
const FILE_NAME = /^journal-(\d+)\.log$/;
/** A flush that need not also save a file's new size takes half as long, so small records find zeros to overwrite. */
const ZEROS = Buffer.alloc(64 * 1024);
const FIRST_ZEROS_BYTES = 4096;

/** Makes writes to any number of files durable with one flush, until the files themselves are flushed. */
export class Journal {
  readonly path: string;
  /** The files that still depend on it, with their names in it. */
  readonly files = new Map<string, string>();
  sizeBytes = 0;
  private zeroedTo = 0;

  constructor(
    private readonly disk: Disk,
    private readonly directory: string,
    readonly sequence: number,
  ) {
    this.path = join(directory, `journal-${sequence}.log`);
  }

  record(writes: Iterable<[string, Write]>): void {
    const chunks: Buffer[] = [];
    for (const [path, write] of writes) {
      chunks.push(this.header(path, write));
      for (const chunk of write.chunks) chunks.push(chunk);
    }
    const position = this.sizeBytes;
    const bytes = totalBytes(chunks);
    this.sizeBytes += bytes;
    if (this.sizeBytes > this.zeroedTo && bytes < ZEROS.length / 2) {
      chunks.push(ZEROS.subarray(0, Math.max(FIRST_ZEROS_BYTES, this.sizeBytes)));
      this.zeroedTo = position + totalBytes(chunks);
    }
    this.disk.write(this.path, position, chunks);
  }

  /** Do this, and flush, before cutting or removing files, or a replay would bring their bytes back. */
  forget(paths: readonly string[]): void {
    this.record(paths.map((path) => [path, { position: FORGET, chunks: [] }]));
    for (const path of paths) this.files.delete(path);
  }

  private header(path: string, { position, chunks }: Write): Buffer {
    const name = this.files.get(path) ?? path.slice(this.directory.length + 1);
    this.files.set(path, name);
    const header = Buffer.allocUnsafe(field.path + name.length);
    header.writeUInt32BE(header.length + totalBytes(chunks), field.size);
    header.writeDoubleBE(position, field.position);
    header.writeUInt16BE(name.length, field.pathLength);
    header.write(name, field.path);
    header.writeUInt32BE(
      chunks.reduce((crc, chunk) => crc32c(chunk, crc), crc32c(header.subarray(field.size))),
    );
    return header;
  }
}

/** A directory's journals, oldest first. */
export function findJournals(disk: Disk, directory: string): Journal[] {
  const sequences = disk.list(directory).flatMap((name) => FILE_NAME.exec(name)?.slice(1).map(Number) ?? []);
  return sequences.sort((a, b) => a - b).map((sequence) => new Journal(disk, directory, sequence));
}

/** Repeats the writes in the journals, in steps between which it may pause. Their files are yet to be flushed. */
export function* replaying(disk: Disk, directory: string, journals: Journal[]): Generator<void> {
  const writes = new Map<string, Write[]>();
  for (const { path } of journals) {
    for (const { name, position, data } of readRecords(readWhole(disk, path))) {
      if (position === FORGET) writes.delete(name);
      else (writes.get(name) ?? writes.set(name, []).get(name)!).push({ position, chunks: [data] });
      yield;
    }
  }
  for (const [name, ofFile] of writes) {
    const path = join(directory, name);
    for (const { position, chunks } of joinAdjacent(ofFile)) disk.write(path, position, chunks);
    journals[0]!.files.set(path, name);
    yield;
  }
}

/**
 * Damage leaves a hole in one log, which is repaired like any other, and what follows still counts.
 * It is found by the record's own size alone: a search could take a client's bytes for a record.
 */
function* readRecords(bytes: Buffer): Generator<{ name: string; position: number; data: Buffer }> {
  for (let at = 0, size; at + field.path <= bytes.length; at += size) {
    size = bytes.readUInt32BE(at + field.size);
    if (size < field.path) return;
    const record = bytes.subarray(at, at + size);
    if (record.readUInt32BE() !== crc32c(record.subarray(field.size))) continue;
    const dataStart = field.path + record.readUInt16BE(field.pathLength);
    const name = record.toString('latin1', field.path, dataStart);
    yield { name, position: record.readDoubleBE(field.position), data: record.subarray(dataStart) };
  }
}

function joinAdjacent(writes: Write[]): Write[] {
  const joined: Write[] = [];
  let end = -1;
  for (const write of writes) {
    if (write.position === end) joined.at(-1)!.chunks.push(...write.chunks);
    else joined.push(write);
    end = write.position + write.chunks.at(-1)!.length;
  }
  return joined;
}
