import type { Finding } from '@/lib/model/api/monitoring';
import type { ClusterEvent, ClusterSnapshot } from '@/lib/model/snapshot';
import type { ClusterView } from './cluster-view';
import type { Collector } from './collector';
import { idOf, toFinding } from '../diagnosis/findings';
import { pausePilingUp } from '../diagnosis/rules/consumers';
import { quorumTrouble } from '../diagnosis/rules/nodes';
import { resourceAlarm } from '../diagnosis/rules/queues';
import { replicationTrouble } from '../diagnosis/rules/replication';
import { openTransaction } from '../diagnosis/rules/transactions';
import { episodesShown } from '../incidents/incident-log';

/** What an API call may know of a cluster. A `Collector` is the whole of it. */
export interface Observations extends Readonly<
  Pick<
    Collector,
    | 'view'
    | 'requireView'
    | 'findings'
    | 'episodes'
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

/** Their findings name topics and groups besides their subjects, so they are worded anew for each viewer. */
const rewordingRules = [replicationTrouble, openTransaction, pausePilingUp, quorumTrouble, resourceAlarm];

/** A cluster as if it had only some of its topics. History is whole, so its callers must be checked. */
export function partialObservations(whole: Observations, shows: (topic: string) => boolean): Observations {
  let cached: { of: unknown; view: ClusterView } | undefined;

  function view(): ClusterView {
    if (!cached || cached.of !== whole.snapshot) {
      cached = { of: whole.snapshot, view: whole.view.only(shows) };
      const inDoubt = cached.view.outOfSight || cached.view.consumers.some(({ undecided }) => undecided);
      cached.view.health = findingsIn(cached.view)[0]?.severity ?? (inDoubt ? 'unknown' : 'ok');
    }
    return cached.view;
  }

  function findingsIn(part: ClusterView): Finding[] {
    const symptoms = rewordingRules.flatMap((rule) => [...rule(part)]);
    const reworded = new Map(symptoms.map((symptom) => [idOf(symptom), symptom]));
    return whole.findings.flatMap((finding) => {
      const { id, rule, target, since } = finding;
      const topics = finding.topics?.filter(({ name }) => shows(name));
      const symptom = reworded.get(id);
      if (symptom) return 'doubtful' in symptom ? [] : { ...toFinding(symptom, Date.parse(since)), topics };
      if (rule === 'cluster_unreachable') return finding;
      const isShown = target.kind !== 'cluster' && rule !== 'open_transaction' && part.find(target);
      return isShown ? { ...finding, cause: undefined, topics } : [];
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
    get episodes() {
      return episodesShown(whole.episodes, shows);
    },
    get snapshot() {
      const { snapshot } = whole;
      return snapshot && { takenAtMs: snapshot.takenAtMs, gaps: view().gaps };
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
