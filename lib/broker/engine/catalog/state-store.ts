import { Refusal } from '@/lib/support/refusal';
import { type Clock, oncePerTurn } from '../clock';
import { FlushRace } from '../storage/flush-limit';
import type { TimeSlices } from '../time-slices';
import { outcomeUnknown } from './change-log';
import {
  applyChanges,
  encodeOpeningLines,
  encodingLine,
  type Entries,
  type StateCopy,
  tableIn,
} from './state-file';
import { StateWriter, type StoreMember } from './state-writer';
import type { Row, Store, Table } from './store';

interface Waiter {
  /** To be set only once they are durable. */
  rows?: Row[];
  /** A failed attempt has left its rows in some node's file. */
  mayBeOnDisk?: boolean;
  resolve(): void;
  reject?(refusal: Refusal): void;
}

export interface StateStoreOptions {
  clock: Clock;
  slices: TimeSlices;
  initial: Omit<StateCopy, 'damaged'>;
  /** Told, before anything relies on it, that exactly these nodes hold this generation. */
  onMembersChanged: (members: number[], generation: number) => void;
}

/** Keeps the state in memory, and brings every running node's copy up to it, one generation at a time. */
export class StateStore implements Store {
  readonly clusterId: string;
  private generation: number;
  private readonly entries: Entries;
  private readonly tables = new Map<string, Table<unknown>>();
  private changes: Entries<string | null> = new Map();
  private readonly writers = new Map<number, StateWriter>();
  private membersChanged = false;
  private waiters: Waiter[] = [];
  private saving = false;
  private readonly schedule: () => void;

  constructor(private readonly options: StateStoreOptions) {
    ({ clusterId: this.clusterId, generation: this.generation, entries: this.entries } = options.initial);
    this.schedule = oncePerTurn(options.clock, () => void this.save());
  }

  table<T>(name: string): Table<T> {
    if (!this.tables.has(name)) this.tables.set(name, this.openTable(name));
    return this.tables.get(name) as Table<T>;
  }

  writeAhead(rows: Row[]): Promise<void> {
    return new Promise((resolve, reject) => this.wait({ rows, resolve, reject }));
  }

  commit(): Promise<void> {
    return new Promise((resolve, reject) => this.wait({ resolve, reject }));
  }

  afterCommit(task: () => void): void {
    this.wait({ resolve: task });
  }

  join(member: StoreMember): void {
    this.writers.set(member.id, new StateWriter(member, this.options.slices));
    this.membersChanged = true;
    this.schedule();
  }

  leave(member: StoreMember): void {
    this.writers.delete(member.id);
    this.membersChanged = true;
    this.schedule();
  }

  /** 0 until the node has been given a copy in this run. */
  sizeOfCopyOn(member: StoreMember): number {
    return this.writers.get(member.id)?.sizeBytes ?? 0;
  }

  /** A copy of the state as it is now. */
  export(): Entries {
    return new Map([...this.entries].map(([name, table]) => [name, new Map(table)]));
  }

  private openTable(name: string): Table<unknown> {
    const values = tableIn(this.entries, name);
    const noteChange = (key: string, json: string | null): void => {
      tableIn(this.changes, name).set(key, json);
      this.schedule();
    };
    return {
      get: (key): unknown => (values.has(key) ? JSON.parse(values.get(key)!) : undefined),
      set(key, value) {
        const json = JSON.stringify(value);
        if (json === values.get(key)) return;
        values.set(key, json);
        noteChange(key, json);
      },
      delete(key) {
        if (values.delete(key)) noteChange(key, null);
      },
      keys: () => values.keys(),
      *entries() {
        for (const [key, json] of values) yield [key, JSON.parse(json)];
      },
    };
  }

  private wait(waiter: Waiter): void {
    this.waiters.push(waiter);
    this.schedule();
  }

  private async save(): Promise<void> {
    if (this.saving) return;
    this.saving = true;
    while (
      this.writers.size > 0 &&
      (this.waiters.length > 0 || this.changes.size > 0 || this.membersChanged)
    ) {
      const waiters = this.waiters.splice(0);
      const ahead = rowsOf(waiters);
      const isSaved = ahead.size + this.changes.size === 0 && !this.membersChanged;
      if (isSaved || (await this.writeGeneration(ahead, waiters))) {
        this.adopt(ahead);
        for (const waiter of waiters) waiter.resolve();
      } else {
        this.waiters = waiters.concat(this.waiters);
      }
    }
    this.saving = false;
    if (this.writers.size === 0) this.refuseWaiters();
  }

  /** Rows that were written ahead take effect now, and so override what was set while they were flushed. */
  private adopt(ahead: Entries<string | null>): void {
    applyChanges(this.entries, ahead);
    for (const [name, table] of ahead) for (const key of table.keys()) this.changes.get(name)?.delete(key);
  }

  /** False when a node failed meanwhile, since the next generation must first leave it out. */
  private async writeGeneration(ahead: Entries<string | null>, waiters: Waiter[]): Promise<boolean> {
    const generation = ++this.generation;
    const writers = [...this.writers.values()];
    const { changes, membersChanged } = this;
    this.changes = new Map();
    this.membersChanged = false;
    for (const [name, table] of ahead) for (const [key, json] of table) tableIn(changes, name).set(key, json);

    // When the members change, every copy is written afresh, so that none keeps damage that nobody has noticed.
    const rewrites = membersChanged || writers.some(({ needsRewrite }) => needsRewrite);
    const pieces = rewrites
      ? await this.encodeWhole(generation, ahead)
      : await this.encodeChanges(generation, changes);
    const race = new FlushRace(this.options.clock);
    const isMember = (writer: StateWriter): boolean => this.writers.get(writer.member.id) === writer;
    await Promise.all(
      writers
        .filter(isMember)
        .map((writer) =>
          (rewrites
            ? writer.rewrite(generation, pieces, race)
            : writer.append(generation, pieces, race)
          ).catch((error: unknown) => isMember(writer) && writer.member.fail(error)),
        ),
    );
    race.end();

    if (!writers.every(isMember)) {
      const wasWritten = writers.some(({ writtenGeneration }) => writtenGeneration === generation);
      for (const waiter of waiters) waiter.mayBeOnDisk ||= wasWritten;
      return false;
    }
    const members = writers.map(({ member }) => member.id);
    if (membersChanged) this.options.onMembersChanged(members, generation);
    return true;
  }

  private async encodeChanges(generation: number, changes: Entries<string | null>): Promise<Buffer[]> {
    const pieces: Buffer[] = [];
    await this.options.slices.each(encodingLine({ clusterId: this.clusterId, generation }, changes, pieces));
    return pieces;
  }

  private async encodeWhole(generation: number, ahead: Entries<string | null>): Promise<Buffer[]> {
    const entries = this.export();
    applyChanges(entries, ahead);
    const lines: Buffer[] = [];
    await this.options.slices.each(encodeOpeningLines(this.clusterId, generation, entries), (line) =>
      lines.push(line),
    );
    return lines;
  }

  private refuseWaiters(): void {
    const nothingDone = new Refusal(
      'unavailable',
      'No node is running, so nothing was changed. See the Nodes page.',
    );
    for (const waiter of this.waiters)
      waiter.reject?.(waiter.rows && waiter.mayBeOnDisk ? outcomeUnknown() : nothingDone);
    this.waiters = this.waiters.filter((waiter) => !waiter.reject);
  }
}

function rowsOf(waiters: Waiter[]): Entries<string | null> {
  const entries: Entries<string | null> = new Map();
  for (const { rows = [] } of waiters) {
    for (const [name, key, value] of rows)
      tableIn(entries, name).set(key, value === null ? null : JSON.stringify(value));
  }
  return entries;
}
