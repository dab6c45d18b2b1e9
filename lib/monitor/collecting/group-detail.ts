import type { GroupDetail, GroupPartition } from '@/lib/model/api/groups';
import type { GroupPartitionSnapshot } from '@/lib/model/snapshot';
import { ageSince, NO_AGE } from './consumer-tracker';
import { offsetText } from './group-lag';
import type { GroupTracker } from './group-tracker';
import { nextUnread } from './subscription';

export function groupDetail(group: GroupTracker): GroupDetail {
  const { type = 'consumer', pausing = false, protocol, members, partitions } = group.snapshot;
  const rows = partitions.map((entry) => partitionRow(group, entry));
  rows.sort((a, b) => a.topic.localeCompare(b.topic) || a.partition - b.partition);
  const owned = new Map<string | null, number>();
  for (const { owner } of partitions) owned.set(owner, (owned.get(owner) ?? 0) + 1);
  return {
    ...group.row(),
    type,
    pausing,
    topics: [...new Set(rows.map(({ topic }) => topic))],
    protocol,
    members: members.map((member) => ({ ...member, partitionCount: owned.get(member.id) ?? 0 })),
    partitionCount: rows.length,
    partitions: rows,
  };
}

function partitionRow(group: GroupTracker, entry: GroupPartitionSnapshot): GroupPartition {
  const { topic, partition, committed, owner, nextTimestampMs } = entry;
  const subscription = group.subscriptions.get(topic);
  const log = subscription?.topic.partition(partition);
  const progress = group.snapshot.problem ? undefined : subscription?.progress[partition];
  const isDetermined = progress?.undetermined === 0;
  const lag = progress && (progress.lag || isDetermined) ? progress.lag : null;
  const isDated = isDetermined && typeof nextTimestampMs === 'number';
  return {
    topic,
    partition,
    owner,
    lag,
    inRate: log ? subscription!.topic.partitionRate(log) : null,
    committed: offsetText(committed),
    next: progress && (lag || !isDetermined) ? String(nextUnread(entry, log?.startOffset ?? 0)) : null,
    startOffset: offsetText(log?.startOffset),
    endOffset: offsetText(log?.endOffset),
    expired: committed === null ? 0 : Math.max(0, (log?.startOffset ?? 0) - committed),
    beyondEnd: committed !== null && committed > (log?.endOffset ?? Infinity),
    age: lag === 0 ? NO_AGE : isDated ? ageSince(nextTimestampMs, group.atMs) : null,
    stuck: !subscription?.abandoned && (progress?.stalledMs ?? 0) >= group.stuckFromMs,
    blocked: group.status.verdict === 'blocked' && (progress?.blocked ?? false),
    abandoned: subscription?.abandoned ?? false,
  };
}
