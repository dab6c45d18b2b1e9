import { counted } from '@/lib/support/words';
import { paged, sorted } from '../listing';
import { facet, findGroup } from '../lookup';
import type { Call, Operations } from '../operation';
import { messagesInWords } from './losses';

function setPaused({ managed, params, change }: Call<'group.pause'>, paused: boolean): Promise<void> {
  const pausing = facet(managed, 'groupPausing');
  change.before = { paused: findGroup(managed, params).snapshot.paused };
  change.after = { paused };
  return pausing.setPaused(params.group, paused);
}

export const groupOperations = {
  'group.get': ({ managed, params, query: { sort, cursor, limit = Infinity } }) => {
    const group = findGroup(managed, params).detail();
    const places = group.partitions.map((row, place) => ({ row, place }));
    const ordered = sorted(places, sort, {
      topic: ({ place }) => place,
      lag: ({ row }) => row.lag,
      age: ({ row }) => row.age?.ms ?? null,
    });
    const partitions = paged(ordered, { cursor, limit }).page.map(({ row }) => row);
    return { ...group, partitions, armed: managed.armedResets.of(group.id) ?? undefined };
  },

  'group.pause': (call) => setPaused(call, true),

  'group.resume': (call) => setPaused(call, false),

  'group.delete': ({ managed, params, change }) => {
    const { id, backlog, backlogIsPartial, backlogIsUpperBound, partitions } = findGroup(
      managed,
      params,
    ).detail();
    const lag = backlogIsPartial ? null : backlog;
    // Enough to put the commits back.
    change.before = partitions.map(({ topic, partition, committed }) => ({
      topic,
      partition,
      offset: committed,
    }));
    return {
      preview: {
        summary: `Deleting ${id} forgets its place in ${counted(partitions.length, 'partition')}, with ${messagesInWords(lag, backlogIsUpperBound)} unread. The topics keep them.`,
        messages: lag,
        upperBound: backlogIsUpperBound,
        sizeBytes: null,
        partitions: partitions.map(({ topic, partition, lag }) => ({ topic, partition, messages: lag })),
        consumers: [{ kind: 'group', name: id, unread: lag }],
      },
      apply: () => facet(managed, 'groups').delete(id),
    };
  },
} satisfies Partial<Operations>;
