import type { Behaviour, Clock, Console, TopicPlan, Venue } from './drill';

export interface Consumer {
  behaviour: Behaviour;
  stop(): Promise<void>;
}

/** What one drill has on one venue: names of its own, and traffic that ends with the run. */
export class Scene {
  topic: string;
  consumer: string;
  private closed = false;
  private readonly consumers = new Set<Consumer>();

  constructor(
    /** Begins every name of this scene, and of no other. */
    readonly prefix: string,
    readonly venue: Venue,
    readonly clock: Clock,
    private readonly sluice: Console,
  ) {
    this.topic = `${prefix}topic`;
    this.consumer = `${prefix}consumer`;
  }

  /** As a finding names the scene's consumer. */
  get subject(): string {
    if (this.venue.consumerKind === 'queue') return `queue ${this.topic}`;
    return this.venue.consumerKind === 'group'
      ? `group ${this.consumer}`
      : `channel ${this.topic}/${this.consumer}`;
  }

  create(plan: TopicPlan = {}, topic = this.topic): Promise<void> {
    return this.venue.createTopic(topic, this.consumer, plan);
  }

  send(count: number, partition?: number, topic = this.topic): Promise<void> {
    return this.venue.send(topic, Array<string>(count).fill('work'), partition);
  }

  /** Publishes until the run ends, at a rate that the drill may change. */
  feed(perSecond: number, { topic = this.topic, partition }: { topic?: string; partition?: number } = {}) {
    const flow = { perSecond };
    this.every(1000, async () => flow.perSecond > 0 && (await this.send(flow.perSecond, partition, topic)));
    return flow;
  }

  async consume(behaviour: Behaviour = {}, topics = [this.topic]): Promise<Consumer> {
    const stop = await this.venue.consume(this.consumer, topics, behaviour);
    const consumer: Consumer = {
      behaviour,
      stop: async () => void (this.consumers.delete(consumer) && (await stop())),
    };
    this.consumers.add(consumer);
    return consumer;
  }

  /** A topic with steady traffic, whose consumer has been at work for some seconds. */
  async healthy(perSecond = 5, plan: TopicPlan = {}): Promise<Consumer> {
    await this.create(plan);
    const consumer = await this.consume();
    this.feed(perSecond);
    await this.sleep(12_000);
    return consumer;
  }

  /** Repeats a step until the run ends, or until the function that it gives is called. As in any client, a failure is tried again. */
  every(ms: number, step: () => Promise<unknown>): () => Promise<void> {
    let stopped = false;
    const running = (async () => {
      while (!this.closed && !stopped) {
        const startedAtMs = this.clock.now();
        await step().catch(() => undefined);
        await this.sleep(Math.max(100, startedAtMs + ms - this.clock.now()));
      }
    })();
    return () => ((stopped = true), running);
  }

  sleep(ms: number): Promise<void> {
    return this.clock.sleep(ms);
  }

  async untilCaughtUp(): Promise<void> {
    while (!this.closed && !(await this.sluice.isCaughtUp(this.venue.cluster, this.prefix)))
      await this.sleep(1000);
  }

  /** As a careful operator does between two restarts. */
  async untilNodesAreWell(): Promise<void> {
    const isAboutNodes = ({ target }: { target: { kind: string } }) =>
      ['node', 'cluster'].includes(target.kind);
    for (let waited = 0; waited < 120; waited++) {
      await this.sleep(1000);
      if (waited >= 3 && !this.sluice.findings(this.venue.cluster).some(isAboutNodes)) return;
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled([...this.consumers].map((consumer) => consumer.stop()));
  }
}
