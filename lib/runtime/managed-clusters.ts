import { join } from 'node:path';
import type { AuditLog } from '@/lib/access/audit-log';
import type { Tokens } from '@/lib/access/tokens';
import type { ManagedCluster } from '@/lib/api/services';
import { startBundledCluster } from '@/lib/clusters/bundled/start';
import { bundledTraits } from '@/lib/clusters/bundled/traits';
import type { Cluster } from '@/lib/clusters/cluster';
import { kafkaTraits } from '@/lib/clusters/kafka/traits';
import { nsqTraits } from '@/lib/clusters/nsq/traits';
import { BUNDLED_ID } from '@/lib/model/broker-settings';
import type { WireAction } from '@/lib/model/wire-action';
import type { Alerts } from '@/lib/monitor/alerts/alerts';
import { Collector } from '@/lib/monitor/collecting/collector';
import { HistoryStore } from '@/lib/monitor/history/history-store';
import { attachCluster } from './attached-clusters';
import type { Configuration } from './configuration';
import { workerUrl } from './installation';
import { sampleLogin } from './sample-traffic/login';
import { SampleTrafficRunner } from './sample-traffic/runner';
import type { ClusterPresentation } from './settings';

interface Shared {
  stateDirectory: string;
  audit: AuditLog;
  alerts: Alerts;
  tokens: Tokens;
  onError(this: void, error: unknown): void;
}

export async function startClusters(
  config: Configuration,
  { stateDirectory, audit, alerts, tokens, onError }: Shared,
): Promise<Map<string, ManagedCluster<Collector>>> {
  const clusters = new Map<string, ManagedCluster<Collector>>();

  async function manage(
    id: string,
    cluster: Cluster,
    { name = id, environment, readOnly, schemaRegistry, protobuf }: ClusterPresentation,
  ): Promise<ManagedCluster<Collector>> {
    const history = await HistoryStore.open(
      join(stateDirectory, 'history', id),
      config.historyMib * 1024 ** 2,
    );
    const collector = new Collector(cluster, { history, ownRules: () => alerts.rulesFor(id), onError });
    collector.on('sample', () =>
      alerts.review(id, collector.findings, (subject) => collector.isBlindTo(subject)),
    );
    const managed = {
      id,
      name,
      kind: cluster.kind,
      traits: { bundled: bundledTraits, kafka: kafkaTraits, nsq: nsqTraits }[cluster.kind],
      environment: environment ?? null,
      readOnly: readOnly || config.readOnly,
      cluster,
      collector,
      formats: { schemaRegistry, protobuf },
    };
    clusters.set(id, managed);
    return managed;
  }

  function onWireAction(wireAction: WireAction): void {
    const { action, topic, channel, group, refusal } = wireAction;
    audit.recordWireAction(BUNDLED_ID, wireAction).catch(onError);
    if (refusal !== undefined) return;
    const collector = clusters.get(BUNDLED_ID)?.collector;
    collector?.invalidate();
    collector?.markAction(action, { topic, channel, group });
  }

  if (config.brokerSettings) {
    const { login, credentials } = sampleLogin(config.brokerSettings);
    const cluster = await startBundledCluster(config.brokerSettings, {
      workerUrl: workerUrl('broker'),
      onWireAction,
      tokens: {
        live: () => [...tokens.live(), ...credentials],
        onChange: (listener) => tokens.onChange(listener),
      },
      log: { warn: onError, error: onError },
    });
    const managed = await manage(BUNDLED_ID, cluster, { name: 'Local broker', ...config.local });
    cluster.sampleTraffic = new SampleTrafficRunner(cluster, managed.collector, login, onError);
    await managed.collector.settle();
  }
  for (const entry of config.clusters) await manage(entry.id, await attachCluster(entry), entry);
  return clusters;
}
