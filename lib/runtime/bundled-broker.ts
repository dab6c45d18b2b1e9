import type { AuditLog } from '@/lib/access/audit-log';
import type { Tokens } from '@/lib/access/tokens';
import { startBundledCluster } from '@/lib/clusters/bundled/start';
import { bundledTraits } from '@/lib/clusters/bundled/traits';
import type { Cluster } from '@/lib/clusters/cluster';
import type { MaskRules } from '@/lib/messages/masking/rules';
import { type BrokerSettings, BUNDLED_ID } from '@/lib/model/broker-settings';
import type { WireAction } from '@/lib/model/wire-action';
import type { ClusterPresentation } from '@/lib/registry/cluster-entry';
import type { ClusterRegistry } from '@/lib/registry/cluster-registry';
import type { Log } from '@/lib/support/log';
import { workerUrl } from './installation';
import { sampleLogin } from './sample-traffic/login';
import { SampleTrafficRunner } from './sample-traffic/runner';

interface Shared {
  registry: ClusterRegistry;
  audit: AuditLog;
  tokens: Tokens;
  masks: MaskRules;
  log: Log;
}

/** Starts the broker's thread, and attaches it like any other cluster. */
export async function attachBundledBroker(
  settings: BrokerSettings,
  presentation: ClusterPresentation,
  { registry, audit, tokens, masks, log }: Shared,
  startBroker = startBundledCluster,
): Promise<Cluster> {
  function onWireAction(wireAction: WireAction): void {
    const { action, topic, channel, group, refusal } = wireAction;
    audit.recordWireAction(BUNDLED_ID, wireAction).catch(log.error);
    if (refusal !== undefined) return;
    const collector = registry.clusters.get(BUNDLED_ID)?.collector;
    collector?.invalidate();
    collector?.markAction(action, { topic, channel, group });
  }

  const { login, credentials } = sampleLogin(settings);
  const cluster = await startBroker(settings, {
    workerUrl: workerUrl('broker'),
    onWireAction,
    tokens: {
      live: () => [
        ...tokens.live().map((token) => ({ ...token, maskedTopics: masks.topicsOf(BUNDLED_ID) })),
        ...credentials,
      ],
      onChange: (listener) => {
        tokens.onChange(listener);
        masks.on('change', listener);
      },
    },
    log,
  });
  const { collector } = await registry.attach(
    { id: BUNDLED_ID, kind: 'bundled', traits: bundledTraits, cluster, fixed: true },
    {
      name: 'Local broker',
      ...presentation,
      schemaRegistry: presentation.schemaRegistry ?? cluster.ownRegistry,
    },
  );
  const ownRegistry = presentation.schemaRegistry ? undefined : cluster.ownRegistry;
  cluster.sampleTraffic = new SampleTrafficRunner(cluster, collector, login, ownRegistry, log.error);
  await collector.settle();
  return cluster;
}
