import type { FailureCause } from '@/lib/model/channel';
import type { Store, Table } from '../catalog/store';
import type { Entry } from './entry';
import type { OffsetRange } from './offset-ranges';
import type { Page } from './unfinished';

export interface Cursor {
  next: number;
  skips: OffsetRange[];
}

/** A message in flight is stored as waiting, with that attempt counted. */
export type EntryRecord = [
  offset: number,
  attempts: number,
  atMs: number,
  lastCause: FailureCause | null,
  orderKey: number | null,
  isDead: 0 | 1,
];

export interface SavedLane extends Cursor {
  entries: EntryRecord[];
}

/** By the lane's key: its channel's id and its partition. */
export type SavedLanes = ReadonlyMap<string, SavedLane>;

export function laneKey(channelId: string, partition: number): string {
  return `${channelId}/${partition}`;
}

/** Removes the rows of all other channels, which a crash in the middle of a deletion leaves behind. */
export function readSavedLanes(store: Store, channelIds: ReadonlySet<string>): SavedLanes {
  for (const table of [store.table('cursors'), store.table('unfinished')]) {
    for (const key of table.keys()) if (!channelIds.has(key.slice(0, key.indexOf('/')))) table.delete(key);
  }
  const lanes = new Map<string, SavedLane>();
  for (const [key, cursor] of store.table<Cursor>('cursors').entries())
    lanes.set(key, { ...cursor, entries: [] });
  for (const [key, page] of store.table<EntryRecord[]>('unfinished').entries()) {
    lanes.get(key.slice(0, key.lastIndexOf('/')))?.entries.push(...page);
  }
  for (const { entries } of lanes.values()) entries.sort((a, b) => a[0] - b[0]);
  return lanes;
}

/** Writes one lane's cursor and unfinished messages to the store. */
export class LaneStore {
  private readonly cursors: Table<Cursor>;
  private readonly pages: Table<EntryRecord[]>;

  constructor(
    store: Store,
    private readonly key: string,
  ) {
    this.cursors = store.table('cursors');
    this.pages = store.table('unfinished');
  }

  /** Without a cursor, the lane is erased. Times are stored as times of day, which `wallOffsetMs` leads to. */
  save(cursor: Cursor | null, changedPages: readonly Page[], wallOffsetMs: number): void {
    if (cursor) this.cursors.set(this.key, cursor);
    else this.cursors.delete(this.key);
    for (const page of changedPages) {
      const key = `${this.key}/${page.number}`;
      if (page.size > 0)
        this.pages.set(
          key,
          page.entries.map((entry) => toRecord(entry, wallOffsetMs)),
        );
      else this.pages.delete(key);
    }
  }
}

function toRecord(
  { offset, attempts, state, atMs, lastCause, orderKey }: Entry,
  wallOffsetMs: number,
): EntryRecord {
  return [
    offset,
    attempts,
    state === 'inFlight' || state === 'ready' || atMs === 0 ? 0 : atMs + wallOffsetMs,
    lastCause,
    orderKey,
    state === 'dead' ? 1 : 0,
  ];
}
