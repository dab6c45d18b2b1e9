import type { QueryOf } from '@/lib/model/api/client';
import { verdicts } from '@/lib/model/api/choices';
import type { ConsumerTracker } from '@/lib/monitor/collecting/consumer-tracker';
import { rank } from '@/lib/monitor/diagnosis/findings';
import { fullName } from '@/lib/monitor/collecting/subject';
import { paged, searchFor, sorted } from '../listing';
import { findTopic } from '../lookup';
import type { Call, Operations } from '../operation';

const sortKeys = {
  name: ({ subject }: ConsumerTracker) => subject.name,
  // Within a verdict, the unhealthy come first, and then the largest backlog.
  verdict: ({ status, health }: ConsumerTracker) =>
    verdicts.indexOf(status.verdict) * 100 - rank(health) * 20 - Math.log10(1 + (status.backlog ?? 0)),
  backlog: ({ status }: ConsumerTracker) => status.backlog,
  age: ({ status }: ConsumerTracker) => status.age?.ms ?? null,
  outRate: ({ status }: ConsumerTracker) => status.outRate,
  clientCount: ({ status }: ConsumerTracker) => status.clientCount,
};

export function sortConsumers<Consumer extends ConsumerTracker>(
  consumers: Consumer[],
  sort: Required<QueryOf<'consumer.list'>>['sort'],
): Consumer[] {
  return sorted<keyof typeof sortKeys, Consumer>(consumers, sort, sortKeys);
}

function pageOf<Consumer extends ConsumerTracker>(consumers: Consumer[], query: Call<'group.list'>['query']) {
  const matches = searchFor(query.search);
  const chosen = consumers.filter(
    ({ subject, status }) =>
      (query.verdict ?? status.verdict) === status.verdict && matches(fullName(subject)),
  );
  return paged(sortConsumers(chosen, query.sort), query);
}

export const consumerOperations = {
  'consumer.list': ({ managed, query }) => {
    const topic = query.topic === undefined ? undefined : findTopic(managed, { topic: query.topic });
    const all = topic
      ? [...topic.channels.values(), ...topic.groups]
      : managed.collector.requireView().consumers;
    const { page, ...rest } = pageOf(
      all.filter(({ subject }) => (query.kind ?? subject.kind) === subject.kind),
      query,
    );
    return { consumers: page.map((consumer) => consumer.row()), ...rest };
  },

  'group.list': ({ managed, query }) => {
    const all =
      query.topic === undefined
        ? [...managed.collector.requireView().groups.values()]
        : findTopic(managed, { topic: query.topic }).groups;
    const { page, ...rest } = pageOf(all, query);
    return { groups: page.map((group) => group.row()), ...rest };
  },
} satisfies Partial<Operations>;
