import type { KnownNode } from '@/lib/model/snapshot';
import { Refusal } from '@/lib/support/refusal';
import { Breaker } from '../breaker';
import type { RosterFacet } from '../cluster';
import { explanationOf, nobodyAnswers } from '../connection-problem';
import { clusterInfo, type TopicConfig, topicConfigs } from './answers';
import { ServerRefusal, type Servers } from './servers';

const FRESH_MS = 3000;
const MASTER = '0';
const READ_WRITE = 6;

/** A master and its replicas, which share a name and hold the same queues. */
export interface BrokerSet {
  name: string;
  cluster: string;
  /** The master's, or the last that it had. */
  address: string;
  /** By broker id. One that the name servers no longer list is kept, as not registered. */
  replicas: Map<string, { address: string; registered: boolean }>;
  /** Why the master cannot be asked. Its topics are then those that it was last seen to hold. */
  problem: string | null;
  topics: Record<string, TopicConfig>;
  breaker: Breaker;
}

export interface Queue {
  /** Its place among the topic's queues on all brokers, in the order that RocketMQ's own clients use. */
  partition: number;
  broker: BrokerSet;
  queueId: number;
  writable: boolean;
}

/** Which brokers there are, and which queues each holds. A name server forgets a dead broker, but this does not. */
export class Topology implements RosterFacet {
  /** In order of name. */
  brokers: BrokerSet[] = [];
  /** The name servers that did not answer, with their reasons. */
  silent: [address: string, error: unknown][] = [];
  private refreshedAtMs = -Infinity;
  private readonly breakers: Breaker[];

  constructor(
    private readonly servers: Servers,
    readonly nameServers: string[],
  ) {
    this.breakers = nameServers.map(() => new Breaker());
  }

  get masters(): BrokerSet[] {
    return this.brokers.filter(({ problem }) => problem === null);
  }

  async refresh(): Promise<void> {
    const answers = await Promise.allSettled(
      this.nameServers.map((address, index) =>
        this.breakers[index]!.run(() => this.servers.read(address, 'clusterInfo', {}, clusterInfo)),
      ),
    );
    this.silent = answers.flatMap((answer, index) =>
      answer.status === 'rejected' ? [[this.nameServers[index]!, answer.reason]] : [],
    );
    if (this.silent.length === answers.length) throw nobodyAnswers('name server', this.silent);
    for (const { replicas } of this.brokers)
      for (const replica of replicas.values()) replica.registered = false;
    for (const answer of answers) {
      if (answer.status === 'rejected') continue;
      for (const [name, { cluster, brokerAddrs }] of Object.entries(answer.value.brokerAddrTable))
        this.register(name, cluster, brokerAddrs);
    }
    await Promise.all(this.brokers.map((broker) => this.readTopics(broker)));
    this.refreshedAtMs = performance.now();
  }

  /** As last seen. Empty if there is no such topic. */
  knownQueues(topic: string): Queue[] {
    const queues: Queue[] = [];
    for (const broker of this.brokers) {
      if (!Object.hasOwn(broker.topics, topic)) continue;
      const { readQueueNums, writeQueueNums, perm } = broker.topics[topic]!;
      for (let queueId = 0; queueId < Math.max(readQueueNums, writeQueueNums); queueId++)
        queues.push({
          partition: queues.length,
          broker,
          queueId,
          writable: queueId < writeQueueNums && (perm & 2) !== 0,
        });
    }
    return queues;
  }

  async queues(topic: string): Promise<Queue[]> {
    if (performance.now() - this.refreshedAtMs > FRESH_MS || this.knownQueues(topic).length === 0)
      await this.refresh();
    const queues = this.knownQueues(topic);
    if (queues.length === 0) throw new Refusal('not_found', `There is no topic "${topic.slice(0, 300)}".`);
    return queues;
  }

  async queue(topic: string, partition: number): Promise<Queue> {
    const queue = (await this.queues(topic))[partition];
    if (!queue) throw new Refusal('not_found', `${topic} has no queue ${partition}.`);
    if (queue.broker.problem !== null)
      throw new Refusal('partition_offline', `Its broker, ${queue.broker.name}, is down.`);
    return queue;
  }

  /** For a change that must reach every broker, so that none keeps the old state unseen. */
  async allMasters(): Promise<BrokerSet[]> {
    await this.refresh();
    const down = this.brokers.find(({ problem }) => problem !== null);
    if (down)
      throw new Refusal(
        'unavailable',
        `The broker ${down.name} is down, so nothing was changed. Start or retire it first.`,
      );
    if (this.brokers.length === 0)
      throw new Refusal('unavailable', 'No broker is registered with the name servers.');
    return this.brokers;
  }

  list(): KnownNode[] {
    return this.brokers.map(({ name, address, topics }) => ({
      address: name,
      foundThrough: address,
      retired: false,
      topics: Object.entries(topics).map(([topic, config]) => ({
        name: topic,
        channels: [],
        partitions: Math.max(config.readQueueNums, config.writeQueueNums),
      })),
    }));
  }

  recall(nodes: KnownNode[]): void {
    for (const { address: name, foundThrough, topics } of nodes) {
      this.register(name, '', { [MASTER]: foundThrough }).topics = Object.fromEntries(
        topics.map(({ name: topic, partitions = 0 }) => [
          topic,
          { readQueueNums: partitions, writeQueueNums: partitions, perm: READ_WRITE },
        ]),
      );
    }
  }

  retire(node: string): void {
    const [name, id] = node.split(':');
    if (id) this.brokers.find((broker) => broker.name === name)?.replicas.delete(id);
    else this.brokers = this.brokers.filter((broker) => broker.name !== name);
  }

  private register(
    name: string,
    cluster: string,
    { [MASTER]: address, ...replicas }: Record<string, string>,
  ): BrokerSet {
    let broker = this.brokers.find((each) => each.name === name);
    if (!broker) {
      const breaker = new Breaker((error) => !(error instanceof ServerRefusal));
      broker = {
        name,
        cluster,
        address: '',
        replicas: new Map(),
        problem: 'It has not answered yet.',
        topics: {},
        breaker,
      };
      this.brokers = [...this.brokers, broker].sort((a, b) => (a.name < b.name ? -1 : 1));
    }
    Object.assign(broker, { cluster, address: address ?? broker.address });
    // After a failover, a former replica is the master.
    for (const [id, replica] of broker.replicas) if (replica.address === address) broker.replicas.delete(id);
    for (const [id, replica] of Object.entries(replicas))
      broker.replicas.set(id, { address: replica, registered: true });
    return broker;
  }

  private async readTopics(broker: BrokerSet): Promise<void> {
    try {
      if (!broker.address) throw new Refusal('unavailable', 'It has replicas, but no master.');
      const answer = await broker.breaker.run(() =>
        this.servers.read(broker.address, 'topicConfigs', {}, topicConfigs),
      );
      Object.assign(broker, { topics: answer.topicConfigTable, problem: null });
    } catch (error) {
      broker.problem = explanationOf(error);
    }
  }
}

/** Runs a change on each broker, and says which took it if not all did. */
export async function onEach(
  brokers: BrokerSet[],
  change: (broker: BrokerSet) => Promise<unknown>,
): Promise<void> {
  const results = await Promise.allSettled(brokers.map(change));
  const failures = results.flatMap((result, index) =>
    result.status === 'rejected' ? [{ name: brokers[index]!.name, error: result.reason as Error }] : [],
  );
  const [first] = failures;
  if (!first) return;
  if (failures.length === brokers.length) throw first.error;
  throw new Refusal(
    'partial_failure',
    `It did not take effect on ${failures.map(({ name }) => name).join(', ')}. ${first.error.message}`,
  );
}
