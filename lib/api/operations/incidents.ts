import { groupBy } from 'es-toolkit';
import { accountOf, rowOf } from '@/lib/monitor/incidents/account';
import { Refusal } from '@/lib/support/refusal';
import { searchFor } from '../listing';
import type { Operations } from '../operation';

export const incidentOperations = {
  'incident.list': ({ services, query }) => {
    const matches = searchFor(query.search);
    const rows = [...services.clusters.values()]
      .filter(({ id }) => (query.cluster ?? id) === id)
      .flatMap(({ id, collector }) =>
        Object.values(groupBy(collector.episodes, ({ incident }) => incident))
          .filter((episodes) => episodes.some(({ finding }) => matches(finding.subject)))
          .map((episodes) => rowOf(id, episodes)),
      )
      .sort((a, b) => Number(b.until === null) - Number(a.until === null) || (a.since < b.since ? 1 : -1));
    return { incidents: rows.slice(0, query.limit), total: rows.length };
  },

  'incident.get': ({ managed: { id, collector }, params, query: { at } }) => {
    const { episodes, history } = collector;
    const own = episodes.filter(({ finding }) => finding.id === params.finding);
    const named = at === undefined ? own.at(-1) : own.find(({ lastSeenMs }) => lastSeenMs >= Date.parse(at));
    if (!named) throw new Refusal('not_found', 'There is no such incident. They are kept for 30 days.');
    return accountOf(
      id,
      episodes.filter(({ incident }) => incident === named.incident),
      history,
    );
  },
} satisfies Partial<Operations>;
