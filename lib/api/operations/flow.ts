import { LRUCache } from 'lru-cache';
import type { Cluster } from '@/lib/clusters/cluster';
import { allows } from '@/lib/model/grants';
import { qualify } from '@/lib/model/queue-names';
import { drawFlow, type FlowSources } from '@/lib/monitor/flow/draw';
import { around, under } from '@/lib/monitor/flow/frame';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import { mayView, showsJob } from '../authorize';
import type { Operations } from '../operation';

const ASK_EVERY_MS = 10_000;
/** A transaction is open only for moments, and its producer should not come and go with it. */
const TRANSACTION_KEPT_MS = 10 * 60_000;

type Asked = Pick<FlowSources, 'exchanges' | 'bindings' | 'transactions'> & { problems: string[] };

/** What no snapshot holds. It is asked for only while somebody looks at the map, and renewed behind their back. */
const asked = new LRUCache<Cluster, Asked>({
  max: 16,
  ttl: ASK_EVERY_MS,
  allowStale: true,
  async fetchMethod(cluster, before) {
    const problems: string[] = [];
    const orNone = async <Item>(what: string, items: Promise<Item[]> | undefined): Promise<Item[]> =>
      (await items?.catch(
        (error: unknown) => void problems.push(`${what} are missing. ${messageOf(error)}`),
      )) ?? [];
    const [exchanges, bindings, open] = await Promise.all([
      orNone('Exchanges', cluster.exchanges?.list()),
      orNone('Bindings', cluster.exchanges?.bindings()),
      orNone('Transactional producers', cluster.transactions?.list()),
    ]);
    const transactions = [
      ...open,
      ...(before?.transactions ?? []).filter(
        ({ transactionalId, startedAtMs }) =>
          Date.now() - startedAtMs < TRANSACTION_KEPT_MS &&
          !open.some((each) => each.transactionalId === transactionalId),
      ),
    ];
    return { exchanges, bindings, transactions, problems };
  },
});

export const flowOperations = {
  'flow.get': async (call) => {
    const { managed, services, identity, query } = call;
    const view = managed.collector.requireView();
    const { exchanges, bindings, transactions, problems } = await asked.forceFetch(managed.cluster);
    const seesAll = allows(identity.grants, 'viewer', { cluster: managed.id });
    const graph = drawFlow({
      cluster: managed.id,
      view,
      findings: managed.collector.findings,
      exchanges: exchanges.filter((exchange) => mayView(call, qualify(exchange))),
      bindings,
      transactions: seesAll ? transactions : [],
      copies: services.registry.copiesUsing(managed.id).filter((job) => showsJob(identity.grants, job)),
    });
    const { focus, prefix } = query;
    if (focus !== undefined && !graph.nodes.has(focus))
      throw new Refusal('not_found', `The map has no "${focus.slice(0, 300)}".`);
    return {
      ...(focus === undefined ? under(graph, prefix) : around(graph, focus)),
      problems: seesAll ? problems : [],
    };
  },
} satisfies Partial<Operations>;
