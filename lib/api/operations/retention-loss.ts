/** What a change of a topic's settings would remove, and whose unread messages those are. */
import type { LogFacet, PartitionRange } from '@/lib/clusters/cluster';
import type { LossPreview } from '@/lib/model/api/values';
import type { ConfigChanges, ConfigEntry } from '@/lib/model/topic';
import { sumKnown } from '@/lib/monitor/collecting/meter';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';
import { counted, few } from '@/lib/support/words';
import { messagesInWords } from './losses';

/** Infinity is no limit. NaN is a default that the cluster does not tell. */
interface Retention {
  ms: number;
  bytes: number;
  /** Of the whole topic, and only of what every consumer has passed. */
  finishedBytes: number;
  compacts: boolean;
}

function retentionOf(entries: ConfigEntry[], changes: ConfigChanges): Retention {
  const valueOf = (name: string): string | undefined => {
    const entry = entries.find((each) => each.name === name);
    if (changes[name] === null && entry?.overridden) return entry.inherited;
    return changes[name] ?? entry?.value ?? '-1';
  };
  const policy = valueOf('cleanup.policy') ?? 'delete';
  const limit = (name: string): number => {
    const value = Number(valueOf(name));
    return value < 0 || policy.trim() === 'compact' ? Infinity : value;
  };
  return {
    ms: limit('retention.ms'),
    bytes: limit('retention.bytes'),
    finishedBytes: limit('retention.finished.bytes'),
    compacts: policy.includes('compact'),
  };
}

export async function retentionLoss(
  topic: TopicTracker,
  log: LogFacet,
  entries: ConfigEntry[],
  changes: ConfigChanges,
): Promise<LossPreview> {
  const { name, sizeBytes, partitions, compacted } = topic.snapshot;
  const [before, after] = [retentionOf(entries, {}), retentionOf(entries, changes)];
  const tighter = (['ms', 'bytes', 'finishedBytes'] as const).filter(
    (limit) => !(after[limit] >= before[limit]),
  );
  const startsCompacting = after.compacts && !before.compacts;
  const nothing = { upperBound: false, sizeBytes: null, partitions: [], consumers: [] };
  if (tighter.length === 0 && !startsCompacting)
    return { ...nothing, messages: 0, summary: 'This removes no message.' };

  const commitOf = (group: TopicTracker['groups'][number], partition: number): number =>
    group.snapshot.partitions.find((entry) => entry.topic === name && entry.partition === partition)
      ?.committed ?? 0;
  const bytesEach = sizeBytes && topic.messages ? sizeBytes / topic.messages : NaN;

  /** Where the partition would start. Without the figures to tell, all of it may go. */
  async function cutOf({ partition, startOffset, endOffset }: PartitionRange): Promise<number> {
    const keeping = (bytes: number, end: number): number => end - (Math.floor(bytes / bytesEach) || 0);
    const passed = Math.min(endOffset, ...topic.groups.map((group) => commitOf(group, partition)));
    const cuts = {
      ms: () =>
        Number.isNaN(after.ms)
          ? endOffset
          : log.offsetAt(name, partition, Math.max(0, Date.now() - after.ms)),
      bytes: () => keeping(after.bytes, endOffset),
      finishedBytes: () => keeping(after.finishedBytes / partitions.length, passed),
    };
    if (startsCompacting) return endOffset;
    return Math.max(startOffset, ...(await Promise.all(tighter.map(async (limit) => cuts[limit]()))));
  }

  const cuts = await Promise.all(
    (await log.ranges(name)).map(async (range) => ({ ...range, cut: await cutOf(range) })),
  );
  const lostFrom = (from: (partition: number) => number): number =>
    sumKnown(cuts, ({ partition, startOffset, cut }) =>
      Math.max(0, cut - Math.max(startOffset, from(partition))),
    ) ?? 0;
  const messages = cuts.length < partitions.length ? null : lostFrom(() => 0);
  const consumers = topic.groups.map((group) => ({
    kind: 'group' as const,
    name: group.subject.name,
    unread: lostFrom((partition) => commitOf(group, partition)),
  }));
  const byTimeAlone = tighter.join() === 'ms' && !Number.isNaN(after.ms) && !startsCompacting;
  const upperBound = messages !== 0 && (!byTimeAlone || compacted || topic.channels.size > 0);
  const losers = consumers
    .filter(({ unread }) => unread > 0)
    .map(({ name, unread }) => `${name} (${counted(unread, 'message')})`);
  const summary = [
    messages === 0
      ? 'No message is old enough to go at once.'
      : `This lets ${messagesInWords(messages, upperBound)} of ${name} be removed at once.`,
    startsCompacting && 'Compaction keeps only the latest message of each key, and none without a key.',
    tighter.some((limit) => Number.isNaN(after[limit])) &&
      'The cluster does not tell its default, so all are counted.',
    losers.length > 0 && `These groups have not read them, and would lose them: ${few(losers)}.`,
    messages !== 0 && topic.channels.size > 0 && 'Channels keep what they have not finished.',
  ];
  return {
    summary: summary.filter(Boolean).join(' '),
    messages,
    upperBound,
    sizeBytes: null,
    partitions: cuts.map(({ partition, startOffset, cut }) => ({
      topic: name,
      partition,
      messages: cut - startOffset,
    })),
    consumers,
  };
}
