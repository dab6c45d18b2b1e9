/** The facets that stand in for Kafka's shell tools, over the engine. */
import { type Broker, openTransactions } from '@/lib/broker';
import { Refusal } from '@/lib/support/refusal';
import type { LocalFacets } from './thread-protocol';

export function adminFacets(broker: Broker): Pick<LocalFacets, 'transactions' | 'groupRepairs' | 'trimming'> {
  const { topics, groups, transactions } = broker;
  return {
    transactions: {
      list: () => [...openTransactions(transactions)],
      producers: (topic) =>
        topics.require(topic).partitions.flatMap((partition) =>
          partition.producers.describe().map(({ id, epoch, lastSequence, lastWriteMs }) => ({
            producerId: String(id),
            partition: partition.id,
            epoch,
            lastSequence,
            lastWriteAtMs: lastWriteMs,
            openSinceOffset: partition.transactions.openSpanOf(id)?.firstOffset ?? null,
          })),
        ),
      async abort({ transactionalId, startedAtMs }) {
        if (!(await transactions.get(transactionalId ?? '')?.abort(startedAtMs)))
          throw new Refusal('conflict', 'That transaction has ended, or its outcome is already decided.');
      },
    },
    groupRepairs: {
      async forgetTopic(group, name, partitions) {
        const topic = topics.require(name);
        const inUse = await groups.deleteOffsets(
          group,
          partitions.map((partition) => ({ topic, partition })),
        );
        if (inUse.size > 0)
          throw new Refusal('conflict', `Members of "${group}" subscribe to ${name}. Stop them first.`);
      },
      removeStaticMember: (group, instanceId) => groups.removeStaticMember(group, instanceId),
    },
    trimming: { deleteBefore: (topic, starts) => topics.require(topic).trim(starts) },
  };
}
