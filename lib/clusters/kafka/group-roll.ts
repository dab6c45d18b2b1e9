import type { Gap, GroupSnapshot } from '@/lib/model/snapshot';
import { counted, few } from '@/lib/support/words';
import type { TopicMetadata } from './brokers';

const COMMITS_TOPIC = '__consumer_offsets';
/** While groups move to a new coordinator, no broker lists them. */
const HANDOVER_MS = 10_000;

export interface GroupAnswers {
  /** By coordinator. A broker that did not answer is missing. */
  groups: Map<number, GroupSnapshot[]>;
  /** Whether every broker of the cluster answered. */
  complete: boolean;
}

/** Keeps a group listed while its coordinator cannot be asked, since only an answer shows that it is gone. */
export class GroupRoll {
  private known = new Map<string, { coordinator: number; group: GroupSnapshot }>();
  private coordinators = '';
  private handoverAtMs = 0;

  call(
    { groups, complete }: GroupAnswers,
    topics: TopicMetadata[],
  ): { groups: GroupSnapshot[]; gaps: Gap[] } {
    const commitLog = topics.find(({ name }) => name === COMMITS_TOPIC)?.partitions;
    const coordinators =
      commitLog
        ?.map(({ index, leaderId }) => `${index}:${leaderId}`)
        .sort()
        .join() ?? '';
    if (this.coordinators && coordinators !== this.coordinators) this.handoverAtMs = Date.now();
    this.coordinators = coordinators;
    const offline = commitLog?.filter(({ leaderId }) => leaderId < 0) ?? [];
    const inDoubt = !complete || offline.length > 0 || Date.now() - this.handoverAtMs < HANDOVER_MS;

    const before = this.known;
    this.known = new Map();
    for (const [coordinator, listed] of groups) {
      for (const group of listed) {
        if (!group.problem) this.known.set(group.id, { coordinator, group });
        else if (!this.known.has(group.id))
          this.known.set(group.id, {
            coordinator,
            group: unread(before.get(group.id)?.group ?? group, group.problem),
          });
      }
    }
    for (const [id, { coordinator, group }] of before) {
      // Without sight of the commits' topic, nothing tells whether a dead coordinator has a successor.
      if (!this.known.has(id) && (inDoubt || (!commitLog && !groups.has(coordinator))))
        this.known.set(id, { coordinator, group: unread(group, 'Its coordinator does not answer.') });
    }
    const all = Array.from(this.known.values(), ({ group }) => group);
    return { groups: all, gaps: [...coordinatorGaps(offline), ...permissionGaps(all)] };
  }

  /** The console has deleted it. */
  forget(group: string): void {
    this.known.delete(group);
  }
}

function unread(group: GroupSnapshot, problem: string): GroupSnapshot {
  return {
    ...group,
    problem,
    state: 'Unknown',
    generation: null,
    members: [],
    partitions: group.partitions.map(({ topic, partition }) => ({
      topic,
      partition,
      committed: null,
      owner: null,
      nextTimestampMs: null,
    })),
  };
}

function coordinatorGaps(offline: TopicMetadata['partitions']): Gap[] {
  if (offline.length === 0) return [];
  const reason = `${counted(offline.length, 'partition')} of ${COMMITS_TOPIC} ${offline.length === 1 ? 'is' : 'are'} offline, so some groups cannot be listed.`;
  return [{ source: 'Group coordinators', reason, node: offline[0]!.replicas[0] }];
}

function permissionGaps(groups: GroupSnapshot[]): Gap[] {
  const hidden = groups.filter(({ membersHidden }) => membersHidden).map(({ id }) => id);
  if (hidden.length === 0) return [];
  const reason = `Kafka hides the members and part of the lag of ${few(hidden.sort())}, because Sluice may not describe every topic that is read.`;
  return [{ source: 'Consumer groups', reason, forbidden: true }];
}
