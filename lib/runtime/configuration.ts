import { createSecureContext } from 'node:tls';
import { isLoopback } from '@/lib/access/local';
import { settingsFromUrls } from '@/lib/clusters/rabbitmq/settings';
import { type BrokerSettings, BUNDLED_ID } from '@/lib/model/broker-settings';
import type { ClusterEntry } from '@/lib/registry/cluster-entry';
import { messageOf } from '@/lib/support/words';
import { splitAddress } from '@/lib/support/address';
import { brokerAccess } from './broker-access';
import { mistake, readText } from './read-settings';
import type { Settings } from './settings';

export interface Configuration extends Settings {
  /** Absent when the bundled broker does not run. */
  brokerSettings?: BrokerSettings;
  consoleTls?: { cert: string; key: string };
}

export function configure(settings: Settings): Configuration {
  const { kafka, nsqlookupd, nsqd, rabbitmq, rocketmq, schemaRegistryUrl, connectUrl, readOnly } = settings;
  const schemaRegistry = schemaRegistryUrl === undefined ? undefined : { url: schemaRegistryUrl };
  const connect = connectUrl === undefined ? undefined : [{ name: 'default', url: connectUrl }];
  const clusters: ClusterEntry[] = [...settings.clusters];
  if (kafka.length > 0)
    clusters.push({
      id: 'kafka',
      name: 'Kafka',
      readOnly,
      schemaRegistry,
      connect,
      kafka: { brokers: kafka },
    });
  if (nsqlookupd.length + nsqd.length > 0)
    clusters.push({
      id: 'nsq',
      name: 'NSQ',
      readOnly,
      schemaRegistry,
      nsq: { lookupds: nsqlookupd, nsqds: nsqd },
    });
  if (rabbitmq.length > 0)
    clusters.push({
      id: 'rabbitmq',
      name: 'RabbitMQ',
      readOnly,
      schemaRegistry,
      rabbitmq: settingsFromUrls(rabbitmq),
    });
  if (rocketmq.length > 0)
    clusters.push({
      id: 'rocketmq',
      name: 'RocketMQ',
      readOnly,
      schemaRegistry,
      rocketmq: { nameServers: rocketmq },
    });
  const broker = settings.broker ?? (clusters.length === 0 || settings.demo);

  // Ids name directories, and some file systems ignore case.
  const ids = [...(broker ? [BUNDLED_ID] : []), ...clusters.map(({ id }) => id.toLowerCase())];
  const repeated = ids.find((id, index) => ids.indexOf(id) !== index);
  if (repeated) throw mistake(`Two clusters have the id "${repeated}". Give each its own.`);
  if (settings.demo && !broker) throw mistake('--demo needs the bundled broker. Leave out --no-broker.');
  if (connect && kafka.length === 0 && !broker)
    throw mistake(
      '--connect-url goes with --kafka. In the configuration file, give connect in the cluster’s entry.',
    );
  if (settings.topics.length > 0 && !broker)
    throw mistake(
      'topics: These are for the bundled broker. Add --broker, or use sluice apply for another cluster.',
    );
  if (settings.oidc && !settings.publicUrl)
    throw mistake('oidc: Give --public-url too, so that the provider can send browsers back.');
  return {
    ...settings,
    local: { schemaRegistry, connect: kafka.length > 0 ? undefined : connect, ...settings.local },
    clusters,
    consoleTls: consoleTls(settings),
    brokerSettings: broker ? brokerSettings(settings) : undefined,
  };
}

/** A rule for a misspelt cluster would never fire, and a role on one would grant nothing. */
export function checkClusterNames({ alerts, masking, owners, oidc, ldap }: Settings, ids: string[]): void {
  const check = (key: string, named: string[]): void => {
    const unknown = named.find((id) => !ids.includes(id));
    if (unknown !== undefined)
      throw mistake(
        `${key}: There is no cluster "${unknown}". ${ids.length > 0 ? `Use ${ids.join(' or ')}.` : 'Add it first.'}`,
      );
  };
  for (const [name, { cluster }] of Object.entries(alerts.rules))
    check(`alerts.rules.${name}.cluster`, cluster === undefined ? [] : [cluster]);
  for (const [key, rules] of Object.entries({ masking, owners, 'alerts.webhooks': alerts.webhooks }))
    for (const [name, { clusters = [] }] of Object.entries<{ clusters?: string[] }>(rules))
      check(`${key}.${name}.clusters`, clusters);
  for (const [key, provider] of Object.entries({ oidc, ldap }))
    for (const [group, grants] of Object.entries(provider?.groups ?? {}))
      check(
        `${key}.groups.${group}`,
        grants.flatMap(({ clusters = [] }) => clusters),
      );
}

function brokerSettings(settings: Settings): BrokerSettings {
  const { tlsCert, tlsKey, advertiseHost } = settings;
  if (!tlsCert !== !tlsKey) throw mistake('Give --tls-cert and --tls-key together.');
  const remote = settings.registerWith.find((address) => !isLoopback(splitAddress(address).host));
  if (remote && !advertiseHost)
    throw mistake(
      `--register-with: ${remote} would send consumers to 127.0.0.1. Give --advertise-host, the name at which they reach this machine.`,
    );
  return {
    dataDirectory: settings.dataDir,
    nodes: settings.nodes,
    nodeDirectories: Object.fromEntries(
      settings.nodeDir.map((entry) => [parseInt(entry), entry.slice(entry.indexOf('=') + 1)]),
    ),
    trustNode: settings.trustNode,
    host: settings.brokerHost,
    advertiseHost: advertiseHost ?? '127.0.0.1',
    nsqPort: settings.nsqPort,
    nsqHttpPort: settings.nsqHttpPort,
    lookupPort: settings.lookupPort,
    kafkaPort: settings.kafkaPort,
    registryPort: settings.registryPort,
    defaultPartitions: settings.defaultPartitions,
    autoCreateTopics: settings.autoCreateTopics,
    topics: settings.topics,
    registerWith: settings.registerWith,
    ...brokerAccess(settings),
    requireApproval: settings.local.requireApproval,
    tls:
      tlsCert && tlsKey
        ? { certificate: readText('--tls-cert', tlsCert), key: readText('--tls-key', tlsKey) }
        : undefined,
  };
}

export function consoleTls({ consoleTlsCert, consoleTlsKey }: Settings): Configuration['consoleTls'] {
  if (!consoleTlsCert && !consoleTlsKey) return undefined;
  if (!consoleTlsCert || !consoleTlsKey)
    throw mistake('Give --console-tls-cert and --console-tls-key together.');
  const pair = {
    cert: readText('--console-tls-cert', consoleTlsCert),
    key: readText('--console-tls-key', consoleTlsKey),
  };
  try {
    createSecureContext(pair);
  } catch (error) {
    throw mistake(`--console-tls-cert: Use a PEM certificate and its key (${messageOf(error)}).`);
  }
  return pair;
}
