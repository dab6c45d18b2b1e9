import { amount, counted, duration } from '@/lib/support/words';
import type { ClusterView } from '../collecting/cluster-view';
import type { ConsumerTracker } from '../collecting/consumer-tracker';
import { subjectLabel } from '../collecting/subject';
import type { ClusterEvent, TopicSnapshot } from '@/lib/model/snapshot';
import { type Change, LEAD_UP_MS } from './episode';

const CHANGES_KEPT = 5000;
const MAX_VALUES_LENGTH = 300;

/** The settings that every sample shows, and so are noticed whoever changes them. */
const WATCHED: [name: string, read: (topic: TopicSnapshot) => number | null, show: typeof amount][] = [
  ['retention', ({ retentionMs }) => retentionMs, duration],
  ['minimum of in-sync replicas', ({ minInSyncReplicas }) => minInSyncReplicas, amount],
  ['number of partitions', ({ partitions }) => partitions.length || null, amount],
];

/** What has changed lately on a cluster, for a finding that may yet come of it. */
export class ChangeLog {
  /** Oldest first. */
  recent: Change[] = [];
  private readonly members = new WeakMap<ConsumerTracker, number>();

  noteAction(action: string, on: { subject: string | null; name?: string }, after: unknown): void {
    const isSetting = action.endsWith('.configure');
    // Viewers may read the settings of topics and channels, but not those of nodes.
    const settings = isSetting && on.subject !== null && after ? Object.entries(after) : [];
    const values = settings.map(([name, value]) => `${name} = ${JSON.stringify(value)}`).join(', ');
    const done = on.name === undefined ? action : `${action} on ${on.subject ?? `node ${on.name}`}`;
    const message = `Somebody ran ${done}${values && `: ${values.slice(0, MAX_VALUES_LENGTH)}`}.`;
    this.note({ atMs: Date.now(), kind: isSetting ? 'setting' : 'action', subject: on.subject, message });
  }

  private note(change: Change): void {
    if (this.recent.push(change) > 2 * CHANGES_KEPT) this.recent = this.recent.slice(-CHANGES_KEPT);
  }

  /** `before` is the topics of the sample before. */
  follow(view: ClusterView, before: readonly TopicSnapshot[], events: ClusterEvent[]): void {
    const { atMs } = view;
    for (const { kind, message, atMs } of events)
      if (kind === 'nodeDown' || kind === 'nodeUp') this.note({ atMs, kind: 'node', subject: null, message });
    const elections = events.filter(({ kind }) => kind === 'election').length;
    if (elections > 0)
      this.note({
        atMs,
        kind: 'election',
        subject: null,
        message: `${counted(elections, 'partition')} got a new leader.`,
      });
    // A finding may be dated well before it is raised.
    while (this.recent[0] && this.recent[0].atMs < atMs - 4 * LEAD_UP_MS) this.recent.shift();
    for (const consumer of view.consumers) this.followMembers(consumer, atMs);
    for (const earlier of before) {
      const topic = view.topics.get(earlier.name);
      if (!topic || topic.outOfSight) continue;
      for (const [name, read, show] of WATCHED) {
        const from = read(earlier);
        const to = read(topic.snapshot);
        if (from === to || from === null || to === null) continue;
        const subject = subjectLabel(topic.subject);
        const message = `The ${name} of ${subject} went from ${show(from)} to ${show(to)}.`;
        this.note({ atMs, kind: 'setting', subject, message });
      }
    }
  }

  private followMembers(consumer: ConsumerTracker, atMs: number): void {
    const from = this.members.get(consumer);
    const to = consumer.status.clientCount;
    if (from === to || to === null || consumer.outOfSight) return;
    this.members.set(consumer, to);
    if (from === undefined) return;
    const subject = subjectLabel(consumer.subject);
    const who = counted(Math.abs(to - from), consumer.subject.kind === 'group' ? 'member' : 'client');
    const message = `${who} ${to > from ? 'joined' : 'left'} ${subject}, which then had ${to}.`;
    this.note({ atMs, kind: 'members', subject, message, members: { from, to } });
  }
}
