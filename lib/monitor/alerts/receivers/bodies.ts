/** A notice in the JSON of each receiver that is reached over HTTP. */
import { createHash } from 'node:crypto';
import type { WebhookSettings } from '@/lib/model/api/alerts';
import type { Notice } from '../saved-alerts';
import { detailsOf, ownersOf, textOf, titleOf } from './wording';

type Body = (notice: Notice, settings: WebhookSettings) => object;

/** Alertmanager takes an alert that is not repeated for this long to be over. It outlasts a restart of Sluice. */
const ALERTMANAGER_LEASE_MS = 3_600_000;
const TEST_LEASE_MS = 60_000;
const PAGERDUTY_SUMMARY_BYTES = 1024;

const slack: Body = (notice) => ({
  // Otherwise a group named <!channel> would page everybody.
  text: textOf(notice).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
  mrkdwn: false,
});

/** An Adaptive Card. Its text runs, unlike its text blocks, are not read as Markdown. */
const teams: Body = (notice) => {
  const { status, finding, url } = notice;
  const color = status !== 'firing' ? 'good' : finding.severity === 'critical' ? 'attention' : 'warning';
  const line = (text: string, style?: object): object => ({
    type: 'RichTextBlock',
    inlines: [{ type: 'TextRun', text, ...style }],
  });
  const links = [
    ['Open in Sluice', url],
    ...ownersOf(notice, 'runbook').map((runbook) => ['Runbook', runbook]),
  ];
  const content = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.2',
    body: [
      line(titleOf(notice), { weight: 'bolder', color }),
      ...detailsOf(notice).map((text) => line(text)),
    ],
    actions: links.flatMap(([title, url]) => (url ? { type: 'Action.OpenUrl', title, url } : [])),
  };
  return {
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content }],
  };
};

/** Events API v2. */
const pagerduty: Body = (notice, { routingKey }) => {
  const { status, cluster, finding, url } = notice;
  // A finding's id may be longer than the 255 characters of this key.
  const identity = {
    routing_key: routingKey,
    dedup_key: createHash('sha256').update(`${cluster}/${finding.id}`).digest('hex'),
  };
  if (status === 'resolved') return { ...identity, event_action: 'resolve' };
  const title = titleOf(notice);
  const { read } = new TextEncoder().encodeInto(title, new Uint8Array(PAGERDUTY_SUMMARY_BYTES));
  return {
    ...identity,
    event_action: 'trigger',
    payload: {
      summary: title.slice(0, read),
      source: cluster,
      severity: status === 'test' ? 'info' : finding.severity,
      timestamp: finding.since,
      component: finding.subject,
      group: ownersOf(notice, 'owner')[0],
      class: finding.rule,
      custom_details: { details: detailsOf(notice).join('\n') },
    },
    client: 'Sluice',
    client_url: url,
    links: ownersOf(notice, 'runbook').map((href) => ({ href, text: 'Runbook' })),
  };
};

/** API v2, which knows an alert by its labels. */
const alertmanager: Body = (notice) => {
  const { status, cluster, at, finding, url } = notice;
  const leaseMs = status === 'test' ? TEST_LEASE_MS : ALERTMANAGER_LEASE_MS;
  return [
    {
      labels: {
        alertname: finding.rule,
        source: 'sluice',
        cluster,
        subject: finding.subject,
        finding: finding.id,
        severity: finding.severity,
        owner: ownersOf(notice, 'owner')[0],
      },
      annotations: {
        summary: finding.message,
        description: detailsOf(notice).join('\n'),
        runbook_url: ownersOf(notice, 'runbook')[0],
      },
      startsAt: finding.since,
      endsAt: status === 'resolved' ? at : new Date(Date.now() + leaseMs).toISOString(),
      generatorURL: url,
    },
  ];
};

export const bodies = { json: (notice) => notice, slack, teams, pagerduty, alertmanager } satisfies Record<
  string,
  Body
>;
