/** JSON values by key. A value is copied when it is set, so later changes need another `set`. */
export interface Table<T> {
  get(key: string): T | undefined;
  set(key: string, value: T): void;
  delete(key: string): void;
  keys(): Iterable<string>;
  entries(): Iterable<[string, T]>;
}

/** A null value deletes. */
export type Row = [table: string, key: string, value: unknown];

/**
 * Everything that the broker remembers besides messages. Changes are saved soon after they are
 * made, and those of one turn survive a crash together or not at all.
 */
export interface Store {
  table<T>(name: string): Table<T>;
  /**
   * Sets the rows once they are flushed on every running node, and not before. If it refuses, they
   * are not set. `outcome_unknown` means that a crash could still bring them back from a failed disk.
   */
  writeAhead(rows: Row[]): Promise<void>;
  /** Resolves once all changes so far are flushed on every running node; refuses when none runs. */
  commit(): Promise<void>;
  /** Like `commit`, but waits for as long as it takes a node to come back. */
  afterCommit(task: () => void): void;
}

/** For topics that live in memory only. */
export const forgetfulStore: Store = {
  table: () => ({ get: () => undefined, set() {}, delete() {}, keys: () => [], entries: () => [] }),
  writeAhead: () => Promise.resolve(),
  commit: () => Promise.resolve(),
  afterCommit: (task) => queueMicrotask(task),
};
