import type { Finding } from '@/lib/model/api/monitoring';
import type { ClusterEvent, ClusterSnapshot } from '@/lib/model/snapshot';
import type { ClusterView } from './cluster-view';
import type { Collector } from './collector';
import { toFinding } from '../diagnosis/findings';
import { replicationTrouble } from '../diagnosis/rules/replication';

/** What an API call may know of a cluster. A `Collector` is the whole of it. */
export interface Observations extends Readonly<
  Pick<
    Collector,
    | 'view'
    | 'requireView'
    | 'findings'
    | 'stale'
    | 'problem'
    | 'intervalMs'
    | 'revision'
    | 'recordedAtMs'
    | 'history'
    | 'settle'
    | 'invalidate'
  >
> {
  readonly snapshot: Pick<ClusterSnapshot, 'takenAtMs' | 'gaps'> | undefined;
  readonly timeline: { events: ClusterEvent[] };
}

const UNNAMED_GAP = { source: 'Part of the cluster', reason: 'It did not answer.' };

/** A cluster as if it had only some of its topics. History is whole, so its callers must be checked. */
export function partialObservations(whole: Observations, shows: (topic: string) => boolean): Observations {
  let cached: { of: unknown; view: ClusterView } | undefined;

  function view(): ClusterView {
    if (!cached || cached.of !== whole.snapshot) {
      cached = { of: whole.snapshot, view: whole.view.only(shows) };
      cached.view.health = findingsIn(cached.view)[0]?.severity ?? 'ok';
    }
    return cached.view;
  }

  function findingsIn(part: ClusterView): Finding[] {
    return whole.findings.flatMap((finding) => {
      if (finding.rule === 'cluster_unreachable') return finding;
      if (finding.target.kind !== 'cluster') return part.find(finding.target) ? finding : [];
      // These name the topics that they are about, so they are worded anew.
      const symptom = [...replicationTrouble(part)].find(({ rule }) => rule === finding.rule);
      return symptom ? toFinding(symptom, Date.parse(finding.since)) : [];
    });
  }

  return {
    get view() {
      return view();
    },
    requireView() {
      whole.requireView();
      return view();
    },
    get findings() {
      return findingsIn(view());
    },
    get snapshot() {
      const { snapshot } = whole;
      return (
        snapshot && { takenAtMs: snapshot.takenAtMs, gaps: snapshot.gaps.length > 0 ? [UNNAMED_GAP] : [] }
      );
    },
    get timeline() {
      return { events: whole.timeline.events.filter(({ topic }) => topic === null || shows(topic)) };
    },
    get stale() {
      return whole.stale;
    },
    get problem() {
      return whole.problem;
    },
    get intervalMs() {
      return whole.intervalMs;
    },
    get revision() {
      return whole.revision;
    },
    get recordedAtMs() {
      return whole.recordedAtMs;
    },
    history: whole.history,
    settle: (options) => whole.settle(options),
    invalidate: () => whole.invalidate(),
  };
}
