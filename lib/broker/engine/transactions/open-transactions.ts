import type { OpenTransaction } from '@/lib/model/snapshot';
import { isEnding } from './transaction-record';
import type { Transactions } from './transactions';

/** Most transactions end within a moment, and are no news. */
const BRIEF_MS = 3000;

/** With the partitions that each has written to, and still holds. */
export function* openTransactions(transactions: Transactions): Generator<OpenTransaction> {
  for (const [transaction, record] of transactions.all()) {
    if (record.state !== 'Ongoing' && !isEnding(record)) continue;
    const { producerId } = isEnding(record) ? record.marker! : record.producer;
    const partitions = transaction.partitions.flatMap(({ topic, id, transactions: index }) => {
      const span = index.openSpanOf(producerId);
      return span ? { topic: topic.name, partition: id, firstOffset: span.firstOffset } : [];
    });
    const { startedAtMs, timeoutMs } = record;
    const known = { producerId: String(producerId), transactionalId: transaction.id };
    yield { ...known, startedAtMs, startIsExact: true, timeoutMs, hanging: false, partitions };
  }
}

/** Those that have held up a partition for a while. */
export function holdingTransactions(transactions: Transactions): OpenTransaction[] {
  const nowMs = transactions.clock.now();
  return [...openTransactions(transactions)].filter(
    ({ partitions, startedAtMs }) => partitions.length > 0 && nowMs - startedAtMs >= BRIEF_MS,
  );
}
