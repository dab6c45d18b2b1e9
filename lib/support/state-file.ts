import { open, readFile, rename, rm } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import type { z } from 'zod';
import { flushDirectory } from './flush-directory';
import { isOutOfSpace, Refusal } from './refusal';
import { keepSpare, replaceThroughSpare } from './spare-file';
import { takeTurns } from './turns';
import { messageOf } from './words';

/** Replaces a file whole: after a crash it holds either the old content or the new. */
export async function replaceFile(path: string, content: string | Uint8Array): Promise<void> {
  const staging = `${path}.new`;
  const file = await open(staging, 'w', 0o600);
  try {
    await file.writeFile(content);
    await file.datasync();
  } catch (error) {
    // Half a file would keep the last of a full disk.
    await rm(staging, { force: true });
    throw error;
  } finally {
    await file.close();
  }
  await rename(staging, path);
  await flushDirectory(dirname(path));
}

export interface StateFormat<State> {
  /** It must take whatever an earlier version saved. */
  shape: z.ZodType<State>;
  /** What to do about a damaged file, where removing it is not harmless. */
  remedy?: string;
  maxMib?: number;
}

/** Half of the longest string that can be read back. */
const MOST_MIB = 256;

/** A small JSON document that outlives the process. Saves happen in the order in which they were asked for. */
export class StateFile<State> {
  private readonly inTurn = takeTurns();

  constructor(
    private readonly path: string,
    private readonly format: StateFormat<State>,
  ) {}

  async load(): Promise<State | undefined> {
    const { shape, remedy = 'Repair or remove it.' } = this.format;
    try {
      const state: unknown = JSON.parse(await readFile(this.path, 'utf8'));
      const issue = shape.safeParse(state).error?.issues[0];
      if (issue) throw new Error([issue.path.join('.'), issue.message].filter(Boolean).join(': '));
      // Not as parsed, which would drop an entry named `__proto__`.
      return state as State;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
      throw new Refusal('invalid_config', `Cannot read ${this.path} (${messageOf(error)}). ${remedy}`);
    }
  }

  /** Refuses what `load` would, which leaves the file as it was. */
  async save(state: State): Promise<void> {
    const content = this.encode(state);
    await this.inTurn(() => replaceFile(this.path, content));
  }

  /** Sets disk space aside for `saveDespiteFullDisk`. Call it after loading and after each save. */
  keepSpare(): Promise<void> {
    return this.inTurn(() => keepSpare(this.path));
  }

  /** For a state that has not grown, and that must not be lost. */
  async saveDespiteFullDisk(state: State): Promise<void> {
    const content = this.encode(state);
    await this.inTurn(() =>
      replaceFile(this.path, content).catch((error: unknown) => {
        if (!isOutOfSpace(error)) throw error;
        return replaceThroughSpare(this.path, content);
      }),
    );
  }

  private encode(state: State): Buffer {
    const { shape, maxMib = MOST_MIB } = this.format;
    shape.parse(state);
    const content = Buffer.from(JSON.stringify(state));
    if (content.length > maxMib * 1024 ** 2) {
      throw new Refusal(
        'limit_reached',
        `${basename(this.path)} may hold at most ${maxMib} MiB in all. Remove some of its entries first.`,
      );
    }
    return content;
  }
}
