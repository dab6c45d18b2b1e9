/** The facets that stand in for Kafka's shell tools. */
import type { LogDirectory, Producer, Quota, ScramMechanism, ScramUser } from '@/lib/model/kafka-admin';
import type { OpenTransaction } from '@/lib/model/snapshot';
import type { ConfigChanges } from '@/lib/model/topic';

export interface TransactionsFacet {
  /** Those that a coordinator knows to be open. A snapshot adds the hanging ones. */
  list(): Promise<OpenTransaction[]>;
  /** Who has written to the topic with a producer id, for as long as its partitions remember. */
  producers(topic: string): Promise<Producer[]>;
  /** Refuses if that very transaction has ended, even where its producer has begun another. */
  abort(transaction: OpenTransaction): Promise<void>;
}

export interface GroupRepairsFacet {
  /** Works while the group has members, if none of them subscribes to the topic. */
  forgetTopic(group: string, topic: string, partitions: number[]): Promise<void>;
  removeStaticMember(group: string, instanceId: string): Promise<void>;
}

export interface TrimmingFacet {
  /** `starts` is by partition. One that it leaves out keeps all. */
  deleteBefore(topic: string, starts: Record<number, number>): Promise<void>;
}

export interface NodeTuningFacet {
  alter(node: number, changes: ConfigChanges, options?: { validateOnly: boolean }): Promise<void>;
  logDirectories(node: number): Promise<LogDirectory[]>;
}

export interface QuotasFacet {
  list(): Promise<Quota[]>;
  /** A null limit is removed. */
  set(quota: Quota): Promise<void>;
}

export interface ScramUsersFacet {
  list(): Promise<ScramUser[]>;
  set(name: string, mechanism: ScramMechanism, password: string): Promise<void>;
  delete(name: string, mechanism: ScramMechanism): Promise<void>;
}
