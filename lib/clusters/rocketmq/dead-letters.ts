import { Refusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';
import type { DeadLetterSpan, GroupDeadLettersFacet } from '../cluster';
import { PartlyPublished } from '../partly-published';
import { allCommits } from './answers';
import { deadLetterTopicOf, READING_GROUP, retryTopicOf } from './names';
import type { RocketLog } from './rocket-log';
import type { Servers } from './servers';
import type { TopicAdmin } from './topic-admin';
import type { Topology } from './topology';

const BATCH_BYTES = 256 * 1024;

/**
 * RocketMQ cannot delete a dead letter. So how far they have been dealt with is kept on the broker, as a
 * commit of the built-in reading group on the group's dead-letter topic.
 */
export class DeadLetters implements GroupDeadLettersFacet {
  constructor(
    private readonly servers: Servers,
    private readonly topology: Topology,
    private readonly log: RocketLog,
    private readonly topics: TopicAdmin,
  ) {}

  async waiting(group: string): Promise<DeadLetterSpan[]> {
    const topic = deadLetterTopicOf(group);
    await this.topology.allMasters();
    const queues = this.topology.knownQueues(topic);
    const ranges = await this.log.rangesOf(topic, queues);
    if (ranges.length < queues.length)
      throw new Refusal('unavailable', 'A broker did not tell its dead letters. Try again.');
    return Promise.all(
      ranges.map(async ({ partition, startOffset, endOffset }) => {
        const { broker, queueId } = queues[partition]!;
        const { offsetTable } = await this.servers.read(broker.address, 'allCommits', {}, allCommits);
        return {
          partition,
          low: Math.max(startOffset, offsetTable[`${topic}@${READING_GROUP}`]?.[queueId] ?? 0),
          high: endOffset,
        };
      }),
    );
  }

  /** Through its retry topic, which only this group reads. Its clients see each under its original topic. */
  async replay(group: string, spans: DeadLetterSpan[]): Promise<number> {
    const topic = deadLetterTopicOf(group);
    let replayed = 0;
    try {
      for (const { partition, low, high } of spans) {
        for (let offset = low; offset < high;) {
          const read = await this.log.read(topic, partition, offset, BATCH_BYTES);
          if (read.nextOffset <= offset)
            throw new Refusal('unavailable', 'The broker gave no more dead letters.');
          for (const { key, value, headers, offset: at } of read.messages.filter(
            (message) => message.offset < high,
          )) {
            await this.topics.publish(retryTopicOf(group), [{ key, value, headers }]);
            replayed++;
            await this.markUpTo(topic, partition, at + 1);
          }
          offset = read.nextOffset;
        }
      }
    } catch (error) {
      if (replayed === 0) throw error;
      const { message } = error instanceof PartlyPublished ? error.cause : (error as Error);
      throw new Refusal(
        'partial_failure',
        `It stopped after ${counted(replayed, 'dead letter')}. ${message}`,
      );
    }
    return replayed;
  }

  async dismiss(group: string, spans: DeadLetterSpan[]): Promise<void> {
    for (const { partition, high } of spans) await this.markUpTo(deadLetterTopicOf(group), partition, high);
  }

  private async markUpTo(topic: string, partition: number, commitOffset: number): Promise<void> {
    const { broker, queueId } = await this.topology.queue(topic, partition);
    await this.servers.call(broker.address, 'writeCommit', {
      consumerGroup: READING_GROUP,
      topic,
      queueId,
      commitOffset,
    });
  }
}
