import { parseAsBoolean, parseAsStringLiteral, type inferParserType } from 'nuqs/server';
import { listParams, listQuery } from '@/components/live/list-params';
import { partitionSorts, topicSorts } from '@/lib/model/api/choices';
import type { QueryOf } from '@/lib/model/api/client';

export const topicsParams = {
  ...listParams,
  sort: parseAsStringLiteral(topicSorts).withDefault('name'),
  internal: parseAsBoolean.withDefault(false),
  dead: parseAsBoolean.withDefault(false),
};

export function topicsQuery(params: inferParserType<typeof topicsParams>): QueryOf<'topic.list'> {
  return {
    ...listQuery(params),
    sort: params.sort,
    internal: params.internal,
    dead: params.dead || undefined,
  };
}

export const partitionsParams = {
  page: listParams.page,
  sort: parseAsStringLiteral(partitionSorts).withDefault('id'),
};
