import { maxBy, uniqBy } from 'es-toolkit';
import type { History, Metric, Subject } from '@/lib/model/api/monitoring';
import type { ClusterView } from '../collecting/cluster-view';
import { subjectLabel, type Tracked } from '../collecting/subject';
import type { HistoryRange, HistoryStore } from './history-store';

const PARTS = 4;
/** Reading the past of every subject would cost too much, so only likely ones are read. */
const CANDIDATES = 6;

/** The topics that took the most messages and the consumers that had the largest backlogs. */
export async function largestParts(
  history: HistoryStore,
  view: ClusterView,
  range: HistoryRange,
  nowMs: number,
): Promise<NonNullable<History['parts']>> {
  const troubled = history.incidents.episodes
    .filter(({ sinceMs, lastSeenMs }) => sinceMs <= range.toMs && lastSeenMs >= range.fromMs)
    .map(({ finding }) => finding.target)
    .filter(({ kind }) => ['channel', 'group', 'queue'].includes(kind))
    .slice(-CANDIDATES);

  async function largest(metric: Metric, candidates: Subject[]): Promise<NonNullable<History['parts']>> {
    const parts = await Promise.all(
      uniqBy(candidates, subjectLabel).map(async (subject) => {
        const values = (await history.query(subject, range, nowMs)).series[metric] ?? [];
        return { metric, subject, values, peak: maxBy(values, (value) => value ?? 0) ?? 0 };
      }),
    );
    return parts
      .filter(({ peak }) => peak > 0)
      .sort((a, b) => b.peak - a.peak)
      .slice(0, PARTS)
      .map(({ subject, values }) => ({ metric, subject, values }));
  }

  const topics = [...view.topics.values()].filter(({ snapshot }) => !snapshot.internal);
  return [
    ...(await largest(
      'in',
      largestNow(topics, ({ inRate }) => inRate),
    )),
    ...(await largest('backlog', [
      ...largestNow(view.consumers, ({ status }) => status.backlog),
      ...troubled,
    ])),
  ];
}

function largestNow<Item extends Tracked>(items: Item[], figure: (item: Item) => number | null): Subject[] {
  return items
    .toSorted((a, b) => (figure(b) ?? 0) - (figure(a) ?? 0))
    .slice(0, CANDIDATES)
    .map(({ subject }) => subject);
}
