import { counted, duration } from '@/lib/support/words';
import type { ClusterView } from '../../collecting/cluster-view';
import type { Symptom } from './rule';

const GIB = 1024 ** 3;
const HOUR_MS = 3_600_000;

export function* nodeDown(view: ClusterView): Iterable<Symptom> {
  for (const { subject, snapshot, load } of view.nodes.values()) {
    if (snapshot.up) continue;
    const cause = snapshot.problem
      ? ` (${snapshot.problem.replace(`${subject.name}: `, '').replace(/\.$/, '')})`
      : '';
    const copies = load.replicas > 0 ? ` It holds a copy of ${counted(load.replicas, 'partition')}.` : '';
    yield {
      rule: 'node_down',
      // Without replication, nothing stands in for it.
      severity: view.totals?.partitions === 0 && view.topics.size > 0 ? 'critical' : 'warning',
      target: subject,
      message: `Node ${subject.name} is down${cause}.${copies}`,
      advice:
        view.totals?.partitions === 0
          ? 'Start it again.'
          : 'Start it again, and stop no other node until it has caught up.',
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
