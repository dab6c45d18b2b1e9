import type { Cancel } from '../clock';
import type { Assignee, PartitionKey } from './assignors';
import type { GroupMember } from './group';
import type { GroupTopic, GroupTopics } from './group-topics';

export type PartitionsByTopic = { id: string; partitions: number[] }[];

export interface TopicPattern {
  text: string;
  matches(topic: string): boolean;
  mayRead(topic: string): boolean;
}

export interface ConsumerTerms {
  clientId: string;
  clientHost: string;
  rackId: string | null;
  rebalanceTimeoutMs: number;
  topicNames: string[];
  pattern: TopicPattern | null;
  assignor: string | null;
}

/** A member of a group in the consumer protocol. */
export class ConsumerMember implements GroupMember, Assignee {
  epoch = 0;
  /** An answer may be lost, so the epoch before is accepted too. */
  previousEpoch = -1;
  /** What it is to have, what it has been told that it has, and what it has yet to give up. */
  target = new Set<PartitionKey>();
  assigned = new Set<PartitionKey>();
  revoking = new Set<PartitionKey>();
  /** Those of its subscription that exist. */
  topics: GroupTopic[] = [];
  cancelSession: Cancel | null = null;
  cancelRevocation: Cancel | null = null;

  constructor(
    public id: string,
    readonly instanceId: string | null,
    public terms: ConsumerTerms,
    private readonly catalog: GroupTopics,
  ) {}

  get rank(): string {
    return this.instanceId ?? this.id;
  }

  get isAssigned(): boolean {
    return this.assigned.size + this.revoking.size > 0;
  }

  get subscription(): string[] {
    return [...new Set([...this.terms.topicNames, ...this.topics.map(({ name }) => name)])];
  }

  get owned(): { topic: string; partitions: number[] }[] {
    return this.named([...this.assigned, ...this.revoking]).map(({ name, partitions }) => ({
      topic: name,
      partitions,
    }));
  }

  /** Leaves out the topics that are gone. */
  named(keys: Iterable<PartitionKey>): (PartitionsByTopic[number] & { name: string })[] {
    return byTopic(keys).flatMap((each) => {
      const topic = this.catalog.byId(each.id);
      return topic ? { ...each, name: topic.name } : [];
    });
  }

  /** Members mostly have the same pattern, and share its matches through `byPattern`. */
  findTopics(byPattern = new Map<string, GroupTopic[]>()): void {
    const { topicNames, pattern } = this.terms;
    const named = topicNames.flatMap((name) => this.catalog.get(name) ?? []);
    if (pattern && !byPattern.has(pattern.text))
      byPattern.set(
        pattern.text,
        [...this.catalog].filter(({ name }) => pattern.matches(name)),
      );
    const matched = pattern ? byPattern.get(pattern.text)!.filter(({ name }) => pattern.mayRead(name)) : [];
    this.topics = [...new Set([...named, ...matched])];
  }
}

export function keysOf(topics: PartitionsByTopic): PartitionKey[] {
  return topics.flatMap(({ id, partitions }) => partitions.map((partition) => `${id}/${partition}`));
}

export function byTopic(keys: Iterable<PartitionKey>): PartitionsByTopic {
  const topics = new Map<string, number[]>();
  for (const key of keys) {
    const [id, partition] = key.split('/') as [string, string];
    (topics.get(id) ?? topics.set(id, []).get(id)!).push(Number(partition));
  }
  return [...topics].map(([id, partitions]) => ({ id, partitions: partitions.sort((a, b) => a - b) }));
}
