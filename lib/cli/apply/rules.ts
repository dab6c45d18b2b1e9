/** The sections that hold rules: of access, and for alerts. */
import { omit } from 'es-toolkit';
import { z } from 'zod';
import { acl } from '@/lib/model/api/acls';
import { alertName, thresholdRule } from '@/lib/model/api/alerts';
import { Failure } from '../failure';
import { callOf, type Change, differences, type Live, type Resource } from './resource';

export const acls: Resource<z.infer<typeof acl>> = {
  noun: 'ACL',
  needs: 'acls',
  schema: acl,
  idOf: ({ permission, principal, host, operation, resourceType, pattern, resourceName }) =>
    `${permission} ${principal} from ${host} to ${operation} ${pattern} ${resourceType} ${resourceName}`,
  read: ({ list }) => list('acl.list', 'acls'),
  create: (body) => ({ action: 'create', call: callOf('acl.create', { body }) }),
  update: () => [],
  remove: (body) => ({ action: 'delete', call: callOf('acl.delete', { body }) }),
};

/** A rule in the file belongs to the cluster that the file is applied to. */
const alertRule = z.strictObject({ name: alertName, ...omit(thresholdRule.shape, ['cluster']) });
type AlertRule = z.infer<typeof alertRule>;

const save = ({ name, ...rule }: AlertRule, { cluster }: Live): Change['call'] =>
  callOf('alertRule.save', { name, body: { ...rule, cluster: cluster.id } });

export const alertRules: Resource<AlertRule> = {
  noun: 'alert rule',
  needs: null,
  schema: alertRule,
  idOf: ({ name }) => name,

  async read({ api, cluster }, wanted = []) {
    const { rules } = await api.call('alert.list', {});
    const own = rules.filter((rule) => rule.cluster === cluster.id && !rule.fromConfig);
    const taken = rules.find((rule) => !own.includes(rule) && wanted.some(({ name }) => name === rule.name));
    if (taken)
      throw new Failure(
        'usage',
        `The alert rule "${taken.name}" belongs to other clusters, or to the configuration. Choose another name.`,
      );
    return own.map(({ name, ...rule }) => ({ name, ...omit(rule, ['cluster', 'fromConfig']) }));
  },

  create: (rule, live) => ({ action: 'create', call: save(rule, live) }),

  update(current, wanted, live) {
    const detail = differences(current, wanted, alertRule.keyof().options).join(', ');
    return detail ? [{ action: 'update', detail, call: save(wanted, live) }] : [];
  },

  remove: ({ name }) => ({ action: 'delete', call: callOf('alertRule.delete', { name }) }),
};
