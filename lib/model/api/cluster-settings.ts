/** Adding, editing and removing clusters while Sluice runs. */
import { z } from 'zod';
import type { Endpoint } from './endpoint';
import { summaryPreview } from './values';

export const formField = z.object({
  path: z.string().describe('Where its value goes in the entry, with dots.'),
  label: z.string(),
  type: z
    .enum(['text', 'list', 'pairs', 'choice', 'switch', 'pem'])
    .describe('A `switch` at the path of an object turns that object on.'),
  hint: z.string().optional().describe('Help, shown under it.'),
  example: z.string().optional().describe('A value that shows its form.'),
  choices: z
    .array(z.tuple([z.string(), z.string()]))
    .optional()
    .describe('Values with their labels.'),
  when: z
    .object({
      path: z.string().describe('Another field.'),
      is: z.array(z.string()).optional().describe('Its values that count. By default, any but an empty one.'),
    })
    .optional()
    .describe('It applies only then.'),
  secret: z.boolean().optional().describe('It is never returned.'),
  guardsSecrets: z
    .boolean()
    .optional()
    .describe('It decides who gets to see the secrets beside it, so changing it asks for them again.'),
});
export type FormField = z.infer<typeof formField>;

const formSection = z.object({
  id: z.string().describe('Its key in the entry.'),
  label: z.string(),
  fields: z.array(formField).describe('What to ask for.'),
});
export type FormSection = z.infer<typeof formSection>;

export const testSteps = ['name', 'port', 'tls', 'login', 'permission', 'advertised'] as const;

const testStep = z.object({
  step: z.enum(testSteps).describe('`advertised` tries the addresses that the cluster gives for its nodes.'),
  outcome: z.enum(['passed', 'failed', 'skipped']),
  message: z.string().describe('What was seen, and after a failure, what to change.'),
});
export type TestStep = z.infer<typeof testStep>;

const connectionTest = z.object({
  passed: z.boolean().describe('Whether no step failed.'),
  parts: z
    .array(z.object({ label: z.string(), steps: z.array(testStep).describe('Up to the first that failed.') }))
    .describe('The cluster, and then each companion such as its schema registry.'),
});
export type ConnectionTest = z.infer<typeof connectionTest>;

/** The rest depends on the kind, whose own schema checks it. */
const clusterEntry = z
  .looseObject({ id: z.string().optional().describe('Names the cluster in paths and roles.') })
  .describe(
    'One entry of the configuration’s `clusters`, with PEM text where the file takes a path. `GET /cluster-kinds` lists the fields.',
  );

const cluster = '/clusters/{cluster}';
/** Attaching a cluster reaches beyond any one that a role can be limited to. */
const adminOfConsole = { role: 'admin', scope: 'named', facet: null, payloads: 'none' } as const;

export const clusterSettingsEndpoints = {
  'clusterKind.list': {
    method: 'GET',
    path: '/cluster-kinds',
    summary: 'The kinds of cluster that can be added, and the settings of each',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: z.object({
      kinds: z
        .array(
          formSection.extend({
            paste: z
              .literal('kafkaClient')
              .optional()
              .describe('A format that can be pasted to fill in the form.'),
            companions: z.array(formSection).describe('Optional services beside the cluster.'),
          }),
        )
        .describe('An entry has the key of exactly one.'),
    }),
  },
  'cluster.add': {
    method: 'POST',
    path: '/clusters',
    summary: 'Attach a cluster. A dry run tests the connection',
    ...adminOfConsole,
    scope: 'path',
    changes: 'console',
    audit: 'cluster.add',
    body: clusterEntry,
    status: 201,
    preview: connectionTest,
  },
  'cluster.settings': {
    method: 'GET',
    path: `${cluster}/settings`,
    summary: 'The entry of a cluster that was added here, without its secrets',
    ...adminOfConsole,
    changes: 'nothing',
    audit: null,
    response: z.object({
      entry: clusterEntry,
      secrets: z.array(z.string()).describe('The paths of the secrets that are stored.'),
    }),
  },
  'cluster.edit': {
    method: 'PUT',
    path: cluster,
    summary:
      'Replace the entry of a cluster that was added here. A secret that is left out is kept while its address stays the same; null removes it',
    ...adminOfConsole,
    changes: 'console',
    audit: 'cluster.edit',
    body: clusterEntry,
    preview: connectionTest,
  },
  'cluster.remove': {
    method: 'DELETE',
    path: cluster,
    summary: 'Detach a cluster that was added here. Nothing on the cluster changes',
    ...adminOfConsole,
    changes: 'console',
    audit: 'cluster.remove',
    preview: summaryPreview,
  },
} as const satisfies Record<string, Endpoint>;
