import { writeCommitRecord } from '@/lib/wire/kafka/consumer-protocol';
import { ignoreRefusal } from '@/lib/support/refusal';
import type { Topic } from '../topics/topic';
import type { Topics } from '../topics/topics';
import type { Commit } from './commits';
import type { Groups } from './groups';

export const OFFSETS_TOPIC = '__consumer_offsets';
/** It starts afresh once it holds this many records more than twice those that it began with. */
const SLACK_RECORDS = 20_000;

/**
 * Kafka's internal topic of commits, for the lag monitors that read it. Commits live in the catalogue,
 * so this is only a view of them: in memory, for Kafka clients alone, and empty until one of them reads it.
 */
export class OffsetsTopic {
  private opened: Topic | undefined;
  /** Null until it has had a reader. */
  private roomRecords: number | null = null;
  /** A deleted topic's commits are removed after its name is gone. */
  private readonly names = new Map<string, string>();

  constructor(
    private readonly topics: Topics,
    private readonly groups: () => Groups,
  ) {}

  /** As in Kafka, it is there from the first look for it or for a group's coordinator. A user's own topic of that name hides it. */
  get topic(): Topic | undefined {
    return this.topics.get(OFFSETS_TOPIC) ? undefined : this.opened;
  }

  open(): void {
    this.opened ??= this.topics.openUnlisted(OFFSETS_TOPIC, { 'cleanup.policy': 'compact' });
  }

  noteReader(): void {
    if (this.roomRecords === null) this.refill();
  }

  noteCommit(groupId: string, topicId: string, partition: number, commit: Commit | null): void {
    if (this.roomRecords === null) return;
    const topic = this.topics.byId(topicId)?.name ?? this.names.get(topicId);
    if (topic === undefined) return;
    this.names.set(topicId, topic);
    const record = writeCommitRecord({ groupId, topic, partition }, commit, this.topics.clock.now());
    this.opened!.publisher.publish([record]).catch(ignoreRefusal);
    if (--this.roomRecords < 0) this.refill();
  }

  /** Writes every commit again and drops what came before, which is all that compaction would achieve. */
  private refill(): void {
    this.roomRecords = Infinity;
    this.names.clear();
    this.topics.slices.addChore(this.refilling(this.opened!.partition(0).highWatermark));
  }

  private *refilling(from: number): Generator<void> {
    let count = 0;
    for (const groupId of this.groups().all.keys()) {
      for (const [topicId, commits] of this.groups().commitsOf(groupId)) {
        for (const [partition, commit] of commits) {
          count++;
          yield this.noteCommit(groupId, topicId, partition, commit);
        }
      }
    }
    this.opened!.partition(0).moveStart(from, from);
    this.roomRecords = count + SLACK_RECORDS;
  }
}
