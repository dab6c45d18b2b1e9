import type { Finding } from '@/lib/model/api/monitoring';
import type { ClusterSnapshot } from '@/lib/model/snapshot';
import { ClusterView } from '../collecting/cluster-view';
import { FindingBook } from '../diagnosis/findings';
import type { Rule } from '../diagnosis/rules/rule';
import { snapshotOf } from '@/lib/model/testing/snapshots';

export interface Replayed {
  view: ClusterView;
  findings: Finding[];
  /** The second at which each rule first had a finding. */
  firstFound: Partial<Record<Finding['rule'], number>>;
}

/** Samples a made-up cluster once a second. In a second that gives null, it does not answer. */
export function replay(
  seconds: number,
  clusterAt: (second: number) => Partial<ClusterSnapshot> | null,
  ownRules: Rule[] = [],
): Replayed {
  const view = new ClusterView();
  const book = new FindingBook();
  const firstFound: Replayed['firstFound'] = {};
  for (let second = 0, answeredAt = -Infinity; second <= seconds; second++) {
    const cluster = clusterAt(second);
    if (!cluster) continue;
    const [atMs, broken] = [second * 1000, second > answeredAt + 1];
    answeredAt = second;
    view.update(snapshotOf(atMs, cluster), { atMs, elapsedMs: broken ? 0 : 1000, broken });
    book.review(view, ownRules);
    for (const { rule } of book.findings) firstFound[rule] ??= second;
  }
  return { view, findings: book.findings, firstFound };
}
