import { type consumerSorts, verdicts } from '@/lib/model/api/choices';
import type { QueryOf } from '@/lib/model/api/client';
import type { ConsumerRow } from '@/lib/model/api/consumers';
import type { GroupRow } from '@/lib/model/api/groups';
import type { ConsumerTracker } from '@/lib/monitor/collecting/consumer-tracker';
import { fullName } from '@/lib/monitor/collecting/subject';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';
import { rank } from '@/lib/monitor/diagnosis/findings';
import { paged, searchFor, sorted, type SortKeys } from '../listing';
import { findTopic } from '../lookup';
import type { Call, Operations } from '../operation';

/** Only the rows of one page are built, since a row's sparkline is costly. */
type Listed<Row = ConsumerRow> = Pick<ConsumerTracker, 'subject' | 'status' | 'health'> & { row(): Row };

export const consumerSortKeys: SortKeys<Exclude<(typeof consumerSorts)[number], `-${string}`>, Listed> = {
  name: ({ subject }) => subject.name,
  // Within a verdict, the unhealthy come first, and then the largest backlog.
  verdict: ({ status, health }) =>
    verdicts.indexOf(status.verdict) * 100 - rank(health) * 20 - Math.log10(1 + (status.backlog ?? 0)),
  backlog: ({ status }) => status.backlog,
  age: ({ status }) => status.age?.ms ?? null,
  outRate: ({ status }) => status.outRate,
  clientCount: ({ status }) => status.clientCount,
  dead: ({ status }) => status.dead,
};

/** By trouble, and then by how long the oldest message has waited. A count says little without a rate. */
export function furthestBehind(consumers: ConsumerTracker[], limit: number): ConsumerRow[] {
  const gravity = ({ health }: Listed): number => (health === 'unknown' ? 0 : rank(health));
  const waitedMs = ({ status }: Listed): number => status.age?.ms ?? 0;
  return consumers
    .toSorted(
      (a, b) =>
        gravity(b) - gravity(a) ||
        waitedMs(b) - waitedMs(a) ||
        (b.status.backlog ?? 0) - (a.status.backlog ?? 0),
    )
    .slice(0, limit)
    .map((consumer) => consumer.row());
}

function sortConsumers<Consumer extends Listed>(
  consumers: Consumer[],
  sort: Required<QueryOf<'consumer.list'>>['sort'],
): Consumer[] {
  return sorted<keyof typeof consumerSortKeys, Consumer>(consumers, sort, consumerSortKeys);
}

function pageOf<Consumer extends Listed>(consumers: Consumer[], query: Call<'group.list'>['query']) {
  const matches = searchFor(query.search);
  const chosen = consumers.filter(
    ({ subject, status }) =>
      (query.verdict ?? status.verdict) === status.verdict &&
      (!query.dead || Boolean(status.dead)) &&
      matches(fullName(subject)),
  );
  return paged(sortConsumers(chosen, query.sort), query);
}

/** With their figures and verdicts for this topic alone. */
function groupsOn(topic: TopicTracker): Listed<GroupRow>[] {
  return topic.groups.map((group) => {
    const row = group.rowFor(topic);
    return { subject: group.subject, status: row, health: row.health, row: () => row };
  });
}

export const consumerOperations = {
  'consumer.list': ({ managed, query }) => {
    const topic = query.topic === undefined ? undefined : findTopic(managed, { topic: query.topic });
    const all: Listed[] = topic
      ? [...topic.channels.values(), ...groupsOn(topic)]
      : managed.collector.requireView().consumers;
    const { page, ...rest } = pageOf(
      all.filter(({ subject }) => (query.kind ?? subject.kind) === subject.kind),
      query,
    );
    return { consumers: page.map((consumer) => consumer.row()), ...rest };
  },

  'group.list': ({ managed, query }) => {
    const all: Listed<GroupRow>[] =
      query.topic === undefined
        ? [...managed.collector.requireView().groups.values()]
        : groupsOn(findTopic(managed, { topic: query.topic }));
    const { page, ...rest } = pageOf(all, query);
    return { groups: page.map((group) => group.row()), ...rest };
  },
} satisfies Partial<Operations>;
