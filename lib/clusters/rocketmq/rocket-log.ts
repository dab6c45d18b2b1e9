import { setTimeout as sleep } from 'node:timers/promises';
import type { MessagePosition, StoredMessage } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import { answerCodes } from '@/lib/wire/rocketmq/remoting';
import { readStoredMessages, type RocketMessage } from '@/lib/wire/rocketmq/stored-message';
import type { LogFacet, PartitionRange } from '../cluster';
import { queueOfKey, topicOffsets } from './answers';
import { toStored } from './messages';
import { READING_GROUP } from './names';
import type { Servers } from './servers';
import type { Queue, Topology } from './topology';

/** A broker gives at most this many for one pull, so a read makes several at once. */
const PULL_MESSAGES = 32;
const MAX_PULLS_AT_ONCE = 16;
/** Send a subscription with the pull, and neither wait nor commit. */
const PULL_FLAGS = 4;
const POLL_MS = 250;

export class RocketLog implements LogFacet {
  constructor(
    private readonly servers: Servers,
    private readonly topology: Topology,
  ) {}

  /** RocketMQ gives a topic no id. The numbers of its queues, at least, hold only while their layout does. */
  async identify(topic: string): Promise<string> {
    return (await this.topology.queues(topic))
      .map(({ broker, queueId }) => `${broker.name}/${queueId}`)
      .join();
  }

  async ranges(topic: string): Promise<PartitionRange[]> {
    return this.rangesOf(topic, await this.topology.queues(topic));
  }

  async rangesOf(topic: string, queues: Queue[]): Promise<PartitionRange[]> {
    const brokers = new Set(queues.map(({ broker }) => broker).filter(({ problem }) => problem === null));
    const ranges = await Promise.all(
      [...brokers].map(async (broker) => {
        const answer = await this.servers
          .read(broker.address, 'topicOffsets', { topic }, topicOffsets)
          .catch(() => null);
        const first = queues.find((queue) => queue.broker === broker)!.partition;
        return Object.entries(answer?.offsetTable ?? {})
          .map(([key, { minOffset, maxOffset }]) => ({
            partition: first + queueOfKey(key).queueId,
            startOffset: minOffset,
            endOffset: maxOffset,
          }))
          .filter(({ partition }) => queues[partition]?.broker === broker);
      }),
    );
    return ranges.flat().sort((a, b) => a.partition - b.partition);
  }

  async offsetAt(topic: string, partition: number, timestamp: number): Promise<number> {
    const { broker, queueId } = await this.topology.queue(topic, partition);
    return Number(
      (await this.servers.call(broker.address, 'offsetAtTime', { topic, queueId, timestamp })).fields.offset,
    );
  }

  async read(
    topic: string,
    partition: number,
    offset: number,
    maxBytes: number,
  ): Promise<{ messages: StoredMessage[]; nextOffset: number }> {
    const queue = await this.topology.queue(topic, partition);
    const first = await this.pull(topic, queue, offset);
    // The first pull shows how many fit into one, and so where the next ones begin.
    const step = first.nextOffset - offset;
    const more =
      step === 0
        ? 0
        : Math.min(
            MAX_PULLS_AT_ONCE,
            maxBytes / first.bytes - 1,
            Math.ceil((first.endOffset - first.nextOffset) / step),
          );
    const later = await Promise.all(
      Array.from({ length: Math.max(0, more) }, (_, index) =>
        this.pull(topic, queue, first.nextOffset + index * step, step),
      ),
    );

    const messages: StoredMessage[] = [];
    let nextOffset = offset;
    let bytes = 0;
    for (const pulled of [first, ...later]) {
      if (pulled.offset !== nextOffset) break;
      for (const message of pulled.messages) {
        // Compressed bodies may be far larger than the pull that brought them.
        if (bytes >= maxBytes) return { messages, nextOffset: message.queueOffset };
        messages.push(toStored(message, partition));
        bytes += messages.at(-1)!.value!.length;
      }
      nextOffset = pulled.nextOffset;
    }
    return { messages, nextOffset };
  }

  async waitBeyond(topic: string, positions: MessagePosition[], timeoutMs: number): Promise<void> {
    for (
      const deadlineMs = performance.now() + timeoutMs;
      performance.now() < deadlineMs;
      await sleep(POLL_MS)
    ) {
      const ends = new Map(
        (await this.ranges(topic)).map(({ partition, endOffset }) => [partition, endOffset]),
      );
      if (positions.some(({ partition, offset }) => (ends.get(partition) ?? 0) > offset)) return;
    }
  }

  async pull(
    topic: string,
    { broker, queueId }: Queue,
    offset: number,
    maxMsgNums = PULL_MESSAGES,
  ): Promise<{
    offset: number;
    messages: RocketMessage[];
    nextOffset: number;
    endOffset: number;
    bytes: number;
  }> {
    const request = {
      consumerGroup: READING_GROUP,
      topic,
      queueId,
      queueOffset: offset,
      maxMsgNums,
      sysFlag: PULL_FLAGS,
      commitOffset: 0,
      suspendTimeoutMillis: 0,
      subscription: '*',
      subVersion: 0,
      expressionType: 'TAG',
    };
    const alsoFine = [answerCodes.nothingNew, answerCodes.retryAtOnce, answerCodes.offsetMoved];
    const { code, fields, body } = await this.servers.call(broker.address, 'pull', request, { alsoFine });
    if (offset < Number(fields.minOffset))
      throw new Refusal('offset_out_of_range', `The queue starts at offset ${fields.minOffset}.`);
    return {
      offset,
      messages: code === answerCodes.success ? readStoredMessages(body) : [],
      nextOffset: Math.max(offset, Number(fields.nextBeginOffset)),
      endOffset: Number(fields.maxOffset),
      bytes: body.length + 1,
    };
  }
}
