import type { Transaction } from '@/lib/model/api/transactions';
import type { OpenTransaction } from '@/lib/model/snapshot';
import { offsetText } from '@/lib/monitor/collecting/group-lag';
import { groupsBlockedBy } from '@/lib/monitor/diagnosis/rules/transactions';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { Refusal } from '@/lib/support/refusal';
import { few, messageOf } from '@/lib/support/words';
import { paged, searchFor } from '../listing';
import { facet, findTopic } from '../lookup';
import type { Operations } from '../operation';

/** The coordinators know all but the hanging ones, and the partitions know where each begins. */
async function openTransactions(
  managed: ManagedCluster,
): Promise<{ open: OpenTransaction[]; problem: string | null }> {
  const holding = managed.collector.requireView().transactions;
  try {
    const coordinated = (await facet(managed, 'transactions').list()).map((transaction) => {
      const held = holding.find(
        ({ producerId, startedAtMs }) =>
          producerId === transaction.producerId && startedAtMs === transaction.startedAtMs,
      );
      const partitions = transaction.partitions.map(
        (place) =>
          held?.partitions.find(
            ({ topic, partition }) => topic === place.topic && partition === place.partition,
          ) ?? place,
      );
      return { ...transaction, partitions };
    });
    const unknown = holding.filter(
      ({ hanging, producerId }) => hanging || !coordinated.some((each) => each.producerId === producerId),
    );
    return { open: [...unknown.filter(({ startIsExact }) => !startIsExact), ...coordinated], problem: null };
  } catch (error) {
    return { open: holding, problem: messageOf(error) };
  }
}

function rowOf({ collector }: ManagedCluster, transaction: OpenTransaction): Transaction {
  const { startedAtMs, startIsExact, partitions, ...rest } = transaction;
  return {
    ...rest,
    startedAt: new Date(startedAtMs).toISOString(),
    ageMs: Math.max(0, Date.now() - startedAtMs),
    ageIsLowerBound: !startIsExact,
    partitions: partitions.map((place) => ({ ...place, firstOffset: offsetText(place.firstOffset) })),
    blockedGroups: groupsBlockedBy(collector.view, transaction).map(({ subject }) => subject.name),
  };
}

const placesOf = ({ partitions }: OpenTransaction): string[] =>
  partitions.map(({ topic, partition }) => `${topic}/${partition}`);

export const transactionOperations = {
  'transaction.list': async ({ managed, query }) => {
    const { open, problem } = await openTransactions(managed);
    const matches = searchFor(query.search);
    const { page, ...rest } = paged(
      open
        .filter((each) => matches([each.transactionalId, each.producerId, ...placesOf(each)].join(' ')))
        .sort((a, b) => a.startedAtMs - b.startedAtMs),
      query,
    );
    return { transactions: page.map((each) => rowOf(managed, each)), problem, ...rest };
  },

  'transaction.abort': async ({ managed, params, binding }) => {
    const transaction = await binding.pin(async () => {
      const { open, problem } = await openTransactions(managed);
      if (problem) throw new Refusal('unavailable', problem);
      return open.find(({ producerId }) => producerId === params.producer);
    });
    if (!transaction) throw new Refusal('not_found', 'That producer has no open transaction.');
    if (!transaction.hanging && transaction.transactionalId === null)
      throw new Refusal(
        'conflict',
        'Sluice cannot tell yet whether a coordinator will end it. Let it describe all transactional ids, or wait until 15 minutes have passed.',
      );
    const producer = transaction.hanging
      ? 'No coordinator would ever end it.'
      : 'It is not hanging: its producer could still commit it, and is fenced off until it restarts.';
    return {
      preview: {
        summary: `This discards what the transaction wrote to ${few(placesOf(transaction))}, and lets read_committed consumers read on. Other producers’ messages stay. ${producer}`,
        transaction: rowOf(managed, transaction),
      },
      apply: () => facet(managed, 'transactions').abort(transaction),
    };
  },

  'producer.list': async ({ managed, params, query }) => {
    findTopic(managed, params);
    const all = await facet(managed, 'transactions').producers(params.topic);
    const { page, ...rest } = paged(
      all.sort((a, b) => (b.lastWriteAtMs ?? 0) - (a.lastWriteAtMs ?? 0)),
      query,
    );
    const producers = page.map(({ lastWriteAtMs, openSinceOffset, ...producer }) => ({
      ...producer,
      lastWriteAt: lastWriteAtMs === null ? null : new Date(lastWriteAtMs).toISOString(),
      openSinceOffset: offsetText(openSinceOffset),
    }));
    return { producers, ...rest };
  },
} satisfies Partial<Operations>;
