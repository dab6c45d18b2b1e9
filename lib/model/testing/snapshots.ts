/** Healthy snapshots, for tests to vary. */
import type * as Snapshot from '../snapshot';

export function nodeOf(id: number, changes: Partial<Snapshot.NodeSnapshot> = {}): Snapshot.NodeSnapshot {
  const unknowns = {
    problem: null,
    version: null,
    directory: null,
    storedBytes: null,
    disk: null,
    slowdownMs: null,
  };
  return { id, address: `node-${id}:9092`, up: true, ...unknowns, ...changes };
}

export function partitionOf(
  id: number,
  endOffset: number | null,
  changes: Partial<Snapshot.PartitionSnapshot> = {},
): Snapshot.PartitionSnapshot {
  return {
    id,
    leader: 1,
    replicas: [1, 2, 3],
    isr: [1, 2, 3],
    startOffset: 0,
    endOffset,
    replicaLag: null,
    ...changes,
  };
}

export function topicOf(
  name: string,
  partitions: Snapshot.PartitionSnapshot[],
  changes: Partial<Snapshot.TopicSnapshot> = {},
): Snapshot.TopicSnapshot {
  const published = partitions.reduce((sum, { endOffset }) => sum + (endOffset ?? 0), 0);
  const unknowns = { publishedBytes: null, dropped: null, held: null, sizeBytes: null, retentionMs: null };
  return {
    name,
    internal: false,
    paused: false,
    compacted: false,
    minInSyncReplicas: 2,
    published,
    partitions,
    channels: [],
    ...unknowns,
    ...changes,
  };
}

export function channelOf(
  name: string,
  clients: number,
  changes: Partial<Snapshot.ChannelSnapshot> = {},
): Snapshot.ChannelSnapshot {
  const client = {
    hostname: 'host',
    userAgent: 'test',
    address: 'host:1',
    node: null,
    connectedAtMs: 0,
    features: [],
  };
  const counts = { ready: 1, inFlight: 0, delivered: 0, finished: 0, requeued: 0 };
  return {
    name,
    paused: false,
    depthIsUpperBound: false,
    clients: Array.from({ length: clients }, (_, index) => ({ id: String(index), ...client, ...counts })),
    ...{ depth: 0, inFlight: 0, deferred: 0, dead: 0, blocked: 0, finished: 0, requeued: 0, timedOut: 0 },
    ...{ settings: null, skipped: null, oldest: null, limitReached: null },
    ...changes,
  };
}

export function commitOf(
  topic: string,
  partition: number,
  committed: number | null,
  nextTimestampMs: number | 'none' | null = null,
): Snapshot.GroupPartitionSnapshot {
  return { topic, partition, committed, owner: null, nextTimestampMs };
}

export function groupOf(
  id: string,
  members: number,
  partitions: Snapshot.GroupPartitionSnapshot[],
  changes: Partial<Snapshot.GroupSnapshot> = {},
): Snapshot.GroupSnapshot {
  const member = { instanceId: null, clientId: 'test', host: 'host', assignmentReadable: true };
  return {
    id,
    state: members > 0 ? 'Stable' : 'Empty',
    paused: false,
    protocol: null,
    generation: 1,
    members: Array.from({ length: members }, (_, index) => ({ id: String(index), ...member })),
    partitions: partitions.map((entry) => ({ ...entry, owner: members > 0 ? '0' : null })),
    ...changes,
  };
}

export function snapshotOf(
  takenAtMs: number,
  changes: Partial<Snapshot.ClusterSnapshot> = {},
): Snapshot.ClusterSnapshot {
  return {
    takenAtMs,
    nodes: [1, 2, 3].map((id) => nodeOf(id)),
    topics: [],
    groups: [],
    events: null,
    gaps: [],
    ...changes,
  };
}
