import { isEqual } from 'es-toolkit';
import { DEFAULT_ENTITY, type Quota, quotaEntity, type QuotaLimits } from '@/lib/model/kafka-admin';
import type { QuotasFacet } from '../admin-facets';
import { AlterClientQuotas, DescribeClientQuotas } from '@/lib/wire/kafka/schemas/policies';
import { checked } from './broker-errors';
import type { Brokers } from './brokers';
import type { Link } from './link';

const entityTypes = { user: 'user', clientId: 'client-id', ip: 'ip' } as const;

export function quotasFacet(brokers: Brokers): QuotasFacet {
  return {
    list: async () => describe(await brokers.controller()),

    async set(quota) {
      const entity = Object.entries(entityTypes).flatMap(([field, type]) => {
        const name = quota[field as keyof typeof entityTypes];
        return name === undefined ? [] : { type, name: name === DEFAULT_ENTITY ? null : name };
      });
      const limits = Object.entries(quota.limits);
      const changes = limits.map(([key, value]) => ({ key, value: value ?? 0, remove: value === null }));
      const link = await brokers.controller();
      checked((await link.call(AlterClientQuotas, { entries: [{ entity, changes }] })).entries[0]);
      await brokers.untilAll(async (other) => {
        const now = (await describe(other)).find((each) => isEqual(quotaEntity(each), quotaEntity(quota)));
        return limits.every(([key, value]) => (now?.limits[key as keyof QuotaLimits] ?? null) === value);
      });
    },
  };
}

async function describe(link: Link): Promise<Quota[]> {
  const { entries } = checked(await link.call(DescribeClientQuotas, { components: [] }));
  const quotas = entries.map(({ entity, values }): Quota => {
    const names = Object.entries(entityTypes).flatMap(([field, type]) =>
      entity.filter((part) => part.type === type).map(({ name }) => [field, name ?? DEFAULT_ENTITY] as const),
    );
    return {
      ...Object.fromEntries(names),
      limits: Object.fromEntries(values.map(({ key, value }) => [key, value])),
    };
  });
  return quotas.sort((a, b) => quotaEntity(a).localeCompare(quotaEntity(b)));
}
