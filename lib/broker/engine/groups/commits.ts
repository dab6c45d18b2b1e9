import type { Amounts, Capacity } from '../capacity';
import type { Row, Store, Table } from '../catalog/store';
import type { GroupTopics } from './group-topics';

export interface Commit {
  offset: number;
  leaderEpoch: number;
  metadata: string;
}

export type PartitionCommits = ReadonlyMap<number, Commit>;
export type CommitWatcher = (
  groupId: string,
  topicId: string,
  partition: number,
  commit: Commit | null,
) => void;
type Index = Map<string, Map<string, Map<number, Commit>>>;
type Key = [groupId: string, topicId: string, partition: number];

const TABLE = 'commits';
const NONE = new Map<never, never>();

/** Every group's committed offsets, to be looked up by group or by topic id. */
export class Commits {
  private readonly byGroup: Index = new Map();
  private readonly byTopic: Index = new Map();
  private readonly table: Table<Commit>;

  constructor(
    store: Store,
    private readonly topics: GroupTopics,
    private readonly capacity: Capacity,
    private readonly onSet: CommitWatcher | undefined,
  ) {
    const table = (this.table = store.table<Commit>(TABLE));
    for (const [key, commit] of table.entries()) {
      const place = JSON.parse(key) as Key;
      if (topics.byId(place[1])) this.index(place, commit);
      else table.delete(key);
    }
  }

  get groupIds(): Iterable<string> {
    return this.byGroup.keys();
  }

  /** Keyed by topic id. */
  ofGroup(groupId: string): ReadonlyMap<string, PartitionCommits> {
    return this.byGroup.get(groupId) ?? NONE;
  }

  /** Keyed by group id. */
  ofTopic(topicId: string): ReadonlyMap<string, PartitionCommits> {
    return this.byTopic.get(topicId) ?? NONE;
  }

  /** The store's row for a commit, to be written ahead of `set`. */
  rowOf(groupId: string, topicId: string, partition: number, commit: Commit | null): Row {
    return [TABLE, JSON.stringify([groupId, topicId, partition] satisfies Key), commit];
  }

  /** How much more memory the commit would take than the one that it replaces. */
  growthBy(
    groupId: string,
    topicId: string,
    partition: number,
    commit: Commit | null,
  ): Required<Pick<Amounts, 'commits' | 'characters'>> {
    const before = this.byGroup.get(groupId)?.get(topicId)?.get(partition);
    const characters = (each?: Commit | null): number => (each ? groupId.length + each.metadata.length : 0);
    return {
      commits: Number(Boolean(commit)) - Number(Boolean(before)),
      characters: characters(commit) - characters(before),
    };
  }

  /** Null removes the commit. */
  set(groupId: string, topicId: string, partition: number, commit: Commit | null): void {
    const place: Key = [groupId, topicId, partition];
    this.index(place, commit);
    this.onSet?.(groupId, topicId, partition, commit);
    if (!commit) this.table.delete(JSON.stringify(place));
    else if (this.topics.byId(topicId)?.durable) this.table.set(JSON.stringify(place), commit);
  }

  clear(groupId: string, topicId: string): void {
    for (const partition of this.ofGroup(groupId).get(topicId)?.keys() ?? [])
      this.set(groupId, topicId, partition, null);
  }

  private index([groupId, topicId, partition]: Key, commit: Commit | null): void {
    this.capacity.add(this.growthBy(groupId, topicId, partition, commit));
    const partitions = this.byGroup.get(groupId)?.get(topicId) ?? new Map<number, Commit>();
    if (commit) partitions.set(partition, commit);
    else partitions.delete(partition);
    link(this.byGroup, groupId, topicId, partitions);
    link(this.byTopic, topicId, groupId, partitions);
  }
}

function link(index: Index, outer: string, inner: string, partitions: Map<number, Commit>): void {
  const entries = index.get(outer) ?? new Map<string, Map<number, Commit>>();
  if (partitions.size > 0) entries.set(inner, partitions);
  else entries.delete(inner);
  if (entries.size > 0) index.set(outer, entries);
  else index.delete(outer);
}
