import { z } from 'zod';
import { ldapSettings, oidcSettings } from '@/lib/access/provider-settings';
import { address } from '@/lib/clusters/settings';
import { alertName, heartbeatSettings, thresholdRule, webhookSettings } from '@/lib/model/api/alerts';
import { maskRule } from '@/lib/model/api/masking';
import { ownerRule } from '@/lib/model/api/owners';
import { serviceUrl } from '@/lib/model/http-service';
import { DEFAULT_HISTORY_BYTES } from '@/lib/monitor/history/history-store';
import { clusterEntry, clusterPresentation } from '@/lib/registry/cluster-entry';
import { topicSeeds } from './topic-seeds';

function wholeNumber(least: number, most: number): z.ZodType<number> {
  const rule = `Use a whole number from ${least} to ${most}.`;
  const digits = (value: unknown): unknown =>
    typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
  return z.preprocess(digits, z.int(rule).min(least, rule).max(most, rule));
}

/** A list, or one string with commas. */
function list<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  const split = (value: unknown): unknown[] =>
    [value]
      .flat()
      .flatMap((entry) => (typeof entry === 'string' ? entry.split(',').map((part) => part.trim()) : entry));
  return z.preprocess(split, z.array(item)).default([]);
}

const port = wholeNumber(0, 65_535);
const text = z.string('Use text.').min(1, 'It cannot be empty.');
const toggle = z.union([z.boolean(), z.stringbool()], 'Use true or false.');
const basePath = z
  .string()
  .transform((path) => path.replace(/^\/?/, '/').replace(/\/$/, ''))
  .pipe(z.string().regex(/^(\/[\w-][\w.-]*)*$/, 'Use a path such as /ops/sluice.'));
const publicUrl = z
  .url({ protocol: /^https?$/, error: 'Use a URL such as https://example.com/sluice.' })
  .transform((url) => new URL(url))
  .transform(({ origin, pathname }) => origin + pathname.replace(/\/$/, ''));

/**
 * Each of these is a flag, a variable and a key of the configuration file: `--data-dir`, `SLUICE_DATA_DIR`
 * and `dataDir`. A flag without a `value` is a switch.
 */
export const flags = {
  port: { value: 'PORT', help: 'the console', schema: port.default(4171) },
  host: {
    value: 'HOST',
    help: 'where the console listens; off loopback it demands a login',
    schema: text.default('127.0.0.1'),
  },
  basePath: { value: 'PATH', help: 'serve the console under this path', schema: basePath.default('') },
  publicUrl: {
    value: 'URL',
    help: 'where browsers find the console, such as behind a proxy; it then demands a login',
    schema: publicUrl.optional(),
  },
  trustProxy: { help: 'take the address of each caller from X-Forwarded-For', schema: toggle.default(false) },
  consoleTlsCert: {
    value: 'FILE',
    help: 'a PEM certificate, with which the console serves HTTPS',
    schema: text.optional(),
  },
  consoleTlsKey: { value: 'FILE', help: 'its private key', schema: text.optional() },
  signInHours: { value: 'HOURS', help: 'how long a sign-in lasts', schema: wholeNumber(1, 8760).default(12) },
  readOnly: { help: 'refuse every change through the console', schema: toggle.default(false) },
  headless: { help: 'serve the API and /metrics, but no pages', schema: toggle.default(false) },
  dataDir: {
    value: 'DIR',
    help: 'messages, history and the audit trail',
    schema: text.default('./sluice-data'),
  },
  broker: {
    help: 'run the bundled broker (default: unless a cluster is attached)',
    schema: toggle.optional(),
  },
  nodes: {
    value: 'N',
    help: 'nodes of the bundled broker (default: as before, or 3)',
    schema: wholeNumber(1, 16).optional(),
  },
  nodeDir: {
    value: 'N=DIR',
    many: true,
    help: 'keep one node on another disk',
    schema: list(z.string().regex(/^[1-9]\d*=./, 'Use N=DIR, such as 2=/mnt/disk2.')),
  },
  trustNode: {
    value: 'N',
    help: 'start from the catalogue of this node, even if it may be stale',
    schema: wholeNumber(1, 16).optional(),
  },
  nsqPort: { value: 'PORT', help: 'NSQ clients', schema: port.default(4150) },
  nsqHttpPort: { value: 'PORT', help: "nsqd's HTTP API", schema: port.default(4151) },
  lookupPort: { value: 'PORT', help: "nsqlookupd's HTTP API", schema: port.default(4161) },
  kafkaPort: {
    value: 'PORT',
    help: 'Kafka clients; node N listens on this plus N - 1',
    schema: port.default(9092),
  },
  registryPort: {
    value: 'PORT',
    help: 'serve the schema registry here too, besides at /registry on --nsq-http-port',
    schema: port.optional(),
  },
  defaultPartitions: {
    value: 'N',
    help: 'for topics that Kafka clients create without a count',
    schema: wholeNumber(1, 10_000).default(1),
  },
  autoCreateTopics: {
    help: 'let a Kafka client create a topic by using it (default: yes)',
    schema: toggle.default(true),
  },
  brokerHost: { value: 'HOST', help: 'where the broker listens', schema: text.default('127.0.0.1') },
  brokerClients: {
    value: 'WHO',
    help: 'tokens or anonymous (default: anonymous on loopback, else tokens)',
    schema: z.enum(['tokens', 'anonymous'], 'Use tokens or anonymous.').optional(),
  },
  brokerPlaintext: {
    help: "take the tokens of the broker's clients without TLS too",
    schema: toggle.default(false),
  },
  advertiseHost: {
    value: 'HOST',
    help: 'what the broker tells clients to connect to (default: 127.0.0.1)',
    schema: text.optional(),
  },
  registerWith: {
    value: 'HOST:PORT',
    many: true,
    help: 'join this nsqlookupd (its TCP address) as one more nsqd',
    schema: list(address),
  },
  tlsCert: {
    value: 'FILE',
    help: "a PEM certificate, for TLS on the broker's ports",
    schema: text.optional(),
  },
  tlsKey: { value: 'FILE', help: 'its private key', schema: text.optional() },
  demo: { help: 'run sample traffic on demo.* topics', schema: toggle.default(false) },
  kafka: { value: 'HOST:PORT', many: true, help: 'attach a Kafka cluster', schema: list(address) },
  nsqlookupd: {
    value: 'HOST:PORT',
    many: true,
    help: 'attach an NSQ cluster by the HTTP address of a lookupd',
    schema: list(address),
  },
  nsqd: { value: 'HOST:PORT', many: true, help: 'attach an nsqd by its HTTP address', schema: list(address) },
  rabbitmq: {
    value: 'URL',
    many: true,
    help: 'attach a RabbitMQ cluster by its management API, as http://USER:PASSWORD@HOST:15672',
    schema: list(
      z.url({
        protocol: /^https?$/,
        error:
          'Use a URL such as http://USER:PASSWORD@HOST:15672, with any , / # or ? in the password percent-encoded.',
      }),
    ),
  },
  rocketmq: {
    value: 'HOST:PORT',
    many: true,
    help: 'attach a RocketMQ cluster by a name server',
    schema: list(address),
  },
  schemaRegistryUrl: {
    value: 'URL',
    help: 'a schema registry for the clusters that flags give',
    schema: serviceUrl.optional(),
  },
  connectUrl: {
    value: 'URL',
    help: 'a Kafka Connect worker for the --kafka cluster, or else for the bundled broker',
    schema: serviceUrl.optional(),
  },
  historyMib: {
    value: 'MIB',
    help: "the most disk for each cluster's history",
    schema: wholeNumber(1, 1_000_000).default(DEFAULT_HISTORY_BYTES / 1024 ** 2),
  },
  logFormat: {
    value: 'FORMAT',
    help: 'text or json',
    schema: z.enum(['text', 'json'], 'Use text or json.').default('text'),
  },
} satisfies Record<string, Flag>;

export interface Flag {
  value?: string;
  many?: boolean;
  help: string;
  schema: z.ZodType;
}

const flagSchemas = Object.fromEntries(Object.entries(flags).map(([key, { schema }]) => [key, schema])) as {
  [Key in keyof typeof flags]: (typeof flags)[Key]['schema'];
};

export const settingsSchema = z.strictObject({
  ...flagSchemas,
  /** The bundled broker's. */
  local: clusterPresentation.prefault({}),
  topics: topicSeeds,
  clusters: z.array(clusterEntry).default([]),
  masking: z.array(maskRule).default([]),
  owners: z.array(ownerRule).default([]),
  oidc: oidcSettings.optional(),
  ldap: ldapSettings.optional(),
  alerts: z
    .strictObject({
      webhooks: z.record(alertName, webhookSettings).default({}),
      rules: z.record(alertName, thresholdRule).default({}),
      heartbeat: heartbeatSettings.optional(),
    })
    .prefault({}),
});
export type Settings = z.infer<typeof settingsSchema>;
