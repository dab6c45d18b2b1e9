import type { ClusterSnapshot } from '../../../lib/model/snapshot';
import { channelOf, nodeOf, snapshotOf, topicOf } from '../../../lib/model/testing/snapshots';
import { type Behaviour, POISON, type Venue } from '../drill';

const NODES = ['a:4151', 'b:4151'];

/** A topic with one channel. */
class Queue {
  topicPaused = false;
  paused = false;
  published = 0;
  held: string[] = [];
  waiting: string[] = [];
  counters = { finished: 0, requeued: 0, dead: 0 };
  readonly clients = new Set<{ behaviour: Behaviour }>();

  constructor(readonly channel: string) {}

  step(): void {
    if (!this.topicPaused) this.waiting.push(...this.held.splice(0));
    for (const { behaviour } of this.paused ? [] : this.clients) {
      if (behaviour.failing) this.counters.requeued += this.waiting.length;
      if (behaviour.failing || behaviour.hung) continue;
      for (const body of this.waiting.splice(0, behaviour.perSecond ?? Infinity))
        this.counters[body === POISON ? 'dead' : 'finished']++;
    }
  }
}

/** Two nodes with a share of every queue each, which move on a second at a time. */
export class QueueCluster {
  readonly id = 'queues';
  private readonly queues = new Map<string, Queue>();
  private readonly nodes = new Map(NODES.map((id) => [id, { up: true }]));

  readonly venue: Omit<Venue, 'skip' | 'addPartitions'> = {
    cluster: this.id,
    consumerKind: 'channel',
    features: ['channels', 'topicPausing', 'consumerPausing', 'deadLetters', 'separateQueues'],
    createTopic: async (topic, channel) => void this.queues.set(topic, new Queue(channel)),
    send: async (topic, bodies) => {
      const queue = this.queues.get(topic)!;
      queue.published += bodies.length;
      queue.held.push(...bodies);
    },
    consume: async (_, [topic], behaviour) => {
      const { clients } = this.queues.get(topic!)!;
      const client = { behaviour };
      clients.add(client);
      return async () => void clients.delete(client);
    },
    pauseTopic: async (topic, paused) => void (this.queues.get(topic)!.topicPaused = paused),
    pauseConsumer: async (topic, _, paused) => void (this.queues.get(topic)!.paused = paused),
    nodes: {
      ids: NODES,
      stop: async (id) => void this.nodes.set(id, { up: false }),
      start: async (id) => void this.nodes.set(id, { up: true }),
      retire: async (id) => void this.nodes.delete(id),
    },
  };

  step(): void {
    for (const queue of this.queues.values()) queue.step();
  }

  snapshot = async (): Promise<ClusterSnapshot> => {
    const silentNodes = [...this.nodes].filter(([, { up }]) => !up).map(([id]) => id);
    const topics = Array.from(this.queues, ([name, queue]) => {
      const { topicPaused, paused, published, held, waiting, counters, clients } = queue;
      const channel = channelOf(queue.channel, clients.size, {
        ...counters,
        paused,
        depth: waiting.length,
        silentNodes,
      });
      return topicOf(name, [], {
        paused: topicPaused,
        published,
        held: held.length,
        channels: [channel],
        silentNodes,
      });
    });
    return snapshotOf(Date.now(), {
      nodes: Array.from(this.nodes, ([id, { up }]) => nodeOf(0, { id, up })),
      topics,
      gaps: silentNodes.map((node) => ({ source: `nsqd ${node}`, reason: 'It does not answer.', node })),
    });
  };
}
