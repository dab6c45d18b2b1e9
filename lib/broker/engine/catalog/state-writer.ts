import { totalBytes } from '@/lib/support/bytes';
import type { Disk } from '../storage/disk';
import type { FlushRace } from '../storage/flush-limit';
import type { TimeSlices } from '../time-slices';
import { statePath } from './state-file';

/** A file is written afresh once its changes outweigh its opening entries by this much. */
const REWRITE_SLACK_BYTES = 4 * 1024 * 1024;

/** A running node, as a place for a copy of the state. */
export interface StoreMember {
  readonly id: number;
  readonly directory: string;
  readonly disk: Disk;
  /** Takes the node out, which makes it leave the store. */
  fail(error: unknown): void;
}

/** Writes one node's copy of the state, for as long as that node runs. */
export class StateWriter {
  /** 0 until this run has written the whole file. */
  sizeBytes = 0;
  /** The latest generation that has reached the file, flushed or not. A restart might find it there. */
  writtenGeneration = 0;
  private rewriteAtBytes = 0;
  private readonly path: string;

  constructor(
    readonly member: StoreMember,
    private readonly slices: TimeSlices,
  ) {
    this.path = statePath(member.directory);
  }

  get needsRewrite(): boolean {
    return this.sizeBytes >= this.rewriteAtBytes;
  }

  async append(generation: number, pieces: Buffer[], race: FlushRace): Promise<void> {
    const { disk } = this.member;
    let position = this.sizeBytes;
    for (const piece of pieces) {
      if (position > this.sizeBytes) await this.slices.pause();
      disk.write(this.path, position, [piece]);
      position += piece.length;
    }
    this.writtenGeneration = generation;
    await race.enter(disk.flush(this.path));
    this.sizeBytes = position;
  }

  async rewrite(generation: number, lines: Buffer[], race: FlushRace): Promise<void> {
    const { disk } = this.member;
    const draft = `${this.path}.new`;
    disk.remove(draft);
    let position = 0;
    await this.slices.each(lines, (line) => {
      disk.write(draft, position, [line]);
      position += line.length;
    });
    await race.enter(disk.flush(draft));
    this.writtenGeneration = generation;
    disk.rename(draft, this.path);
    this.sizeBytes = totalBytes(lines);
    this.rewriteAtBytes = 2 * this.sizeBytes + REWRITE_SLACK_BYTES;
  }
}
