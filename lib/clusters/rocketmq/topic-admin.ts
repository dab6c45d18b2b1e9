import type { MessagePosition, NewMessage } from '@/lib/model/message';
import type { NewTopic } from '@/lib/model/topic';
import { Refusal } from '@/lib/support/refusal';
import { writeProperties } from '@/lib/wire/rocketmq/stored-message';
import type { TopicsFacet } from '../cluster';
import { PartlyPublished } from '../partly-published';
import { propertiesOf } from './messages';
import { ServerRefusal, type Servers } from './servers';
import { type BrokerSet, onEach, type Queue, type Topology } from './topology';

const USUAL_QUEUES_A_BROKER = 8;
const MAX_QUEUES_A_BROKER = 1024;
const READ_WRITE = 6;
/** A broker would create a missing topic from the template that a request names, if that topic existed. */
const NO_TEMPLATE = 'SLUICE_NO_TEMPLATE';
/** It is stored, but its flush or its replica is late. */
const STORED_WITH_DOUBT = [10, 11, 12];

export class TopicAdmin implements TopicsFacet {
  private turn = 0;

  constructor(
    private readonly servers: Servers,
    private readonly topology: Topology,
  ) {}

  /** The queues are spread over all brokers. */
  async create({ name, partitions, replicas = 1, config = {} }: NewTopic): Promise<void> {
    if (replicas > 1 || Object.keys(config).length > 0)
      throw new Refusal(
        'unsupported',
        'In RocketMQ, replicas and retention belong to a broker, not to a topic.',
      );
    const brokers = await this.topology.allMasters();
    if (this.topology.knownQueues(name).length > 0)
      throw new Refusal('already_exists', `There is already a topic ${name}.`);
    const total = partitions ?? USUAL_QUEUES_A_BROKER * brokers.length;
    if (total > MAX_QUEUES_A_BROKER * brokers.length)
      throw new Refusal('invalid_partitions', `Use at most ${MAX_QUEUES_A_BROKER} queues for each broker.`);
    await onEach(brokers.slice(0, total), (broker) =>
      this.save(broker, name, Math.ceil((total - brokers.indexOf(broker)) / brokers.length)),
    );
  }

  async delete(topic: string): Promise<void> {
    const holders = (await this.topology.allMasters()).filter(({ topics }) => Object.hasOwn(topics, topic));
    await onEach(holders, ({ address }) => this.servers.call(address, 'deleteTopic', { topic }));
    // The name servers would go on giving its route.
    const clusters = [...new Set(holders.map(({ cluster }) => cluster))];
    const routes = this.topology.nameServers.flatMap((address) =>
      clusters.map((clusterName) => this.servers.call(address, 'deleteRoute', { topic, clusterName })),
    );
    await Promise.all(routes).catch((error: Error) => {
      throw new Refusal(
        'partial_failure',
        `The brokers deleted it, but a name server still gives its route. ${error.message}`,
      );
    });
  }

  /** Each queue gets its messages one at a time, so that they keep their order. */
  async publish(topic: string, messages: NewMessage[]): Promise<(MessagePosition | null)[]> {
    const properties = messages.map((message) => writeProperties(propertiesOf(message)));
    const queues = await this.topology.queues(topic);
    const byQueue = new Map<Queue, number[]>();
    messages.forEach((message, index) => {
      const queue = this.queueFor(message, queues);
      (byQueue.get(queue) ?? byQueue.set(queue, []).get(queue)!).push(index);
    });

    const landed: (MessagePosition | null)[] = [];
    let failure: Error | undefined;
    await Promise.all(
      [...byQueue].map(async ([queue, indexes]) => {
        for (const index of indexes) {
          if (failure) return;
          await this.send(topic, queue, messages[index]!, properties[index]!).then(
            (position) => (landed[index] = position),
            (error: Error) => (failure ??= error),
          );
        }
      }),
    );
    if (failure) throw landed.length > 0 ? new PartlyPublished(landed, messages.length, failure) : failure;
    return landed;
  }

  private queueFor({ key, partition }: NewMessage, queues: Queue[]): Queue {
    const writable = queues.filter((queue) => queue.writable);
    const online = writable.filter(({ broker }) => broker.problem === null);
    const queue =
      partition !== undefined
        ? queues[partition]
        : key
          ? writable[queueForKey(key, writable.length)]
          : (online[this.turn++ % online.length] ?? writable[0]);
    if (!queue?.writable)
      throw new Refusal('invalid_request', `The topic has no such queue that can be written to.`);
    if (queue.broker.problem !== null)
      throw new Refusal('partition_offline', `The broker ${queue.broker.name} is down.`);
    return queue;
  }

  private async send(
    topic: string,
    { broker, queueId, partition }: Queue,
    { value, delayMs }: NewMessage,
    properties: string,
  ): Promise<MessagePosition | null> {
    const request = {
      producerGroup: 'sluice-console',
      topic,
      defaultTopic: NO_TEMPLATE,
      defaultTopicQueueNums: 1,
      queueId,
      sysFlag: 0,
      bornTimestamp: Date.now(),
      flag: 0,
      properties,
    };
    const { code, fields } = await this.servers
      .call(broker.address, 'send', request, { body: value!, alsoFine: STORED_WITH_DOUBT })
      .catch((error: Error) => {
        throw error instanceof ServerRefusal
          ? error
          : new Refusal('outcome_unknown', `${error.message} The message may have arrived.`);
      });
    if (STORED_WITH_DOUBT.includes(code))
      throw new Refusal(
        'not_enough_replicas_after_append',
        `${broker.name} stored the message, but did not flush or replicate it in time.`,
      );
    // A delayed message gets its offset when it is due.
    return delayMs ? null : { partition, offset: Number(fields.queueOffset) };
  }

  private save({ address }: BrokerSet, topic: string, queues: number): Promise<unknown> {
    return this.servers.call(address, 'saveTopic', {
      topic,
      defaultTopic: NO_TEMPLATE,
      readQueueNums: queues,
      writeQueueNums: queues,
      perm: READ_WRITE,
      topicFilterType: 'SINGLE_TAG',
      order: false,
      attributes: '',
    });
  }
}

/** As the Java client's `SelectMessageQueueByHash` does with a string. */
function queueForKey(key: Uint8Array, queues: number): number {
  const units = Buffer.from(key).toString().split('');
  return Math.abs(units.reduce((hash, unit) => (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0, 0) % queues);
}
