import { Refusal } from '@/lib/support/refusal';
import { type Clock, oncePerTurn } from '../clock';
import type { Disk } from '../storage/disk';
import { FlushRace } from '../storage/flush-limit';
import { encodeLine, encodeState, type Entries, type StateCopy, statePath, tableIn } from './state-file';
import type { Store, Table } from './store';

/** A file is written afresh once its changes outweigh its opening entries by this much. */
const REWRITE_SLACK_BYTES = 4 * 1024 * 1024;

/** A running node, as a place for a copy. */
export interface Member {
  readonly id: number;
  readonly directory: string;
  /** Takes the node out, which makes it leave the store. */
  fail(error: unknown): void;
}

interface Seat {
  member: Member;
  /** Null until this run has written the whole file. */
  sizeBytes: number | null;
  rewriteAtBytes: number;
}

interface Waiter {
  resolve(): void;
  reject?(refusal: Refusal): void;
}

export interface StateStoreOptions {
  clock: Clock;
  disk: Disk;
  initial: Omit<StateCopy, 'damaged'>;
  /** Told, before anything relies on it, that exactly these nodes hold this generation. */
  onMembersChanged: (members: number[], generation: number) => void;
}

/** The state in memory is the truth. Each round brings every running node's copy up to it. */
export class StateStore implements Store {
  readonly clusterId: string;
  private generation: number;
  private readonly entries: Entries;
  private changes: Entries<string | null> = new Map();
  private readonly seats = new Map<number, Seat>();
  private membersChanged = false;
  private waiters: Waiter[] = [];
  private saving = false;
  private readonly schedule: () => void;

  constructor(private readonly options: StateStoreOptions) {
    ({ clusterId: this.clusterId, generation: this.generation, entries: this.entries } = options.initial);
    this.schedule = oncePerTurn(options.clock, () => void this.save());
  }

  table<T>(name: string): Table<T> {
    const values = tableIn(this.entries, name);
    const noteChange = (key: string, json: string | null): void => {
      tableIn(this.changes, name).set(key, json);
      this.schedule();
    };
    return {
      get: (key) => (values.has(key) ? (JSON.parse(values.get(key)!) as T) : undefined),
      set(key, value) {
        const json = JSON.stringify(value);
        if (json === values.get(key)) return;
        values.set(key, json);
        noteChange(key, json);
      },
      delete(key) {
        if (values.delete(key)) noteChange(key, null);
      },
      *entries() {
        for (const [key, json] of values) yield [key, JSON.parse(json) as T];
      },
    };
  }

  commit(): Promise<void> {
    return new Promise((resolve, reject) => this.wait({ resolve, reject }));
  }

  afterCommit(task: () => void): void {
    this.wait({ resolve: task });
  }

  join(member: Member): void {
    this.seats.set(member.id, { member, sizeBytes: null, rewriteAtBytes: 0 });
    this.membersChanged = true;
    this.schedule();
  }

  leave(member: Member): void {
    this.seats.delete(member.id);
    this.membersChanged = true;
    this.schedule();
  }

  hasCopyOn(member: Member): boolean {
    return Boolean(this.seats.get(member.id)?.sizeBytes);
  }

  /** A copy of the state as it is now. */
  export(): Entries {
    return structuredClone(this.entries);
  }

  private wait(waiter: Waiter): void {
    this.waiters.push(waiter);
    this.schedule();
  }

  private async save(): Promise<void> {
    if (this.saving) return;
    this.saving = true;
    while (this.seats.size > 0 && (this.waiters.length > 0 || this.changes.size > 0 || this.membersChanged)) {
      const waiters = this.waiters.splice(0);
      const saved = (this.changes.size === 0 && !this.membersChanged) || (await this.writeGeneration());
      if (saved) for (const waiter of waiters) waiter.resolve();
      else this.waiters = waiters.concat(this.waiters);
    }
    this.saving = false;
    if (this.seats.size === 0) this.refuseWaiters();
  }

  /** False when a node failed meanwhile, since the next generation must first leave it out. */
  private async writeGeneration(): Promise<boolean> {
    const generation = ++this.generation;
    const seats = [...this.seats.values()];
    const { clusterId, changes, membersChanged } = this;
    this.changes = new Map();
    this.membersChanged = false;

    const race = new FlushRace(this.options.clock);
    let whole: Buffer | undefined;
    let changed: Buffer | undefined;
    await Promise.all(
      seats.map(async (seat) => {
        try {
          // Fewer nodes must rely on their copies, so none is left with damage that nobody has noticed.
          if (membersChanged || seat.sizeBytes === null || seat.sizeBytes > seat.rewriteAtBytes) {
            await this.rewrite(seat, race, (whole ??= encodeState(clusterId, generation, this.entries)));
          } else {
            await this.append(seat, race, (changed ??= encodeLine({ clusterId, generation }, changes)));
          }
        } catch (error) {
          if (this.isSeated(seat)) seat.member.fail(error);
        }
      }),
    );
    race.end();
    if (!seats.every((seat) => this.isSeated(seat))) return false;
    const members = seats.map(({ member }) => member.id);
    if (membersChanged) this.options.onMembersChanged(members, generation);
    return true;
  }

  private async append(seat: Seat, race: FlushRace, line: Buffer): Promise<void> {
    const path = statePath(seat.member.directory);
    await race.enter(this.writeAndFlush(path, seat.sizeBytes!, line));
    seat.sizeBytes! += line.length;
  }

  private async rewrite(seat: Seat, race: FlushRace, state: Buffer): Promise<void> {
    const { disk } = this.options;
    const path = statePath(seat.member.directory);
    disk.remove(`${path}.new`);
    await race.enter(this.writeAndFlush(`${path}.new`, 0, state));
    disk.rename(`${path}.new`, path);
    seat.sizeBytes = state.length;
    seat.rewriteAtBytes = 2 * state.length + REWRITE_SLACK_BYTES;
  }

  private writeAndFlush(path: string, position: number, bytes: Buffer): Promise<void> {
    const { disk } = this.options;
    disk.write(path, position, [bytes]);
    return disk.flush(path);
  }

  private isSeated(seat: Seat): boolean {
    return this.seats.get(seat.member.id) === seat;
  }

  private refuseWaiters(): void {
    const refusal = new Refusal(
      'unavailable',
      'No node is running, so the change is not saved. See the Nodes page.',
    );
    for (const waiter of this.waiters) waiter.reject?.(refusal);
    this.waiters = this.waiters.filter((waiter) => !waiter.reject);
  }
}
