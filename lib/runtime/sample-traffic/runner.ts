import { Worker } from 'node:worker_threads';
import type { Cluster, SampleTrafficFacet } from '@/lib/clusters/cluster';
import { isRefusal } from '@/lib/support/refusal';
import { takeTurns } from '@/lib/support/turns';
import type { Collector } from '@/lib/monitor/collecting/collector';
import { workerUrl } from '../installation';
import type { SampleLogin } from './login';
import { type SampleTopic, sampleTopics, type Throttle } from './plan';

const MAX_BACKLOG = 5000;
const MAX_DEAD_LETTERS = 500;
const MAX_BLOCKED = 25;
const RETENTION = {
  'retention.ms': '3600000',
  'retention.bytes': String(4 * 1024 ** 2),
  'segment.bytes': String(1024 ** 2),
};

/** Sets up the sample topics, and keeps real clients busy on them in a thread of their own. */
export class SampleTrafficRunner implements SampleTrafficFacet {
  private worker: Worker | undefined;
  private readonly inTurn = takeTurns();

  constructor(
    private readonly cluster: Cluster,
    private readonly collector: Collector,
    private readonly login: SampleLogin,
    private readonly onError: (error: unknown) => void,
  ) {
    collector.on('sample', () => this.worker?.postMessage(this.throttle()));
  }

  get running(): boolean {
    return this.worker !== undefined;
  }

  start(): Promise<void> {
    return this.inTurn(async () => {
      if (this.worker) return;
      await this.createTopics();
      this.worker = new Worker(workerUrl('sample-traffic'), {
        workerData: { addresses: this.cluster.addresses, login: this.login },
      })
        .on('error', this.onError)
        .on('exit', () => (this.worker = undefined));
      this.worker.postMessage(this.throttle());
    });
  }

  stop(): Promise<void> {
    return this.inTurn(async () => {
      const { worker } = this;
      if (!worker) return;
      const exited = new Promise((resolve) => worker.once('exit', resolve));
      // The worker first tries to leave its group, so that the group is seen to be empty at once.
      worker.postMessage('stop');
      await exited;
    });
  }

  private async createTopics(): Promise<void> {
    const unlessPresent = (error: unknown): void => {
      if (!isRefusal(error) || error.code !== 'already_exists') throw error;
    };
    for (const [name, { partitions, channels }] of Object.entries(sampleTopics)) {
      await this.cluster.topics.create({ name, partitions, config: RETENTION }).catch(unlessPresent);
      for (const [channel, settings] of Object.entries(channels)) {
        await this.cluster.channels?.create(name, channel, settings).catch(unlessPresent);
      }
    }
  }

  private throttle(): Throttle {
    const { topics } = this.collector.view;
    const isFull = (name: SampleTopic): boolean => (topics.get(name)?.backlog ?? 0) >= MAX_BACKLOG;
    return {
      full: (Object.keys(sampleTopics) as SampleTopic[]).filter(isFull),
      bounce: (topics.get('demo.emails')?.channels.get('sender')?.snapshot.dead ?? 0) < MAX_DEAD_LETTERS,
      block: (topics.get('demo.payments')?.channels.get('ledger')?.snapshot.blocked ?? 0) < MAX_BLOCKED,
    };
  }
}
