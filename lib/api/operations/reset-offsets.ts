import type { LogFacet, PartitionRange } from '@/lib/clusters/cluster';
import type { OffsetReset, ResetPlan } from '@/lib/model/api/groups';
import { invalidField, Refusal } from '@/lib/support/refusal';
import type { GroupSnapshot } from '@/lib/model/snapshot';
import { offsetText } from '@/lib/monitor/collecting/group-lag';
import type { GroupTracker } from '@/lib/monitor/collecting/group-tracker';
import { facet, findGroup, findTopic } from '../lookup';
import type { Operations } from '../operation';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { duringPause, onceEmpty } from './live-resets';

interface Place {
  topic: string;
  partition: number;
  /** Set where the request gives each offset. */
  offset?: string | null;
}

interface Move extends PartitionRange {
  topic: string;
  before: number | null;
  after: number | null;
  clamped: boolean;
}

const keyOf = ({ topic, partition }: Place): string => `${topic}/${partition}`;

const commitsOf = ({ partitions }: GroupSnapshot): Map<string, number | null> =>
  new Map(partitions.map((entry) => [keyOf(entry), entry.committed]));

function placesOf(managed: ManagedCluster, group: GroupSnapshot, reset: OffsetReset): Place[] {
  if (reset.to === 'offsets') return reset.offsets;
  if (reset.to === 'skip') return [reset];
  const { topic, partitions } = reset;
  if (topic === undefined) {
    if (partitions) throw invalidField('topic', 'Name the topic that the partitions belong to.');
    const { topics } = managed.collector.view;
    return group.partitions.filter((entry) => topics.has(entry.topic));
  }
  const ids = partitions ?? findTopic(managed, { topic }).snapshot.partitions.map(({ id }) => id);
  return ids.map((partition) => ({ topic, partition }));
}

function wanted(
  log: LogFacet,
  reset: OffsetReset,
  place: Place,
  range: PartitionRange,
  before: number | null,
): Promise<number> | number | null {
  switch (reset.to) {
    case 'earliest':
      return range.startOffset;
    case 'latest':
      return range.endOffset;
    case 'time':
      return log.offsetAt(place.topic, place.partition, Date.parse(reset.time));
    case 'offset':
      return Number(reset.offset);
    case 'skip':
      return Number(reset.offset) + 1;
    case 'shift':
      // Without a commit there is nothing to go back from, and the message to skip is the first.
      return before === null && reset.by <= 0 ? null : Math.max(before ?? 0, range.startOffset) + reset.by;
    case 'offsets':
      return typeof place.offset === 'string' ? Number(place.offset) : null;
  }
}

async function planMoves(managed: ManagedCluster, group: GroupSnapshot, reset: OffsetReset): Promise<Move[]> {
  const log = facet(managed, 'log');
  const places = [...new Map(placesOf(managed, group, reset).map((place) => [keyOf(place), place])).values()];
  if (places.length === 0) throw invalidField('topic', 'The group has no commits, so name a topic.');
  const commits = commitsOf(group);
  const ranges = new Map<string, PartitionRange>();
  for (const topic of new Set(places.map((place) => place.topic))) {
    for (const range of await log.ranges(topic)) ranges.set(keyOf({ topic, ...range }), range);
  }
  const moves: Move[] = [];
  for (const place of places) {
    const range = ranges.get(keyOf(place));
    if (!range) {
      if (findTopic(managed, place).partition(place.partition))
        throw new Refusal('partition_offline', `${keyOf(place)} is offline, so its offsets are unknown.`);
      throw invalidField('partitions', `${place.topic} has no partition ${place.partition}.`);
    }
    const before = commits.get(keyOf(place)) ?? null;
    const asked = await wanted(log, reset, place, range, before);
    const after = asked === null ? null : Math.min(range.endOffset, Math.max(range.startOffset, asked));
    moves.push({ ...range, topic: place.topic, before, after, clamped: after !== asked });
  }
  return moves.sort((a, b) => a.topic.localeCompare(b.topic) || a.partition - b.partition);
}

function describePlan(moves: Move[]): Omit<ResetPlan, 'activeMembers' | 'pauses'> {
  const distances = moves.map(({ before, after, startOffset, endOffset }) =>
    after === null ? 0 : after - Math.min(endOffset, Math.max(before ?? 0, startOffset)),
  );
  return {
    partitions: moves.map((move) => ({
      ...move,
      before: offsetText(move.before),
      after: offsetText(move.after),
      startOffset: String(move.startOffset),
      endOffset: String(move.endOffset),
    })),
    skipped: distances.reduce((sum, distance) => sum + Math.max(0, distance), 0),
    skippedIsUpperBound: moves.some(({ before }, index) => before === null && distances[index]! > 0),
    replayed: distances.reduce((sum, distance) => sum + Math.max(0, -distance), 0),
    undo: { to: 'offsets', offsets: offsetsOf(moves, 'before') },
  };
}

function offsetsOf(moves: Move[], side: 'before' | 'after'): ResetPlan['undo']['offsets'] {
  return moves.map((move) => ({
    topic: move.topic,
    partition: move.partition,
    offset: offsetText(move[side]),
  }));
}

export function requireCommits({ id, problem, type }: GroupSnapshot): void {
  if (problem) throw new Refusal('unavailable', `The commits of ${id} are unknown. ${problem}`);
  if (type === 'share')
    throw new Refusal(
      'unsupported',
      `${id} is a share group, which acknowledges single messages and has no commits.`,
    );
}

function requireNext(group: GroupTracker, { offset, ...place }: Place): void {
  if (!group.detail().partitions.some((each) => keyOf(each) === keyOf(place) && each.next === offset))
    throw new Refusal('conflict', 'The group no longer waits on that message, so there is nothing to skip.');
}

function requireUnmoved(group: GroupSnapshot, moves: Move[]): void {
  const commits = commitsOf(group);
  if (moves.some((move) => move.before !== (commits.get(keyOf(move)) ?? null)))
    throw new Refusal(
      'conflict',
      'The group has committed since the preview, so nothing was done. Take a new one.',
    );
}

export const resetOperations = {
  'group.reset': async (call) => {
    const { managed, params, query, body, change, binding } = call;
    const groups = facet(managed, 'groups');
    const group = findGroup(managed, params);
    const { snapshot } = group;
    requireCommits(snapshot);
    if (body.to === 'skip') requireNext(group, body);
    const moves = await binding.pin(() => planMoves(managed, snapshot, body));
    const { liveResets } = managed.traits.has;
    const members = liveResets ? [] : snapshot.members;
    const pauses = members.length > 0 && managed.cluster.groupPausing !== undefined;
    const arms = members.length > 0 && !pauses && query.arm === true;
    // While members read on, their commits never stand still, and only a move from where they are depends on them.
    const isRelative = body.to === 'shift' || body.to === 'skip';
    if (isRelative || !(liveResets || pauses || arms)) requireUnmoved(snapshot, moves);
    const plan = { ...describePlan(moves), activeMembers: pauses ? [] : members, pauses };
    // Markers and gaps before the message are no messages.
    if (body.to === 'skip') Object.assign(plan, { skipped: 1, skippedIsUpperBound: false });
    change.before = offsetsOf(moves, 'before');
    change.after = offsetsOf(moves, 'after');

    async function move(now: GroupSnapshot): Promise<void> {
      if (isRelative) requireUnmoved(now, moves);
      await groups.setOffsets(
        params.group,
        moves.map(({ topic, partition, after }) => ({ topic, partition, offset: after })),
      );
      group.forgetTrend();
    }
    return {
      preview: plan,
      apply: async () => {
        if (arms) return { ...plan, armed: onceEmpty(call, move) };
        await (pauses ? duringPause(managed, snapshot, move) : move(snapshot));
        return plan;
      },
    };
  },

  'group.disarm': ({ managed, params }) => managed.armedResets.disarm(findGroup(managed, params).snapshot.id),
} satisfies Partial<Operations>;
