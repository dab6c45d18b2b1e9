import type { PartitionRange } from '@/lib/clusters/cluster';
import type { MessageSelection } from '@/lib/model/api/messages';
import type { GroupSnapshot, TopicSnapshot } from '@/lib/model/snapshot';
import { time } from '@/lib/model/api/values';
import { Refusal } from '@/lib/support/refusal';
import { few } from '@/lib/support/words';
import type { Span } from './partition-scan';
import type { LogReader } from './reader';

/** What the latest snapshot says of a topic, and of the groups that read it. */
export interface ObservedTopic {
  snapshot: TopicSnapshot;
  groups: { snapshot: GroupSnapshot }[];
}

export interface Selected {
  /** What lies ahead, in the direction of reading. */
  spans: Span[];
  /** Whether the log also holds messages behind the starting point. */
  moreBehind: boolean;
  /** Names the partitions that are offline, if any are. */
  offline: string | undefined;
}

export type StartingPoint = (range: PartitionRange) => Promise<number> | number;

/** Turns `from` into the boundary at which each partition is first read. What it names is included either way. */
export function startingPoint(
  { log, lens }: LogReader,
  topic: ObservedTopic,
  from: string,
  backward: boolean,
): StartingPoint {
  const inclusive = Number(backward);
  if (from === 'earliest') return ({ startOffset }) => startOffset;
  if (from === 'latest') return ({ endOffset }) => endOffset;
  if (/^\d{1,15}$/.test(from)) return () => Number(from) + inclusive;
  if (time.safeParse(from).success)
    return ({ partition }) => log.offsetAt(lens.topic, partition, Date.parse(from) + inclusive);

  const [, kind, name = ''] = /^(group|channel):(.*)$/s.exec(from) ?? [];
  if (!kind)
    throw new Refusal(
      'invalid_request',
      'from: Use earliest, latest, an offset, an ISO 8601 time with its zone, group:ID or channel:NAME.',
    );
  const group = kind === 'group' && topic.groups.find(({ snapshot }) => snapshot.id === name);
  if (group) {
    const commits = new Map(
      group.snapshot.partitions
        .filter((entry) => entry.topic === lens.topic)
        .map((entry) => [entry.partition, entry.committed]),
    );
    return ({ partition, startOffset }) => commits.get(partition) ?? startOffset;
  }
  const channel = kind === 'channel' && topic.snapshot.channels.find((each) => each.name === name);
  if (!channel) throw new Refusal('not_found', `No ${kind} "${name}" reads ${lens.topic}.`);
  const { oldest } = channel;
  if (!oldest) return ({ endOffset }) => endOffset;
  return ({ partition }) =>
    partition === oldest.partition ? oldest.offset : log.offsetAt(lens.topic, partition, oldest.timestampMs);
}

/** Fixes the ends of a scan, so that it is finite however fast the topic grows. */
export async function select(
  { log, lens }: LogReader,
  topic: ObservedTopic,
  { partition, until }: Pick<MessageSelection, 'partition' | 'until'>,
  start: StartingPoint,
  backward: boolean,
): Promise<Selected> {
  if (partition !== undefined && !topic.snapshot.partitions.some(({ id }) => id === partition))
    throw new Refusal('invalid_request', `partition: ${lens.topic} has no partition ${partition}.`);
  const ranges = (await log.ranges(lens.topic)).filter(
    (range) => (partition ?? range.partition) === range.partition,
  );
  let moreBehind = false;
  const spans = await Promise.all(
    ranges.map(async (range) => {
      const { startOffset, endOffset } = range;
      const position = Math.min(endOffset, Math.max(startOffset, await start(range)));
      const bound =
        until && (await log.offsetAt(lens.topic, range.partition, Date.parse(until) + Number(!backward)));
      moreBehind ||= backward ? position < endOffset : position > startOffset;
      return backward
        ? {
            partition: range.partition,
            low: typeof bound === 'number' ? Math.max(bound, startOffset) : startOffset,
            high: position,
          }
        : {
            partition: range.partition,
            low: position,
            high: typeof bound === 'number' ? Math.min(bound, endOffset) : endOffset,
          };
    }),
  );
  const online = new Set(ranges.map((range) => range.partition));
  const missing = topic.snapshot.partitions
    .map(({ id }) => id)
    .filter((id) => (partition ?? id) === id && !online.has(id));
  return {
    spans,
    moreBehind,
    offline: missing.length > 0 ? `Offline, and so left out: partition ${few(missing)}.` : undefined,
  };
}

/** For exports and copies, which must not be silently short. */
export async function selectAll(
  reader: LogReader,
  topic: ObservedTopic,
  selection: MessageSelection,
): Promise<Span[]> {
  await reader.run('check', reader.lens);
  const { spans, offline } = await select(
    reader,
    topic,
    selection,
    startingPoint(reader, topic, selection.from, false),
    false,
  );
  if (offline) throw new Refusal('partition_offline', `${offline} Wait for it, or choose another partition.`);
  return spans;
}
