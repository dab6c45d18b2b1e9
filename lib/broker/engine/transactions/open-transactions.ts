import type { OpenTransaction } from '@/lib/model/snapshot';
import type { Transactions } from './transactions';

/** Most transactions end within a moment, and are no news. */
const BRIEF_MS = 3000;

/** The transactions that have held up a partition for a while. */
export function* openTransactions(transactions: Transactions): Generator<OpenTransaction> {
  for (const [transaction, { state, producer, marker, startedAtMs, timeoutMs }] of transactions.all()) {
    if (state.startsWith('Complete') || transactions.clock.now() - startedAtMs < BRIEF_MS) continue;
    const { producerId } = state === 'Ongoing' ? producer : (marker ?? producer);
    const partitions = transaction.partitions.flatMap(({ topic, id, transactions: index }) => {
      const span = index.openSpanOf(producerId);
      return span ? { topic: topic.name, partition: id, firstOffset: span.firstOffset } : [];
    });
    if (partitions.length === 0) continue;
    const known = { producerId: String(producerId), transactionalId: transaction.id };
    yield { ...known, startedAtMs, startIsExact: true, timeoutMs, hanging: false, partitions };
  }
}
