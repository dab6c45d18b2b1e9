import { alertName, type AlertOverview, type Silence } from '@/lib/model/api/alerts';
import { matchesSubject } from '@/lib/monitor/alerts/silences';
import { originOf } from '@/lib/monitor/alerts/webhook';
import { subjectLabel } from '@/lib/monitor/collecting/subject';
import { rank } from '@/lib/monitor/diagnosis/findings';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { parseInput } from '../errors';
import { findCluster } from '../lookup';
import type { Operations } from '../operation';
import type { Services } from '../services';

const FIRING_SHOWN = 1000;

function firingOn({ id, collector }: ManagedCluster, { alerts }: Services): AlertOverview['firing'] {
  const { findings } = collector;
  return [...findings, ...alerts.unconfirmed(id)].slice(0, FIRING_SHOWN).map((finding, index) => ({
    ...finding,
    cluster: id,
    silenced: alerts.isSilenced(id, finding),
    unconfirmed: index >= findings.length,
  }));
}

/** A silence may come before its subject does, so one that matches nothing is flagged and not refused. */
function checked({ clusters }: Services, silence: Silence): AlertOverview['silences'][number] {
  const matches = [...clusters.values()]
    .filter(({ id }) => (silence.cluster ?? id) === id)
    .some(({ collector }) =>
      collector.view
        .everything()
        .some(({ subject }) => matchesSubject(silence.subject ?? '*', subjectLabel(subject))),
    );
  return { ...silence, matchesNothing: !matches };
}

/** What a silence covers, which tells the reader of the audit trail more than its id. */
function silenceTarget({
  cluster,
  rule,
  subject,
}: Pick<Silence, 'cluster' | 'rule' | 'subject'>): Record<string, string> {
  return {
    silence: `of ${rule ?? 'all findings'} about ${subject ?? 'anything'} on ${cluster ?? 'any cluster'}`,
  };
}

export const alertOperations = {
  'alert.list': ({ services }) => {
    const { silences, ...settings } = services.alerts.describe();
    return {
      ...settings,
      silences: silences.map((silence) => checked(services, silence)),
      firing: [...services.clusters.values()]
        .flatMap((managed) => firingOn(managed, services))
        .sort((a, b) => rank(b.severity) - rank(a.severity)),
    };
  },

  'webhook.save': ({ services, params, body, change }) => {
    for (const cluster of body.clusters ?? []) findCluster(services, cluster);
    change.after = { ...body, url: originOf(body), routingKey: undefined };
    return services.alerts.setWebhook(parseInput(alertName, params.name, 'name'), body);
  },

  'webhook.delete': ({ services, params }) => services.alerts.setWebhook(params.name, null),

  'webhook.test': async ({ services, params }) => {
    const error = await services.alerts.test(params.name);
    return { delivered: error === null, error };
  },

  'alertRule.save': ({ services, params, body, change }) => {
    if (body.cluster !== undefined) findCluster(services, body.cluster);
    change.before = services.alerts.describe().rules.find(({ name }) => name === params.name);
    change.after = body;
    return services.alerts.setRule(parseInput(alertName, params.name, 'name'), body);
  },

  'alertRule.delete': ({ services, params, change }) => {
    change.before = services.alerts.describe().rules.find(({ name }) => name === params.name);
    return services.alerts.setRule(params.name, null);
  },

  'silence.create': async ({ services, identity: { user }, body: { minutes, ...scope }, change }) => {
    if (scope.cluster !== undefined) findCluster(services, scope.cluster);
    change.target = silenceTarget(scope);
    const until = new Date(Date.now() + minutes * 60_000).toISOString();
    const silence = (change.after = await services.alerts.addSilence({ ...scope, until, user }));
    return checked(services, silence);
  },

  'silence.delete': ({ services, params, change }) => {
    const silence = services.alerts.describe().silences.find(({ id }) => id === params.id);
    change.before = silence;
    change.target = silence && silenceTarget(silence);
    return services.alerts.removeSilence(params.id);
  },
} satisfies Partial<Operations>;
