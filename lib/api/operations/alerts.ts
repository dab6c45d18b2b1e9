import { alertName } from '@/lib/model/api/alerts';
import { rank } from '@/lib/monitor/diagnosis/findings';
import { parseInput } from '../errors';
import { findCluster } from '../lookup';
import type { Operations } from '../operation';

const FIRING_SHOWN = 1000;

export const alertOperations = {
  'alert.list': ({ services: { alerts, clusters } }) => ({
    ...alerts.describe(),
    firing: [...clusters.values()]
      .flatMap(({ id, collector }) =>
        collector.findings
          .slice(0, FIRING_SHOWN)
          .map((finding) => ({ ...finding, cluster: id, silenced: alerts.isSilenced(id, finding) })),
      )
      .sort((a, b) => rank(b.severity) - rank(a.severity)),
  }),

  'webhook.save': ({ services, params, body, change }) => {
    change.after = { ...body, url: new URL(body.url).origin };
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
    const until = new Date(Date.now() + minutes * 60_000).toISOString();
    return (change.after = await services.alerts.addSilence({ ...scope, until, user }));
  },

  'silence.delete': ({ services, params }) => services.alerts.removeSilence(params.id),
} satisfies Partial<Operations>;
