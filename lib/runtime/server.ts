import type { AddressInfo } from 'node:net';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { AuditLog } from '@/lib/access/audit-log';
import { Gate } from '@/lib/access/gate';
import { isLoopback } from '@/lib/access/local';
import { Tokens } from '@/lib/access/tokens';
import { type Api, createApi } from '@/lib/api/app';
import { Approvals } from '@/lib/api/approvals';
import { connectCopy } from '@/lib/api/readers';
import type { ClientAddresses } from '@/lib/clusters/cluster';
import { MoveJobs } from '@/lib/clusters/moves/move-jobs';
import { Jobs } from '@/lib/messages/jobs/jobs';
import { MaskRules } from '@/lib/messages/masking/rules';
import { withFailureSources } from '@/lib/monitor/collecting/failure-sources';
import { SavedSearches } from '@/lib/messages/saved-searches';
import { createWorkerPool } from '@/lib/messages/worker-pool';
import { apiPath } from '@/lib/model/api/client';
import { provideHost } from '@/lib/model/api/host';
import { Alerts } from '@/lib/monitor/alerts/alerts';
import { Owners } from '@/lib/monitor/owners';
import { AddedClusters } from '@/lib/registry/added-clusters';
import { ClusterRegistry, connect } from '@/lib/registry/cluster-registry';
import { attachBundledBroker } from './bundled-broker';
import { checkClusterNames, type Configuration } from './configuration';
import { closeServer, consoleUrl, listen, route } from './http-server';
import { version, workerUrl } from './installation';
import type { Log } from '@/lib/support/log';
import { guardPages } from './page-guard';
import { type PageHandler, startPages } from './pages';
import { addressFile, openStateDirectory } from './state-directory';
import type { Server } from 'node:http';
import { once } from 'es-toolkit';
import type { startBundledCluster } from '@/lib/clusters/bundled/start';

export interface Running {
  url: string;
  /** The bundled broker's. */
  addresses: ClientAddresses | undefined;
  attached: string[];
  firstAdminLink: string | undefined;
  stop(): Promise<void>;
}

/** What an imported Sluice has started already. Its pages wait until one is asked for. */
interface Embedded {
  server: Server;
  startBroker: typeof startBundledCluster;
}

/** Starts each part after those that it needs, and stops them in the opposite order. */
export async function start(
  config: Configuration,
  { dev, log, embedded }: { dev: boolean; log: Log; embedded?: Embedded },
): Promise<Running> {
  const { host, basePath, publicUrl, trustProxy, readOnly } = config;
  const onError = log.error;
  const server = embedded?.server ?? (await listen(config));
  const { port } = server.address() as AddressInfo;
  const stateDirectory = await openStateDirectory(config.dataDir);
  const audit = await AuditLog.open(join(stateDirectory, 'audit'));
  const tokens = await Tokens.open(join(stateDirectory, 'tokens.json'));
  const url = consoleUrl({ ...config, port });
  // A full disk must not stop the start.
  await addressFile(stateDirectory)
    .save({ url: publicUrl ?? url })
    .catch(() => undefined);
  const gate = await Gate.open({
    directory: stateDirectory,
    tokens,
    oidc:
      config.oidc &&
      new (await import('@/lib/access/oidc')).Oidc(config.oidc, publicUrl! + apiPath('login.oidc', {})),
    ldap: config.ldap && new (await import('@/lib/access/ldap')).Ldap(config.ldap),
    exposed: !isLoopback(host) || publicUrl !== undefined || trustProxy,
    signInLifetimeMs: config.signInHours * 3_600_000,
    url: publicUrl ?? url,
  });
  const alerts = await Alerts.open(
    join(stateDirectory, 'alerts.json'),
    { ...config.alerts, consoleUrl: publicUrl ?? url },
    onError,
  );
  const owners = await Owners.open(join(stateDirectory, 'owners.json'), config.owners);
  const registry = new ClusterRegistry({
    historyDirectory: join(stateDirectory, 'history'),
    historyBytes: config.historyMib * 1024 ** 2,
    readOnly,
    alerts,
    owners,
    onError,
  });
  const { clusters } = registry;
  const masks = await MaskRules.open(
    join(stateDirectory, 'masking.json'),
    config.masking,
    ({ cluster, topic }) => {
      const view = clusters.get(cluster)?.collector.view;
      return view ? withFailureSources(view, topic) : [topic];
    },
  );
  const loadPages = once(() =>
    startPages({ dev, basePath, scratchDirectory: join(stateDirectory, 'pages'), server, host, port }),
  );
  const pages: PageHandler = async (request, response) => (await loadPages())(request, response);
  const [bundled] = await Promise.all([
    config.brokerSettings &&
      attachBundledBroker(
        config.brokerSettings,
        config.local,
        { registry, audit, tokens, masks, log },
        embedded?.startBroker,
      ),
    config.headless || embedded ? undefined : loadPages(),
  ]);
  for (const entry of config.clusters) await registry.attach(await connect(entry, { fixed: true }), entry);
  const added = await AddedClusters.open(join(stateDirectory, 'clusters.json'), registry, log.warn);
  checkClusterNames(config, [...new Set([...clusters.keys(), ...added.ids])]);

  const workers = {
    quick: createWorkerPool(workerUrl('message'), 2),
    bulk: createWorkerPool(workerUrl('message'), Math.max(2, Math.min(4, availableParallelism() - 1))),
  };
  for (const { formats } of clusters.values()) {
    if (formats.protobuf) await workers.quick('check', { formats, topic: '', filter: {} });
  }
  const jobs = await Jobs.open(join(stateDirectory, 'jobs'), {
    connect: (job) => connectCopy({ clusters, workers, masks }, job),
    onError,
  });
  registry.ownJobs(jobs);
  const moves = await MoveJobs.open(join(stateDirectory, 'moves.json'), clusters);

  const api = createApi({
    clusters,
    registry,
    added,
    alerts,
    approvals: new Approvals(gate),
    audit,
    jobs,
    moves,
    masks,
    owners,
    savedSearches: await SavedSearches.open(join(stateDirectory, 'searches.json')),
    workers,
    scratchDirectory: stateDirectory,
    gate,
    publicUrl,
    readOnly,
    version,
    basePath,
    onError,
  });
  lendToPages(api, basePath);
  if (config.demo) await bundled?.sampleTraffic?.start();
  route(server, {
    basePath,
    api,
    pages: config.headless ? undefined : guardPages(pages, { gate, basePath, dev }),
    trustProxy,
    onError,
  });

  return {
    url,
    firstAdminLink: gate.firstAdminLink,
    addresses: bundled?.addresses,
    attached: [...clusters.values()].filter(({ cluster }) => cluster !== bundled).map(({ id }) => id),
    async stop() {
      await closeServer(server);
      moves.close();
      const results = await Promise.allSettled([registry.close(), alerts.close()]);
      await audit.close();
      for (const result of results) if (result.status === 'rejected') throw result.reason;
    },
  };
}

/** Next adds proxy headers to a page's request, so only the headers that say who is asking are passed on. */
function lendToPages(api: Api, basePath: string): void {
  provideHost({
    basePath,
    fetch(path, init) {
      const headers = [...new Headers(init?.headers)].filter(([name]) =>
        ['host', 'cookie', 'authorization', 'via'].includes(name),
      );
      return api.fetchInProcess(path, { ...init, headers });
    },
  });
}
