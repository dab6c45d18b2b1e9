import { parseAsBoolean, parseAsString, parseAsStringLiteral, type inferParserType } from 'nuqs/server';
import { listParams, listQuery } from '@/components/live/list-params';
import { queueSorts } from '@/lib/model/api/choices';
import type { QueryOf } from '@/lib/model/api/client';
import { unqualify } from '@/lib/model/queue-names';

export const vhostListParams = { ...listParams, vhost: parseAsString.withDefault('') };

export const queuesParams = {
  ...vhostListParams,
  sort: parseAsStringLiteral(queueSorts).withDefault('verdict'),
  dead: parseAsBoolean.withDefault(false),
};

export function queuesQuery(params: inferParserType<typeof queuesParams>): QueryOf<'queue.list'> {
  return {
    ...listQuery(params),
    vhost: params.vhost || undefined,
    sort: params.sort,
    dead: params.dead || undefined,
  };
}

export interface QueueTarget {
  cluster: string;
  queue: string;
  query: { vhost: string };
}

/** How the API names the queue that a page's address names. */
export function queueTarget(cluster: string, qualified: string): QueueTarget {
  const { name, vhost } = unqualify(qualified);
  return { cluster, queue: name, query: { vhost } };
}
