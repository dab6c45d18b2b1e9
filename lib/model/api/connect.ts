import { z } from 'zod';
import type { Endpoint } from './endpoint';
import { health, messageLocation } from './monitoring';
import { count, diffPreview, figure, listPage, listQuery, optionalText, summaryPreview } from './values';

const running = {
  state: z.string(),
  worker: optionalText,
  cause: optionalText.describe('The root cause of a failure.'),
};

const connectorRow = z.object({
  connect: z.string().describe('The name of its Connect cluster.'),
  name: z.string(),
  type: z.string(),
  plugin: z.string(),
  health,
  ...running,
  tasks: z.array(z.object({ id: count, ...running })),
  topics: z.array(z.string()),
  group: optionalText,
  lag: figure.describe('Of a sink that has committed.'),
  failedOn: messageLocation.nullable().describe('The message that a sink cannot convert.'),
});
export type ConnectorRow = z.infer<typeof connectorRow>;

const pluginField = z.object({
  name: z.string(),
  label: z.string(),
  group: optionalText,
  secret: z.boolean(),
  important: z.boolean(),
  defaultValue: optionalText,
  documentation: optionalText,
  choices: z.array(z.string()),
  errors: z.array(z.string()),
});
export type PluginField = z.infer<typeof pluginField>;

const settings = z.strictObject({
  config: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]))
    .refine((config) => config['connector.class'], 'Give connector.class.')
    .describe('All of its settings. The value `[hidden]` keeps a secret as it is.'),
});

const fields = z.record(z.string(), z.unknown());
const offsets = z.array(z.object({ partition: fields, offset: fields.nullable() }));

const connect = '/clusters/{cluster}/connect/{connect}';
const connector = `${connect}/connectors/{connector}`;

export const connectEndpoints = {
  'connector.list': {
    method: 'GET',
    path: '/clusters/{cluster}/connectors',
    summary: 'The connectors of every Connect cluster, worst first',
    role: 'viewer',
    scope: 'path',
    facet: 'connect',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    query: listQuery,
    response: z.object({
      connectors: z.array(connectorRow),
      connectClusters: z.array(z.string()),
      ...listPage,
    }),
  },
  'connector.get': {
    method: 'GET',
    path: connector,
    summary: 'A connector and its tasks',
    role: 'viewer',
    scope: 'path',
    facet: 'connect',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: connectorRow,
  },
  'connector.config': {
    method: 'GET',
    path: `${connector}/config`,
    summary: 'A connector’s settings, with its secrets hidden',
    role: 'operator',
    scope: 'path',
    facet: 'connect',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ config: z.record(z.string(), optionalText) }),
  },
  'connector.failures': {
    method: 'GET',
    path: `${connector}/failures`,
    summary: 'The stack traces of a connector’s failures, which may quote messages',
    role: 'reader',
    scope: 'path',
    facet: 'connect',
    changes: 'nothing',
    payloads: 'shown',
    audit: 'connector.failures',
    watchable: false,
    response: z.object({
      failures: z.array(
        z.object({ task: figure, causes: z.array(z.string()).describe('Root first.'), trace: z.string() }),
      ),
    }),
  },
  'connector.offsets': {
    method: 'GET',
    path: `${connector}/offsets`,
    summary: 'Where a connector stands, in Connect’s own form',
    role: 'operator',
    scope: 'path',
    facet: 'connect',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({ offsets }),
  },
  'connectPlugin.list': {
    method: 'GET',
    path: `${connect}/plugins`,
    summary: 'The connector plugins that are installed',
    role: 'viewer',
    scope: 'path',
    facet: 'connect',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({
      plugins: z.array(z.object({ class: z.string(), type: z.string(), version: optionalText })),
    }),
  },
  'connector.validate': {
    method: 'POST',
    path: `${connector}/validate`,
    summary: 'The plugin’s settings, and what it has against these values',
    role: 'admin',
    scope: 'path',
    facet: 'connect',
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    body: settings,
    response: z.object({ fields: z.array(pluginField) }),
  },
  'connector.save': {
    method: 'PUT',
    path: connector,
    summary: 'Create a connector, or replace its settings',
    role: 'admin',
    scope: 'path',
    facet: 'connect',
    changes: 'cluster',
    payloads: 'none',
    audit: 'connector.save',
    reversible: true,
    body: settings,
    preview: diffPreview.extend({ exists: z.boolean() }),
  },
  'connector.delete': {
    method: 'DELETE',
    path: connector,
    summary: 'Delete a connector',
    role: 'admin',
    scope: 'path',
    facet: 'connect',
    changes: 'cluster',
    payloads: 'none',
    audit: 'connector.delete',
    preview: summaryPreview,
  },
  'connector.restart': {
    method: 'POST',
    path: `${connector}/restart`,
    summary: 'Restart what has failed of a connector, or all of it',
    role: 'operator',
    scope: 'path',
    facet: 'connect',
    changes: 'cluster',
    payloads: 'none',
    audit: 'connector.restart',
    body: z.strictObject({ onlyFailed: z.boolean().default(true) }),
  },
  'connector.pause': {
    method: 'POST',
    path: `${connector}/pause`,
    summary: 'Pause a connector, keeping its tasks',
    role: 'operator',
    scope: 'path',
    facet: 'connect',
    changes: 'cluster',
    payloads: 'none',
    audit: 'connector.pause',
  },
  'connector.stop': {
    method: 'POST',
    path: `${connector}/stop`,
    summary: 'Stop a connector and end its tasks, so that its offsets can change',
    role: 'operator',
    scope: 'path',
    facet: 'connect',
    changes: 'cluster',
    payloads: 'none',
    audit: 'connector.stop',
  },
  'connector.resume': {
    method: 'POST',
    path: `${connector}/resume`,
    summary: 'Let a paused or stopped connector run',
    role: 'operator',
    scope: 'path',
    facet: 'connect',
    changes: 'cluster',
    payloads: 'none',
    audit: 'connector.resume',
  },
  'connector.resetOffsets': {
    method: 'POST',
    path: `${connector}/reset-offsets`,
    summary: 'Change the offsets of a stopped connector',
    role: 'operator',
    scope: 'path',
    facet: 'connect',
    changes: 'cluster',
    payloads: 'none',
    audit: 'connector.resetOffsets',
    body: z.strictObject({ offsets: offsets.min(1).optional().describe('By default, it forgets them all.') }),
    preview: diffPreview,
  },
  'connector.skip': {
    method: 'POST',
    path: `${connector}/skip`,
    summary: 'Move a failed sink past the one message that it cannot convert',
    role: 'operator',
    scope: 'path',
    facet: 'connect',
    changes: 'cluster',
    payloads: 'none',
    audit: 'connector.skip',
    preview: summaryPreview.extend({ message: messageLocation }),
  },
} as const satisfies Record<string, Endpoint>;
