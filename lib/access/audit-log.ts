import { type FileHandle, mkdir, open, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { AuditEntry } from '@/lib/model/api/audit';
import { Refusal } from '@/lib/support/refusal';
import { takeTurns } from '@/lib/support/turns';
import type { WireAction } from '@/lib/model/wire-action';
import { messageOf } from '@/lib/support/words';
import { diskSpace, usableBytes } from '@/lib/support/disk-space';
import { flushDirectory } from '@/lib/support/flush-directory';
import { type AuditSearch, entryTest } from './audit-search';

export type NewAuditEntry = Pick<AuditEntry, 'user' | 'via' | 'action' | 'outcome'> &
  Partial<Omit<AuditEntry, 'id' | 'at'>>;

const FILE_BYTES = 2 * 1024 ** 2;
/** By size and not by count, since each run starts a file, and a loop of restarts must not wipe the trail. */
const KEPT_BYTES = 1024 ** 3;
/** How much of the disk's reserve the trail may take, so that it still records who freed the disk. */
const MAX_BYTES_IN_RESERVE = 256 * 1024;
const MAX_DETAIL_CHARACTERS = 64 * 1024;
/** An error may quote a whole request, and a few of those would push everything else out of the trail. */
const MAX_TEXT_CHARACTERS = 2000;

interface AuditFile {
  firstId: number;
  sizeBytes: number;
}

/** Who did what, as files of JSON lines that are each named by the id of their first entry. */
export class AuditLog {
  private unwritten: AuditEntry[] = [];
  private readonly inTurn = takeTurns();
  /** Of the newest file, while that takes entries. */
  private handle: FileHandle | undefined;
  private nextId = 1;
  private bytesInReserve = 0;

  private constructor(
    private readonly directory: string,
    /** Oldest first. */
    private readonly files: AuditFile[],
  ) {}

  static async open(directory: string): Promise<AuditLog> {
    await mkdir(directory, { recursive: true });
    const files: AuditFile[] = [];
    for (const name of await readdir(directory)) {
      if (/^\d+\.jsonl$/.test(name))
        files.push({ firstId: parseInt(name), sizeBytes: (await stat(join(directory, name))).size });
    }
    const log = new AuditLog(
      directory,
      files.sort((a, b) => a.firstId - b.firstId),
    );
    const newest = await log.search({}).next();
    log.nextId = Math.max(newest.value?.id ?? 0, files.at(-1)?.firstId ?? 0) + 1;
    return log;
  }

  /** Resolves once the entry is on disk. Entries that arrive during one flush share the next. */
  record({ before, after, error, target = {}, ...entry }: NewAuditEntry): Promise<void> {
    const blanks = { address: null, cluster: null, target: {}, reason: null, error: null };
    this.unwritten.push({
      id: this.nextId++,
      at: new Date().toISOString(),
      ...blanks,
      ...entry,
      target: Object.fromEntries(
        Object.entries<string | undefined>(target).flatMap(([key, name]) =>
          name === undefined ? [] : [[key, cut(name, MAX_TEXT_CHARACTERS)]],
        ),
      ),
      error: error ? cut(error, MAX_TEXT_CHARACTERS) : null,
      before: bounded(before),
      after: bounded(after),
    });
    return this.inTurn(() => this.flush());
  }

  recordWireAction(
    cluster: string,
    { protocol, address, token, action, refusal, effect, ...target }: WireAction,
  ): Promise<void> {
    const outcome = refusal === undefined ? 'done' : (effect ?? 'refused');
    return this.record({
      user: token === undefined ? 'anonymous' : `token:${token}`,
      via: protocol,
      address,
      action,
      cluster,
      target,
      outcome,
      error: refusal ?? null,
    });
  }

  /** Newest first, from just before the entry `beforeId`. */
  async *search(search: AuditSearch, beforeId = Infinity): AsyncGenerator<AuditEntry, undefined> {
    const files = await this.inTurn(() => this.files.filter(({ firstId }) => firstId < beforeId));
    const test = entryTest(search);
    for (const { firstId } of files.reverse()) {
      const lines = await this.linesOf(firstId);
      for (const line of lines.reverse()) {
        const entry = test.mayMatch(line) ? parseEntry(line) : undefined;
        if (entry && entry.id < beforeId && test.matches(entry)) yield entry;
      }
    }
  }

  close(): Promise<void> {
    return this.inTurn(() => this.closeFile());
  }

  private async flush(): Promise<void> {
    const entries = this.unwritten.splice(0);
    if (!entries[0]) return;
    const text = Buffer.from(entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
    try {
      this.takeRoom(text.length);
      // Each run starts a file, so nothing ever follows a line that a crash has torn.
      const handle = this.handle ?? (await this.startFile(entries[0].id));
      await handle.appendFile(text);
      await handle.datasync();
    } catch (error) {
      // A full disk fails every write, and a new file for each would pile up.
      await this.handle?.truncate(this.files.at(-1)!.sizeBytes).catch(() => this.closeFile());
      throw new Refusal(
        'unavailable',
        `The audit trail cannot be written (${messageOf(error)}), and lacks these entries: ${text.toString().trim()}`,
      );
    }
    if ((this.files.at(-1)!.sizeBytes += text.length) >= FILE_BYTES) await this.closeFile();
  }

  private takeRoom(bytes: number): void {
    if (bytes <= usableBytes(diskSpace(this.directory))) this.bytesInReserve = 0;
    else if (this.bytesInReserve + bytes <= MAX_BYTES_IN_RESERVE) this.bytesInReserve += bytes;
    else throw new Error('the disk is nearly full');
  }

  private async startFile(firstId: number): Promise<FileHandle> {
    this.handle = await open(this.pathOf(firstId), 'a', 0o600);
    this.files.push({ firstId, sizeBytes: 0 });
    await flushDirectory(this.directory);
    while (this.files.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0) > KEPT_BYTES)
      await rm(this.pathOf(this.files.shift()!.firstId), { force: true });
    return this.handle;
  }

  private async closeFile(): Promise<void> {
    const { handle } = this;
    this.handle = undefined;
    await handle?.close();
  }

  /** A file may have been archived by hand, or have made way for a newer one. */
  private async linesOf(firstId: number): Promise<string[]> {
    try {
      return (await readFile(this.pathOf(firstId), 'utf8')).split('\n');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
      throw error;
    }
  }

  private pathOf(firstId: number): string {
    return join(this.directory, `${firstId}.jsonl`);
  }
}

/** A line that a crash has torn is no entry. */
function parseEntry(line: string): AuditEntry | undefined {
  try {
    return JSON.parse(line) as AuditEntry;
  } catch {
    return undefined;
  }
}

function bounded(detail: unknown): unknown {
  const text = JSON.stringify(detail ?? null);
  return text.length > MAX_DETAIL_CHARACTERS ? cut(text, MAX_DETAIL_CHARACTERS) : (detail ?? null);
}

function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
