import { Worker } from 'node:worker_threads';
import type { Cluster, SampleTrafficFacet } from '@/lib/clusters/cluster';
import { SchemasFacet } from '@/lib/clusters/schema-registry/schemas-facet';
import type { SampleScene } from '@/lib/model/api/choices';
import type { HttpServiceSettings } from '@/lib/model/http-service';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import { takeTurns } from '@/lib/support/turns';
import type { Collector } from '@/lib/monitor/collecting/collector';
import { workerUrl } from '../installation';
import type { SampleLogin } from './login';
import { sampleSchemas, type SampleTopic, sampleTopics, type SchemaIds, type Throttle } from './plan';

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
  private scene: SampleScene = 'calm';
  private readonly inTurn = takeTurns();

  constructor(
    private readonly cluster: Cluster,
    private readonly collector: Collector,
    private readonly login: SampleLogin,
    /** The bundled one, if the console decodes with it. The sample writes to no registry of the user's. */
    private readonly registry: HttpServiceSettings | undefined,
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
      const schemaIds = await this.registerSchemas();
      this.scene = 'calm';
      this.worker = new Worker(workerUrl('sample-traffic'), {
        workerData: { addresses: this.cluster.addresses, login: this.login, schemaIds },
      })
        .on('error', this.onError)
        .on('exit', () => (this.worker = undefined));
      this.worker.postMessage(this.throttle());
    });
  }

  stage(scene: SampleScene): void {
    if (!this.worker) throw new Refusal('conflict', 'Start the sample traffic first.');
    this.scene = scene;
    this.worker.postMessage(this.throttle());
  }

  stop(): Promise<void> {
    return this.inTurn(async () => {
      const { worker } = this;
      if (!worker) return;
      const exited = new Promise((resolve) => worker.once('exit', resolve));
      // The worker first tries to leave its groups, so that they are seen to be empty at once.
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

  private async registerSchemas(): Promise<SchemaIds> {
    const ids: SchemaIds = {};
    if (!this.registry) return ids;
    const schemas = new SchemasFacet(this.registry);
    for (const [topic, schema] of Object.entries(sampleSchemas)) {
      const avro = { type: 'AVRO' as const, schema: JSON.stringify(schema), references: [] };
      ids[topic as SampleTopic] = (await schemas.register(`${topic}-value`, avro)).id;
    }
    return ids;
  }

  private throttle(): Throttle {
    const { topics } = this.collector.view;
    const isFull = (name: SampleTopic): boolean => (topics.get(name)?.backlog ?? 0) >= MAX_BACKLOG;
    return {
      scene: this.scene,
      full: (Object.keys(sampleTopics) as SampleTopic[]).filter(isFull),
      bounce: (topics.get('demo.emails')?.channels.get('sender')?.snapshot.dead ?? 0) < MAX_DEAD_LETTERS,
      block: (topics.get('demo.payments')?.channels.get('ledger')?.snapshot.blocked ?? 0) < MAX_BLOCKED,
    };
  }
}
