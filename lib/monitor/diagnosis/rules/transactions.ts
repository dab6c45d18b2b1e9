import type { OpenTransaction } from '@/lib/model/snapshot';
import { duration, few } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import type { GroupTracker } from '../../collecting/group-tracker';
import { LONGEST_WAIT_MS } from '../pace';
import type { Doubt, Symptom } from './rule';

/** A coordinator looks for transactions to time out every ten seconds. */
const OVERDUE_MS = 30_000;

export function groupsBlockedBy(view: ClusterView, { partitions }: OpenTransaction): GroupTracker[] {
  const blocked = partitions.flatMap(({ topic, partition }) =>
    (view.topics.get(topic)?.groups ?? []).filter(
      ({ status, subscriptions }) =>
        status.verdict === 'blocked' && subscriptions.get(topic)?.progress[partition]?.blocked,
    ),
  );
  return [...new Set(blocked)];
}

/** A transaction's finding is shown on the first topic that it holds. */
export function targetOf({ partitions }: OpenTransaction): Symptom['target'] {
  return { kind: 'topic', name: partitions.map(({ topic }) => topic).sort()[0]! };
}

export function* openTransaction(view: ClusterView): Iterable<Symptom | Doubt> {
  for (const transaction of view.transactions) {
    const { producerId, startedAtMs, startIsExact, timeoutMs, hanging, partitions } = transaction;
    const identity = {
      rule: 'open_transaction',
      target: targetOf(transaction),
      variant: producerId ?? '',
    } as const;
    const ageMs = Math.max(0, view.atMs - startedAtMs);
    const groups = groupsBlockedBy(view, transaction).map(({ subject }) => subject.name);
    if (groups.length === 0 && ageMs < (hanging ? 0 : (timeoutMs ?? LONGEST_WAIT_MS)) + OVERDUE_MS) {
      yield { ...identity, doubtful: true };
      continue;
    }
    const places = few(
      partitions.map(
        ({ topic, partition, firstOffset }) =>
          `${topic}/${partition}${firstOffset === null ? '' : ` from offset ${firstOffset}`}`,
      ),
    );
    const effect =
      groups.length > 0
        ? `It blocks ${groups.length === 1 ? 'the group' : 'the groups'} ${few(groups)}.`
        : 'No read_committed consumer can read past it.';
    yield {
      ...identity,
      severity: groups.length > 0 ? 'critical' : 'warning',
      topics: partitions.map(({ topic }) => topic),
      message: `${nameOf(transaction)} has been open for ${startIsExact ? '' : 'at least '}${duration(ageMs)}, and holds ${places}. ${effect}`,
      advice: adviceOn(transaction, ageMs),
      lastedMs: ageMs,
    };
  }
}

function nameOf({ transactionalId, producerId }: OpenTransaction): string {
  if (transactionalId !== null) return `The transaction "${transactionalId}"`;
  return producerId === null ? 'A transaction' : `A transaction of producer ${producerId}`;
}

function adviceOn({ hanging, timeoutMs }: OpenTransaction, ageMs: number): string {
  if (hanging)
    return 'No coordinator knows of it, so it will never time out. Abort it on the Transactions page, which discards only its own messages.';
  const timeout =
    timeoutMs !== null && timeoutMs > ageMs
      ? ` Otherwise Kafka aborts it in ${duration(timeoutMs - ageMs)}.`
      : '';
  return `Check its producer: restarting that ends the transaction.${timeout} The consumers are not at fault, so leave their offsets alone.`;
}
