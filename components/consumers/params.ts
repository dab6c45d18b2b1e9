import { parseAsBoolean, parseAsStringLiteral, type inferParserType } from 'nuqs/server';
import { listParams, listQuery } from '@/components/live/list-params';
import { consumerKinds, consumerSorts, verdicts } from '@/lib/model/api/choices';
import type { QueryOf } from '@/lib/model/api/client';

export const consumersParams = {
  ...listParams,
  sort: parseAsStringLiteral(consumerSorts).withDefault('verdict'),
  kind: parseAsStringLiteral(consumerKinds),
  verdict: parseAsStringLiteral(verdicts),
  dead: parseAsBoolean.withDefault(false),
};

export function consumersQuery(params: inferParserType<typeof consumersParams>): QueryOf<'consumer.list'> {
  return {
    ...listQuery(params),
    sort: params.sort,
    kind: params.kind ?? undefined,
    verdict: params.verdict ?? undefined,
    dead: params.dead || undefined,
  };
}
