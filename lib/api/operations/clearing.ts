import { sumBy } from 'es-toolkit';
import type { LogFacet } from '@/lib/clusters/cluster';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';
import { invalidField, Refusal } from '@/lib/support/refusal';
import { sideBySide } from '@/lib/support/side-by-side';
import { counted } from '@/lib/support/words';
import { facet, findTopic } from '../lookup';
import type { Operations } from '../operation';
import { messagesInWords } from './losses';

const LOOKUPS = { atOnce: 16, limitMs: 10_000 };

function hasReader({ groups, channels, outRate }: TopicTracker): boolean {
  return (
    Boolean(outRate) ||
    groups.some(
      ({ snapshot }) => snapshot.members.length > 0 || snapshot.membersHidden || snapshot.problem,
    ) ||
    [...channels.values()].some(({ snapshot }) => snapshot.clients.length > 0)
  );
}

async function wasWrittenSince(log: LogFacet, { snapshot }: TopicTracker, sinceMs: number): Promise<boolean> {
  const { name, partitions, retentionMs } = snapshot;
  for (const { id, startOffset, endOffset } of partitions) {
    if (endOffset === null) throw new Refusal('partition_offline', `${name} is offline.`);
    if (startOffset !== endOffset && (await log.offsetAt(name, id, sinceMs)) < endOffset) return true;
  }
  const hasExpired = partitions.some(
    ({ startOffset, endOffset }) => endOffset !== 0 && startOffset === endOffset,
  );
  if (hasExpired && retentionMs !== null && Date.now() - retentionMs > sinceMs)
    throw new Refusal('conflict', `${name} keeps its messages too briefly to tell.`);
  return false;
}

export const clearingOperations = {
  'topic.deleteRecords': async ({ managed, params, body, binding }) => {
    const log = facet(managed, 'log');
    const topic = findTopic(managed, params);
    const ranges = await log.ranges(params.topic);
    const chosen = [...new Set(body.partitions ?? topic.snapshot.partitions.map(({ id }) => id))].map(
      (id) => {
        const range = ranges.find(({ partition }) => partition === id);
        if (range) return range;
        throw topic.partition(id)
          ? new Refusal('partition_offline', `Partition ${id} is offline.`)
          : invalidField('partitions', `${params.topic} has no partition ${id}.`);
      },
    );
    const cuts = await binding.pin(() =>
      Promise.all(
        chosen.map(async ({ partition, startOffset, endOffset }) => {
          const asked = body.time
            ? await log.offsetAt(params.topic, partition, Date.parse(body.time))
            : Number(body.offset);
          if (asked > endOffset && !body.time)
            throw invalidField('offset', `Partition ${partition} ends at ${endOffset}.`);
          return { partition, from: startOffset, offset: Math.max(startOffset, Math.min(asked, endOffset)) };
        }),
      ),
    );
    const unreadBy = (committedOn: (partition: number) => number | null | undefined): number =>
      sumBy(cuts, ({ partition, from, offset }) =>
        Math.max(0, offset - Math.max(from, committedOn(partition) ?? 0)),
      );
    const consumers = topic.groups.map(({ snapshot }) => ({
      kind: 'group' as const,
      name: snapshot.id,
      unread: snapshot.problem
        ? null
        : unreadBy(
            (id) =>
              snapshot.partitions.find((each) => each.topic === params.topic && each.partition === id)
                ?.committed,
          ),
    }));
    const messages = unreadBy(() => null);
    const behind = consumers.filter(({ unread }) => unread !== 0).length;
    const { compacted } = topic.snapshot;
    return {
      preview: {
        summary: `This deletes ${messagesInWords(messages, compacted)} from the start of ${params.topic}.${behind > 0 ? ` ${counted(behind, 'group')} will never read some of them.` : ''}`,
        messages,
        upperBound: compacted,
        sizeBytes: null,
        partitions: cuts.map(({ partition, from, offset }) => ({
          topic: params.topic,
          partition,
          messages: offset - from,
        })),
        consumers,
      },
      apply: () =>
        facet(managed, 'trimming').deleteBefore(
          params.topic,
          Object.fromEntries(cuts.map(({ partition, offset }) => [partition, offset])),
        ),
    };
  },

  'topic.unused': async ({ managed, query }) => {
    const log = facet(managed, 'log');
    // A compacted topic is a store, such as Connect's or a registry's, which is read without a group.
    const unread = [...managed.collector.requireView().topics.values()]
      .filter(
        (topic) =>
          !topic.snapshot.internal && !topic.snapshot.compacted && !topic.inRate && !hasReader(topic),
      )
      .sort((a, b) => (b.snapshot.sizeBytes ?? 0) - (a.snapshot.sizeBytes ?? 0));
    const sinceMs = Date.now() - query.hours * 3_600_000;
    const written = await sideBySide(unread, LOOKUPS, (topic) =>
      wasWrittenSince(log, topic, sinceMs).catch(() => null),
    );
    return {
      topics: unread
        .filter((_, index) => written[index] === false)
        .map(({ snapshot: { name, sizeBytes }, messages, consumerCount }) => ({
          name,
          sizeBytes,
          messages,
          idleConsumers: consumerCount,
        })),
      unchecked: unread.length - written.filter((each) => each !== null).length,
    };
  },
} satisfies Partial<Operations>;
