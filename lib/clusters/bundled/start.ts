import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { BrokerLog } from '@/lib/broker';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import { Refusal } from '@/lib/support/refusal';
import type { ClusterEvent, ClusterSnapshot } from '@/lib/model/snapshot';
import type { TokenCredential } from '@/lib/model/token-credential';
import type { WireAction } from '@/lib/model/wire-action';
import { ThreadCalls } from '@/lib/support/thread-calls';
import type { ClientAddresses, Cluster } from '../cluster';
import {
  type BrokerThread,
  bundledFacetNames,
  type BundledFacets,
  type ConsoleThread,
} from './thread-protocol';
import { randomBytes } from 'node:crypto';

const RESTART_DELAY_MS = 1000;

export interface BundledOptions {
  /** Of the built `worker.ts`. */
  workerUrl: URL | string;
  onWireAction: (action: WireAction) => void;
  /** What clients may log in with. */
  tokens?: { live(): TokenCredential[]; onChange(listener: () => void): void };
  log: BrokerLog;
}

export interface BundledCluster extends Cluster {
  /** The console's way to the broker's schema registry. */
  ownRegistry: { url: string; token: string };
}

interface Thread {
  worker: Worker;
  rpc: ThreadCalls<BrokerThread>;
}

/** Starts the broker in a thread of its own, and again whenever that thread dies. */
export async function startBundledCluster(
  settings: BrokerSettings,
  options: BundledOptions,
): Promise<BundledCluster> {
  const consoleRegistry = { port: 0, secret: randomBytes(32).toString('base64url') };
  const supervisor = new Supervisor({ ...settings, consoleRegistry }, options);
  options.tokens?.onChange(() => supervisor.sendTokens());
  await supervisor.start();
  const facet = (name: keyof BundledFacets): object =>
    new Proxy(
      {},
      {
        get: (_, method) =>
          typeof method === 'string' && method !== 'then'
            ? async (...args: unknown[]) => supervisor.rpc.call('call', name, method, args)
            : undefined,
      },
    );
  return {
    ...(Object.fromEntries(bundledFacetNames.map((name) => [name, facet(name)])) as BundledFacets),
    get addresses() {
      return supervisor.addresses;
    },
    ownRegistry: { url: `http://127.0.0.1:${consoleRegistry.port}`, token: consoleRegistry.secret },
    snapshot: () => supervisor.snapshot(),
    close: () => supervisor.close(),
  };
}

class Supervisor {
  addresses: ClientAddresses = {};
  private thread: Thread | null = null;
  private restarting: Promise<void> = Promise.resolve();
  private closed = false;
  private problem = '';
  /** The last death. The events of the thread that followed it are numbered on from there. */
  private crash: ClusterEvent | null = null;
  private lastSequence = 0;

  constructor(
    private settings: BrokerSettings,
    private readonly options: BundledOptions,
  ) {}

  get rpc(): Thread['rpc'] {
    if (!this.thread) throw this.unavailable();
    return this.thread.rpc;
  }

  async start(): Promise<void> {
    const worker = new Worker(this.options.workerUrl);
    const { onWireAction, log } = this.options;
    const served: ConsoleThread = {
      wireAction: onWireAction,
      warn: (message) => log.warn(message),
      error: (error) => log.error(error),
    };
    const rpc = new ThreadCalls<BrokerThread>(worker, served);
    let cause = new Error('It exited.');
    worker.on('error', (error) => (cause = error));
    worker.on('exit', () => {
      const wasServing = this.thread?.worker === worker;
      if (wasServing) this.restarting = this.restart(cause);
      rpc.failUnanswered(wasServing || this.closed ? this.interrupted() : cause);
    });
    try {
      const started = await rpc.call('start', { ...this.settings, tokens: this.options.tokens?.live() });
      this.addresses = started.addresses;
      // The console goes on calling that port after a restart.
      this.settings.consoleRegistry!.port = started.consoleRegistryPort!;
    } catch (error) {
      await worker.terminate();
      throw error;
    }
    this.thread = { worker, rpc };
    // They may have changed while it started.
    this.sendTokens();
    // The operator vouched for that copy once, not for every later start.
    this.settings = { ...this.settings, trustNode: undefined };
  }

  /** A thread that dies meanwhile is given them when it starts again. */
  sendTokens(): void {
    this.thread?.rpc.call('setTokens', this.options.tokens?.live() ?? []).catch(() => undefined);
  }

  async snapshot(): Promise<ClusterSnapshot> {
    const snapshot = await this.rpc.call('snapshot');
    const { crash } = this;
    const own = snapshot.events!.map((event) => ({
      ...event,
      sequence: event.sequence + (crash?.sequence ?? 0),
    }));
    const events = crash ? [crash, ...own] : own;
    this.lastSequence = events.at(-1)?.sequence ?? 0;
    return { ...snapshot, events };
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.restarting;
    const { thread } = this;
    this.thread = null;
    await thread?.rpc.call('stop');
    await thread?.worker.terminate();
  }

  private async restart(cause: Error): Promise<void> {
    this.thread = null;
    this.noteProblem(cause);
    const message = `The broker’s thread died and was started again. ${this.problem}`;
    const sequence = ++this.lastSequence;
    this.crash = {
      sequence,
      atMs: Date.now(),
      kind: 'nodeDown',
      node: null,
      topic: null,
      partition: null,
      message,
    };
    while (!this.thread) {
      await sleep(RESTART_DELAY_MS);
      if (this.closed) return;
      await this.start().catch((error: Error) => this.noteProblem(error));
    }
  }

  private noteProblem(error: Error): void {
    this.problem = error.message;
    this.options.log.error(error);
  }

  private interrupted(): Refusal {
    return new Refusal(
      'outcome_unknown',
      `${this.unavailable().message} If this call changed something, check whether that happened.`,
    );
  }

  private unavailable(): Refusal {
    const message = this.closed
      ? 'The broker has shut down.'
      : `The broker’s thread died and is restarting. ${this.problem}`;
    return new Refusal('unavailable', message);
  }
}
