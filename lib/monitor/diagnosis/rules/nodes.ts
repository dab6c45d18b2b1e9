import { counted, duration, few } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import { firstDown, isDown } from '../causes';
import { majorityOf, roleIn, survivesWithout } from '../quorum';
import type { Symptom } from './rule';

const GIB = 1024 ** 3;
const HOUR_MS = 3_600_000;

export function* nodeDown(view: ClusterView): Iterable<Symptom> {
  const part = view.queues.length > 0 ? 'queue' : 'partition';
  const isReplicated = view.totals?.partitions !== 0;
  for (const { subject, snapshot, load } of view.nodes.values()) {
    if (snapshot.up) continue;
    const reason = snapshot.problem?.replace(`${subject.name}: `, '').replace(/\.$/, '');
    const { quorum } = view;
    const tookQuorum =
      quorum && roleIn(quorum, snapshot.id) && !survivesWithout(quorum, (id) => isDown(view, id));
    const sentences = [
      `Node ${subject.name} is down${reason ? ` (${reason})` : ''}.`,
      load.replicas > 0 && `It holds a copy of ${counted(load.replicas, part)}.`,
      load.dependents > 0 && `Without it, ${counted(load.dependents, part)} cannot take writes.`,
      !isReplicated &&
        load.topicCount > 0 &&
        `What it holds of ${counted(load.topicCount, 'topic')} is out of reach.`,
      tookQuorum && 'The controllers have no majority without it, so no partition can get a new leader.',
    ];
    yield {
      rule: 'node_down',
      severity:
        load.dependents > 0 || tookQuorum || (!isReplicated && view.topics.size > 0) ? 'critical' : 'warning',
      target: subject,
      message: sentences.filter(Boolean).join(' '),
      advice: isReplicated
        ? 'Start it again, and stop no other node until it has caught up.'
        : 'Start it again. If it is gone for good, retire it on its page.',
    };
  }
}

/** A node that answers, but says that something is wrong with it. */
export function* nodeFailing(view: ClusterView): Iterable<Symptom> {
  for (const { subject, snapshot } of view.nodes.values()) {
    if (!snapshot.up || !snapshot.problem) continue;
    yield {
      rule: 'node_failing',
      severity: 'warning',
      target: subject,
      message: `Node ${subject.name} reports a fault: ${snapshot.problem}`,
      advice: 'Read its log, and check its disk.',
    };
  }
}

export function* quorumTrouble(view: ClusterView): Iterable<Symptom> {
  const { quorum, subject: target } = view;
  // Where every node votes, a dead one's own finding says all.
  if (!quorum || quorum.allNodes) return;
  const down = quorum.voters.filter(({ up }) => !up).map(({ id }) => id);
  if (quorum.leader === null) {
    yield {
      rule: 'quorum_lost',
      severity: 'critical',
      target,
      cause: firstDown(
        view,
        quorum.voters.map(({ id }) => id),
      ),
      message: 'No controller answers, so no partition can get a new leader and no topic can be changed.',
      advice: `Start the controllers (${few(quorum.voters.map(({ id }) => id))}), and stop no broker until they are back.`,
    };
    return;
  }
  // A controller that is a broker too has a finding of its own.
  for (const id of down.filter((voter) => !isDown(view, voter))) {
    yield {
      rule: 'controller_down',
      severity: 'warning',
      target,
      variant: String(id),
      cause: `node ${id}`,
      message: `Controller ${id} does not follow the quorum. ${quorum.voters.length - down.length} of ${quorum.voters.length} are running, and ${majorityOf(quorum)} are needed.`,
      advice: 'Start it again, and stop no other controller until it has caught up.',
    };
  }
}

/** The gaps that no dead node explains. */
export function* incompleteView(view: ClusterView): Iterable<Symptom> {
  for (const { source, reason, node, forbidden } of view.gaps) {
    if (node !== undefined && isDown(view, node)) continue;
    yield {
      rule: 'incomplete_view',
      severity: 'warning',
      target: view.subject,
      variant: source,
      cause: node === undefined ? undefined : `node ${node}`,
      message: `${source}: ${reason}`,
      advice: forbidden
        ? "Give Sluice's login the permission, or silence this if it is meant to see only a part."
        : 'Check that source. Until it answers, Sluice may miss trouble behind it.',
      // A broker refuses some requests for a moment after it starts.
      holdMs: forbidden ? 0 : 10_000,
    };
  }
}

export function* diskFilling(view: ClusterView): Iterable<Symptom> {
  for (const { subject, snapshot, diskUse } of view.nodes.values()) {
    if (!snapshot.disk) continue;
    const { freeBytes, totalBytes } = snapshot.disk;
    const freeShare = freeBytes / totalBytes;
    const fullInMs = diskUse.rate ? (freeBytes / diskUse.rate) * 1000 : Infinity;
    const low = freeShare < 0.1 && freeBytes < 20 * GIB;
    if (!low && fullInMs > HOUR_MS) continue;
    const pace =
      fullInMs < 24 * HOUR_MS ? `, and will be full in about ${duration(fullInMs)} at this pace` : '';
    yield {
      rule: 'disk_filling',
      severity: low && (freeBytes < GIB || fullInMs < HOUR_MS) ? 'critical' : 'warning',
      target: subject,
      message: `The disk of node ${subject.name} has ${(freeBytes / GIB).toFixed(1)} GiB free (${Math.round(freeShare * 100)}%)${pace}.`,
      advice: 'Shorten retention, empty a topic or consumer that nobody needs, or add space.',
      holdMs: low ? 0 : 120_000,
    };
  }
}
