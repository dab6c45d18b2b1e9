/** JSON values by key. A value is copied when it is set, so later changes need another `set`. */
export interface Table<T> {
  get(key: string): T | undefined;
  set(key: string, value: T): void;
  delete(key: string): void;
  entries(): Iterable<[string, T]>;
}

/**
 * Everything that the broker remembers besides messages. Changes are saved soon after they are
 * made, and those of one turn survive a crash together or not at all.
 */
export interface Store {
  table<T>(name: string): Table<T>;
  /** Resolves once all changes so far are flushed on every running node; refuses when none runs. */
  commit(): Promise<void>;
  /** Like `commit`, but waits for as long as it takes a node to come back. */
  afterCommit(task: () => void): void;
}

/** For topics that live in memory only. */
export const forgetfulStore: Store = {
  table: () => ({ get: () => undefined, set() {}, delete() {}, entries: () => [] }),
  commit: () => Promise.resolve(),
  afterCommit: (task) => queueMicrotask(task),
};
