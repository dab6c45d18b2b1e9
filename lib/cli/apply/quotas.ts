import { mapValues } from 'es-toolkit';
import { quota } from '@/lib/model/api/quotas';
import { diffOf } from '@/lib/model/diff';
import { type Quota, quotaEntity } from '@/lib/model/kafka-admin';
import { callOf, type Resource } from './resource';

export const quotas: Resource<Quota> = {
  noun: 'quota',
  needs: 'quotas',
  schema: quota,
  idOf: quotaEntity,
  read: ({ list }) => list('quota.list', 'quotas'),
  create: (body) => ({ action: 'create', call: callOf('quota.set', { body }) }),

  update(current, wanted, { prune }) {
    const limits = { ...mapValues(current.limits, (value) => (prune ? null : value)), ...wanted.limits };
    const detail = diffOf(current.limits, limits)
      .map(({ name, before, after }) => `${name}: ${before} → ${after}`)
      .join(', ');
    return detail
      ? [{ action: 'update', detail, call: callOf('quota.set', { body: { ...wanted, limits } }) }]
      : [];
  },

  remove: (current) => ({
    action: 'delete',
    call: callOf('quota.set', { body: { ...current, limits: mapValues(current.limits, () => null) } }),
  }),
};
