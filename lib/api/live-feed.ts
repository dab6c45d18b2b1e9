import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveUpdate } from '@/lib/model/api/clusters';
import type { ClusterRegistry } from '@/lib/registry/cluster-registry';

const HEARTBEAT_MS = 2000;
const LEAST_GAP_MS = 100;

/** Repeats a page's GET calls whenever their answers may have changed. */
export class LiveFeed {
  private readonly news = new EventEmitter().setMaxListeners(0);

  constructor(
    registry: ClusterRegistry,
    private readonly get: (path: string, headers: Headers) => Promise<Response>,
  ) {
    registry.on('change', (cluster) => this.announce(cluster));
  }

  /** Without a cluster, the change may show anywhere. */
  announce(cluster?: string): void {
    this.news.emit('change', cluster);
  }

  async *follow(paths: string[], headers: Headers, signal: AbortSignal): AsyncIterable<LiveUpdate> {
    const named = paths.flatMap((path) => /\/clusters\/([^/?]+)/.exec(path)?.[1] ?? []);
    const wakeUps = new EventEmitter();
    let due = true;
    const wake = (cluster?: string): void => {
      if (cluster !== undefined && named.length > 0 && !named.includes(cluster)) return;
      due = true;
      wakeUps.emit('due');
    };
    const heartbeat = setInterval(wake, HEARTBEAT_MS);
    this.news.on('change', wake);
    const sent = new Map<string, string>();
    try {
      while (!signal.aborted) {
        if (!due) await once(wakeUps, 'due', { signal });
        due = false;
        heartbeat.refresh();
        const answers = await Promise.all(
          paths.map(async (path) => {
            const response = await this.get(path, headers);
            return { path, status: response.status, text: await response.text() };
          }),
        );
        const changed = answers.filter(({ path, text }) => sent.get(path) !== text);
        for (const { path, text } of changed) sent.set(path, text);
        const changes = changed.map(({ path, status, text }) => ({
          path,
          status,
          body: JSON.parse(text) as unknown,
        }));
        yield { at: new Date().toISOString(), changes };
        await sleep(LEAST_GAP_MS, undefined, { signal });
      }
    } finally {
      clearInterval(heartbeat);
      this.news.off('change', wake);
    }
  }
}
