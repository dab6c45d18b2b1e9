import type { Topic } from '../topics/topic';
import type { Topics } from '../topics/topics';
import type { GroupTopics } from './group-topics';

/** The topics as Kafka clients see them: without the ephemeral ones, which are NSQ's, and with `__consumer_offsets`. */
export class KafkaTopics implements GroupTopics {
  constructor(
    private readonly topics: Topics,
    private readonly internal: () => Topic | undefined,
  ) {}

  get revision(): number {
    return this.topics.revision;
  }

  *[Symbol.iterator](): Iterator<Topic> {
    for (const topic of [...this.topics, this.internal()]) if (topic && !topic.ephemeral) yield topic;
  }

  get(name: string): Topic | undefined {
    return this.visible(this.topics.get(name), (topic) => topic.name === name);
  }

  byId(id: string): Topic | undefined {
    return this.visible(this.topics.byId(id), (topic) => topic.id === id);
  }

  isInternal(topic: Topic): boolean {
    return topic === this.internal();
  }

  private visible(listed: Topic | undefined, isWanted: (topic: Topic) => boolean): Topic | undefined {
    if (listed) return listed.ephemeral ? undefined : listed;
    const internal = this.internal();
    return internal && isWanted(internal) ? internal : undefined;
  }
}
