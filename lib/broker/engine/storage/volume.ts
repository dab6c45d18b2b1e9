import { basename, dirname, join } from 'node:path';
import { totalBytes } from '@/lib/support/bytes';
import { type Cancel, type Clock, oncePerTurn } from '../clock';
import type { TimeSlices } from '../time-slices';
import { type Disk, replaceWhole } from './disk';
import { withinFlushLimit } from './flush-limit';
import { Journal, type Write } from './journal';

/** A round goes through the journal when that costs less than a flush of each of its files. */
const MAX_JOURNALED_BYTES = { firstFile: 32 * 1024, eachOtherFile: 128 * 1024 };
/** Journaled appends go to their file once there are this many, so that a checkpoint has little left to write. */
const MAX_UNWRITTEN_BYTES_A_FILE = 64 * 1024;
/** With more, a stop leaves them to the journal, because it must be quick. */
const MAX_FILES_FLUSHED_AT_CLOSE = 200;
const CHECKPOINT_BYTES = 64 * 1024 * 1024;
const CHECKPOINT_AFTER_MS = 30_000;
/** While a flush is slow, appends beyond this go to their files rather than wait in memory. */
const MAX_WAITING_BYTES = 32 * 1024 * 1024;

/** Each holds a handle, and a thread of the pool that all nodes share. */
const MAX_FLUSHES_AT_ONCE = 8;
/** What a file takes beyond its bytes: a directory, an index, and the rest of its last block. */
const FILE_OVERHEAD_BYTES = 12 * 1024;

const DRAFT_PIECE_BYTES = 1024 * 1024;

interface Appends extends Write {
  bytes: number;
}

/**
 * A running node's files. Appends gather in memory, and all that arrive during one flush share
 * the next. After any error it reports no flush again: it is closed, and a new one opened.
 */
export class Volume {
  /** Grows with each round, which lets the controller tell a slow node. */
  roundsFlushed = 0;
  flushing = false;

  /** Appends that their files have yet to get, and those that no flush has taken on yet. */
  private readonly unwritten = new Map<string, Appends>();
  private round = new Map<string, Appends>();
  private roundBytes = 0;
  private roundTasks: (() => void)[] = [];
  private flushingTasks: (() => void)[] = [];
  private pathsBeingFlushed: string[] = [];

  private journal: Journal;
  /** Older journals, oldest first, whose files are being flushed. */
  private readonly retiring: Journal[];
  private cancelCheckpoint: Cancel | null = null;
  private slowdownMs = 0;
  private endSlowdown: (() => void) | null = null;
  private closed = false;
  private readonly schedule: () => void;

  /** `replayed` holds the journals that an earlier run left, once their writes have been repeated. */
  constructor(
    private readonly clock: Clock,
    private readonly disk: Disk,
    readonly directory: string,
    private readonly onFailure: (error: unknown) => void,
    replayed: Journal[] = [],
  ) {
    this.retiring = replayed;
    this.journal = new Journal(disk, directory, (this.retiring.at(-1)?.sequence ?? 0) + 1);
    if (this.retiring.length > 0) clock.soon(() => this.retire());
    this.schedule = oncePerTurn(clock, () => void this.flush().catch((error) => this.fail(error)));
  }

  /** What the files have yet to take from the disk. */
  get unwrittenBytes(): number {
    let total = 0;
    for (const { bytes } of this.unwritten.values()) total += bytes;
    return total;
  }

  /** The most that writing those bytes can take from the disk. */
  get owedBytes(): number {
    return this.unwrittenBytes + this.unwritten.size * FILE_OVERHEAD_BYTES;
  }

  append(path: string, position: number, chunk: Buffer): void {
    if (this.closed) return;
    addChunk(this.unwritten, path, position, chunk);
    addChunk(this.round, path, position, chunk);
    this.roundBytes += chunk.length;
    this.schedule();
  }

  /** Runs the task once everything appended so far is durable; never, if the volume fails first. */
  afterFlush(task: () => void): void {
    this.roundTasks.push(task);
    this.schedule();
  }

  slowDown(delayMs: number): void {
    this.slowdownMs = delayMs;
    this.endSlowdown?.();
  }

  /** Runs disk operations that need no flush. An error fails the volume and is thrown on. */
  use<T>(operation: (disk: Disk) => T): T {
    if (this.closed) throw new VolumeFailure();
    try {
      return operation(this.disk);
    } catch (error) {
      this.fail(error);
      throw new VolumeFailure();
    }
  }

  read(path: string, position: number, length: number): Buffer {
    return this.use((disk) => {
      this.write(path);
      return disk.read(path, position, length);
    });
  }

  /** Flushes one file at once, and frees it from the journals. */
  settle(path: string): void {
    this.use((disk) => {
      this.write(path);
      disk.flushNow(path);
      this.forget(path);
    });
  }

  truncate(path: string, size: number): void {
    this.settle(path);
    this.use((disk) => disk.truncate(path, size));
  }

  replace(path: string, bytes: Buffer): void {
    this.settle(path);
    this.use((disk) => replaceWhole(disk, path, bytes));
  }

  remove(path: string): void {
    this.use((disk) => {
      this.unwritten.delete(path);
      this.forget(path);
      disk.remove(path);
    });
  }

  /** For logs to which nothing is appended any more. Some may so far exist only in a journal. */
  async removeDirectories(parent: string, isDoomed: (name: string) => boolean): Promise<void> {
    await this.useAsync(async (disk) => {
      const known = [
        this.unwritten,
        this.round,
        ...[...this.retiring, this.journal].map(({ files }) => files),
      ];
      const paths = new Set(
        known.flatMap((files) => [...files.keys()].filter((path) => isDoomed(basename(dirname(path))))),
      );
      for (const path of paths) for (const files of known) files.delete(path);
      if (paths.size > 0) {
        this.journal.forget([...paths]);
        await withinFlushLimit(this.clock, disk.flush(this.journal.path));
      }
      await disk.removeInBackground(
        disk
          .list(parent)
          .filter(isDoomed)
          .map((name) => join(parent, name)),
      );
    });
  }

  /** Writes the new contents of a file beside it and flushes them, with pauses. `replaceWithDraft` follows. */
  async writeDraft(path: string, chunks: readonly Buffer[], slices: TimeSlices): Promise<void> {
    const draft = draftOf(path);
    this.use((disk) => disk.remove(draft));
    let position = 0;
    await slices.each(inPieces(chunks), (piece) => {
      this.use((disk) => disk.write(draft, position, piece));
      position += totalBytes(piece);
    });
    await this.useAsync((disk) => withinFlushLimit(this.clock, disk.flush(draft)));
  }

  replaceWithDraft(path: string): void {
    this.settle(path);
    this.use((disk) => disk.rename(draftOf(path), path));
  }

  discardDraft(path: string): void {
    this.use((disk) => disk.remove(draftOf(path)));
  }

  /** Writes journaled appends to their files, in steps, which leaves `close` little to do. */
  *writingBack(): Generator<void> {
    for (const path of [...this.unwritten.keys()])
      yield ignoringVolumeFailure(() => this.use(() => this.write(path)));
  }

  /** Flushes what is waiting, so that a deliberate stop loses nothing. */
  close(): void {
    const tasks = this.flushingTasks.concat(this.roundTasks);
    ignoringVolumeFailure(() => {
      this.use((disk) => {
        if (this.round.size > 0) this.writeRound(this.round).forEach((path) => disk.flushNow(path));
        for (const path of this.pathsBeingFlushed) if (disk.size(path) !== null) disk.flushNow(path);
        for (const path of this.unwritten.keys()) this.write(path);
        const journals = [...this.retiring, this.journal];
        const journaled = journals.flatMap(({ files }) => [...files.keys()]);
        if (journaled.length > MAX_FILES_FLUSHED_AT_CLOSE) return;
        for (const path of journaled) disk.flushNow(path);
        for (const { path } of journals) disk.remove(path);
      });
      for (const task of tasks) task();
    });
    this.abandon();
  }

  abandon(): void {
    this.closed = true;
    this.cancelCheckpoint?.();
    this.endSlowdown?.();
  }

  private async useAsync(operation: (disk: Disk) => Promise<void>): Promise<void> {
    await this.use(operation).catch((error: unknown) => this.fail(error));
    if (this.closed) throw new VolumeFailure();
  }

  private async flush(): Promise<void> {
    if (this.closed) return;
    if (this.flushing) return this.limitWaitingBytes();
    if (this.round.size === 0 && this.roundTasks.length === 0) return;
    this.flushing = true;
    this.flushingTasks = this.roundTasks.splice(0);
    this.pathsBeingFlushed = this.writeRound(this.round);
    this.round = new Map();
    this.roundBytes = 0;

    await this.flushFiles(this.pathsBeingFlushed);
    if (this.slowdownMs > 0 && !this.closed) await this.waitOutSlowdown();
    if (this.closed) return;
    this.flushing = false;
    this.roundsFlushed++;
    this.pathsBeingFlushed = [];
    for (const task of this.flushingTasks.splice(0)) task();
    this.planCheckpoint();
    if (this.round.size > 0 || this.roundTasks.length > 0) this.schedule();
  }

  private async flushFiles(paths: readonly string[]): Promise<void> {
    for (let at = 0; at < paths.length && !this.closed; at += MAX_FLUSHES_AT_ONCE) {
      // A flush would create a file that has been removed since the round began.
      const some = paths
        .slice(at, at + MAX_FLUSHES_AT_ONCE)
        .filter((path) => at === 0 || this.disk.size(path) !== null);
      await withinFlushLimit(this.clock, Promise.all(some.map((path) => this.disk.flush(path))));
    }
  }

  /** Writes a round to its files or to the journal, and gives what must then be flushed. */
  private writeRound(round: Map<string, Appends>): string[] {
    const { firstFile, eachOtherFile } = MAX_JOURNALED_BYTES;
    const journaledLimit = Math.min(firstFile + (round.size - 1) * eachOtherFile, MAX_WAITING_BYTES);
    if (round.size > 0 && this.roundBytes <= journaledLimit) {
      this.journal.record(round);
      for (const path of round.keys()) {
        if ((this.unwritten.get(path)?.bytes ?? 0) >= MAX_UNWRITTEN_BYTES_A_FILE) this.write(path);
      }
      return [this.journal.path];
    }
    for (const path of round.keys()) this.write(path);
    return [...round.keys()];
  }

  private limitWaitingBytes(): void {
    if (this.roundBytes <= MAX_WAITING_BYTES) return;
    for (const [path, write] of this.round) {
      this.write(path);
      write.chunks = [];
    }
  }

  private waitOutSlowdown(): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.clock.after(this.slowdownMs, resolve);
      this.endSlowdown = () => {
        cancel();
        resolve();
      };
    });
  }

  private planCheckpoint(): void {
    if (this.journal.sizeBytes === 0 || this.retiring.length > 0) return;
    if (this.journal.sizeBytes >= CHECKPOINT_BYTES) this.checkpoint();
    else this.cancelCheckpoint ??= this.clock.after(CHECKPOINT_AFTER_MS, () => this.checkpoint());
  }

  /** A new journal serves clients while the files of the old one are flushed. */
  private checkpoint(): void {
    this.cancelCheckpoint?.();
    this.cancelCheckpoint = null;
    this.retiring.push(this.journal);
    this.journal = new Journal(this.disk, this.directory, this.journal.sequence + 1);
    this.retire();
  }

  private retire(): void {
    this.flushRetiring().catch((error) => this.fail(error));
  }

  private async flushRetiring(): Promise<void> {
    for (let journal; !this.closed && (journal = this.retiring[0]); this.retiring.shift()) {
      for (const path of journal.files.keys()) {
        this.write(path);
        await withinFlushLimit(this.clock, this.disk.flush(path));
        if (this.closed) return;
      }
      this.disk.remove(journal.path);
    }
    if (!this.closed) this.planCheckpoint();
  }

  private write(path: string): void {
    const write = this.unwritten.get(path);
    this.unwritten.delete(path);
    if (write) this.disk.write(path, write.position, write.chunks);
  }

  private forget(path: string): void {
    this.round.delete(path);
    if (!this.unjournal(path)) return;
    this.journal.forget([path]);
    this.disk.flushNow(this.journal.path);
  }

  /** Gives whether any journal held the file. */
  private unjournal(path: string): boolean {
    return [...this.retiring, this.journal].filter(({ files }) => files.delete(path)).length > 0;
  }

  /** Reported on the next turn, so that no caller finds the node gone in the middle of its work. */
  private fail(error: unknown): void {
    if (this.closed) return;
    this.abandon();
    this.clock.soon(() => this.onFailure(error));
  }
}

/** The volume has failed and its node is on its way out. Whoever catches this need not report it. */
export class VolumeFailure extends Error {}

export function ignoringVolumeFailure<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof VolumeFailure)) throw error;
  }
}

function draftOf(path: string): string {
  return `${path}.draft`;
}

function* inPieces(chunks: readonly Buffer[]): Generator<Buffer[]> {
  let piece: Buffer[] = [];
  let bytes = 0;
  for (const chunk of chunks) {
    piece.push(chunk);
    if ((bytes += chunk.length) < DRAFT_PIECE_BYTES) continue;
    yield piece;
    piece = [];
    bytes = 0;
  }
  if (piece.length > 0) yield piece;
}

function addChunk(files: Map<string, Appends>, path: string, position: number, chunk: Buffer): void {
  const appends = files.get(path) ?? files.set(path, { position, chunks: [], bytes: 0 }).get(path)!;
  appends.chunks.push(chunk);
  appends.bytes += chunk.length;
}
