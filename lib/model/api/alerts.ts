import { z } from 'zod';
import { clusterId, limitTo } from '../topic-scope';
import { historyMetrics } from './choices';
import type { Endpoint } from './endpoint';
import { finding, findingRules, metric, severity, subject } from './monitoring';
import { count, optionalText, time } from './values';

export const alertName = z
  .string()
  .regex(/^\w[\w .-]{0,63}$/, 'Use 1 to 64 letters, digits, spaces, dots, dashes or underscores.');

const httpUrl = z.url({ protocol: /^https?$/, error: 'Use an http or https URL.' }).max(2048);
const email = z.email({ pattern: z.regexes.html5Email, error: 'Use an email address.' });

/** All of a webhook that is no secret. */
const webhookOutline = z.strictObject({
  format: z.enum(['json', 'slack', 'teams', 'pagerduty', 'alertmanager', 'email']).default('json'),
  minSeverity: severity.default('warning'),
  clusters: limitTo(clusterId),
  match: limitTo(z.string().min(1).max(256)).describe(
    'Names of subjects, or of the topics that they read, with `*` for any text.',
  ),
  owners: limitTo(z.string().min(1).max(100)).describe('Owners of topics.'),
  from: email.optional().describe('For email.'),
  to: z.array(email).min(1).max(50).optional().describe('For email.'),
});

export const webhookSettings = webhookOutline
  .extend({
    url: z
      .url({ protocol: /^(http|smtp)s?$/, error: 'Use an http or https URL, or smtp or smtps for email.' })
      .max(2048),
    routingKey: z.string().min(1).max(64).optional().describe('For PagerDuty: its integration key.'),
  })
  .superRefine((settings, context) => {
    const { format, url } = settings;
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [key], message });
    if (/^smtp/i.test(url) !== (format === 'email'))
      refuse('url', format === 'email' ? 'Use an smtp or smtps URL.' : 'Use an http or https URL.');
    for (const [key, user] of [
      ['routingKey', 'pagerduty'],
      ['from', 'email'],
      ['to', 'email'],
    ] as const) {
      if ((settings[key] !== undefined) !== (format === user))
        refuse(key, format === user ? `The format ${user} needs it.` : `Only the format ${user} takes it.`);
    }
  });
export type WebhookSettings = z.infer<typeof webhookSettings>;

export const heartbeatSettings = z.strictObject({
  url: httpUrl,
  everySeconds: z.int().min(1).max(3600).default(60),
});
export type HeartbeatSettings = z.infer<typeof heartbeatSettings>;

export const thresholdRule = z
  .strictObject({
    cluster: z.string().optional(),
    kind: subject.shape.kind,
    match: z
      .string()
      .max(256)
      .default('*')
      .describe("Names to watch, with `*` for any text. A channel's name is `topic/channel`."),
    metric,
    when: z.enum(['above', 'below']).default('above'),
    value: z.number(),
    forSeconds: z.int().min(0).max(86_400).default(60),
    severity: severity.default('warning'),
  })
  .refine((rule) => historyMetrics[rule.kind].some((name) => name === rule.metric), {
    path: ['metric'],
    error: 'That kind of subject has no such metric.',
  });
export type ThresholdRule = z.infer<typeof thresholdRule>;

/** Silences the findings that match all that it gives. */
const silenceScope = z.strictObject({
  cluster: z.string().optional(),
  rule: z.enum(findingRules).optional(),
  subject: z
    .string()
    .max(512)
    .optional()
    .describe("A finding's `subject`, with or without its kind, and with `*` for any text."),
  comment: z.string().max(500).optional(),
});
export const silence = silenceScope.extend({ id: z.string(), until: time, user: z.string() });
export type Silence = z.infer<typeof silence>;
const listedSilence = silence.extend({
  matchesNothing: z.boolean().describe('Nothing that exists now has such a subject.'),
});

/** Entries that come from the configuration file can only be changed there. */
const listed = { name: z.string(), fromConfig: z.boolean() };

export const alertOverview = z.object({
  firing: z.array(
    finding.extend({
      cluster: z.string(),
      silenced: z.boolean(),
      unconfirmed: z
        .boolean()
        .describe('It has paged and no longer shows, but its all-clear has not been sent.'),
    }),
  ),
  webhooks: z.array(
    webhookOutline.extend({
      ...listed,
      origin: z.string().describe('The rest of the URL is a secret.'),
      pending: count,
      lastDeliveredAt: time.nullable(),
      lastError: optionalText,
    }),
  ),
  rules: z.array(thresholdRule.safeExtend(listed)),
  silences: z.array(listedSilence),
});
export type AlertOverview = z.infer<typeof alertOverview>;

const webhook = '/alerts/webhooks/{name}';
const rule = '/alerts/rules/{name}';

export const alertEndpoints = {
  'alert.list': {
    method: 'GET',
    path: '/alerts',
    summary: 'What is firing, with the webhooks, rules and silences',
    role: 'viewer',
    scope: 'visible',
    facet: null,
    changes: 'nothing',
    payloads: 'none',
    audit: null,
    response: alertOverview,
  },
  'webhook.save': {
    method: 'PUT',
    path: webhook,
    summary: 'Add or replace a webhook',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'console',
    payloads: 'none',
    audit: 'webhook.save',
    body: webhookSettings,
  },
  'webhook.delete': {
    method: 'DELETE',
    path: webhook,
    summary: 'Remove a webhook',
    role: 'admin',
    scope: 'path',
    facet: null,
    changes: 'console',
    payloads: 'none',
    audit: 'webhook.delete',
  },
  'webhook.test': {
    method: 'POST',
    path: `${webhook}/test`,
    summary: 'Send a test alert',
    role: 'operator',
    scope: 'path',
    facet: null,
    changes: 'console',
    payloads: 'none',
    audit: 'webhook.test',
    response: z.object({ delivered: z.boolean(), error: optionalText }),
  },
  'alertRule.save': {
    method: 'PUT',
    path: rule,
    summary: 'Add or replace a threshold rule',
    role: 'operator',
    scope: 'path',
    facet: null,
    changes: 'console',
    payloads: 'none',
    audit: 'alertRule.save',
    body: thresholdRule,
  },
  'alertRule.delete': {
    method: 'DELETE',
    path: rule,
    summary: 'Remove a threshold rule',
    role: 'operator',
    scope: 'path',
    facet: null,
    changes: 'console',
    payloads: 'none',
    audit: 'alertRule.delete',
  },
  'silence.create': {
    method: 'POST',
    path: '/alerts/silences',
    summary: 'Keep matching findings from the webhooks for a while',
    role: 'operator',
    scope: 'path',
    facet: null,
    changes: 'console',
    payloads: 'none',
    audit: 'silence.create',
    body: silenceScope.extend({ minutes: z.int().min(1).max(43_200) }),
    status: 201,
    response: listedSilence,
  },
  'silence.delete': {
    method: 'DELETE',
    path: '/alerts/silences/{id}',
    summary: 'End a silence',
    role: 'operator',
    scope: 'path',
    facet: null,
    changes: 'console',
    payloads: 'none',
    audit: 'silence.delete',
  },
} as const satisfies Record<string, Endpoint>;
