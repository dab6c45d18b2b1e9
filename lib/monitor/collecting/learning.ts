import type { Memory } from '../history/memory';
import type { ClusterView } from './cluster-view';
import { subjectLabel } from './subject';

/** Hands the consumers of a first snapshot what was learnt of them before a restart. */
export function recallConsumers(view: ClusterView, { usualWaits, positions }: Memory): void {
  for (const consumer of view.consumers)
    consumer.recallUsualWait(usualWaits.value[subjectLabel(consumer.subject)] ?? 0);
  for (const { subject, subscriptions } of view.groups.values()) {
    for (const { topic, partition, offset } of positions.value[subjectLabel(subject)] ?? [])
      subscriptions.get(topic)?.progress[partition]?.startAt(offset);
  }
}

export function rememberConsumers(view: ClusterView, { usualWaits, positions }: Memory): void {
  usualWaits.value = {};
  for (const { subject, usualWaitMs } of view.consumers)
    if (usualWaitMs > 0) usualWaits.value[subjectLabel(subject)] = usualWaitMs;
  positions.value = {};
  for (const { subject, current } of view.groups.values()) {
    const assumed = current.flatMap(({ totals }) => totals.assumedPositions);
    if (assumed.length > 0) positions.value[subjectLabel(subject)] = assumed;
  }
}
