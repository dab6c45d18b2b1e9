'use client';

import { Gauge, Pencil, Plus } from 'lucide-react';
import { mapValues, pickBy } from 'es-toolkit';
import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { previewed } from '@/components/bulk/bulk-action';
import { useSelection } from '@/components/bulk/use-selection';
import { DialogButton } from '@/components/live/actions';
import { Permitted, useCluster } from '@/components/live/cluster';
import { SearchedList, useListQuery } from '@/components/live/searched-list';
import { usePolled } from '@/components/live/use-api';
import { plainValue } from '@/components/settings/units';
import type { Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input } from '@/components/ui/field';
import { capitalise, formatBytes } from '@/components/ui/format';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { useForm } from '@/components/ui/use-form';
import { DEFAULT_ENTITY, type Quota, quotaEntity, quotaKeys } from '@/lib/model/kafka-admin';

type Key = (typeof quotaKeys)[number];

const byteRate = (value: number): string => `${formatBytes(value)}/s`;
const LIMITS: Record<Key, { label: string; hint: string; format: (value: number) => string }> = {
  producer_byte_rate: { label: 'Produce', hint: 'Bytes a second, or as in 10 MiB.', format: byteRate },
  consumer_byte_rate: { label: 'Consume', hint: 'Bytes a second, or as in 10 MiB.', format: byteRate },
  request_percentage: {
    label: 'Request time',
    hint: 'Percent of one thread.',
    format: (value) => `${value}%`,
  },
  controller_mutation_rate: {
    label: 'Partition changes',
    hint: 'A second.',
    format: (value) => `${value}/s`,
  },
  connection_creation_rate: { label: 'New connections', hint: 'A second.', format: (value) => `${value}/s` },
};

export function QuotasPage(): ReactNode {
  return (
    <Page title="Quotas" description="What each client may use of each broker.">
      <Permitted name="quota.list">
        <Quotas />
      </Permitted>
    </Page>
  );
}

function Quotas(): ReactNode {
  const cluster = useCluster().id;
  const answer = usePolled('quota.list', { cluster, query: useListQuery() }, 30_000);
  const remove = (quota: Quota) =>
    previewed('quota.set', { cluster, body: { ...quota, limits: mapValues(quota.limits, () => null) } });
  const { selectable, bar } = useSelection({
    noun: 'quota',
    rows: answer.data?.quotas,
    nameOf: quotaEntity,
    actions: [{ verb: 'Remove', needs: 'quota.set', plan: remove }],
  });
  return (
    <>
      <SearchedList
        noun="quota"
        answer={answer}
        rowsOf={({ quotas }) => quotas}
        idOf={quotaEntity}
        empty={<Empty icon={Gauge} title="This cluster has no quotas" />}
        actions={
          <DialogButton
            name="quota.set"
            variant="primary"
            icon={Plus}
            dialog={(props) => <QuotaDialog {...props} />}
          >
            Set quota
          </DialogButton>
        }
        columns={selectable([
          { header: 'For', phone: 'auto', cell: (quota) => capitalise(quotaEntity(quota)) },
          ...quotaKeys.map((key, index) => ({
            header: LIMITS[key].label,
            width: 136,
            phone: index < 2 ? 92 : undefined,
            numeric: true,
            cell: ({ limits }: Quota) => limits[key] && LIMITS[key].format(limits[key]),
          })),
          {
            header: 'Change',
            unlabelled: true,
            width: 52,
            phone: 44,
            cell: (quota) => (
              <DialogButton
                small
                variant="ghost"
                name="quota.set"
                icon={Pencil}
                label={`Change the quota of ${quotaEntity(quota)}`}
                dialog={(props) => <QuotaDialog quota={quota} {...props} />}
              />
            ),
          },
        ])}
      />
      {bar}
    </>
  );
}

function QuotaDialog({ quota, onClose }: Closable & { quota?: Quota }): ReactNode {
  const cluster = useCluster().id;
  const names = useForm({ user: quota?.user ?? '', clientId: quota?.clientId ?? '', ip: quota?.ip ?? '' });
  const typed = useForm<Record<Key, string>>(() =>
    mapValues(LIMITS, (_, key: Key) => String(quota?.limits[key] ?? '')),
  );
  const entity = pickBy(
    mapValues(names.values, (name) => name.trim()),
    Boolean,
  );
  const keys = quotaKeys.filter((key) => (key === 'connection_creation_rate') === Boolean(entity.ip));
  const numberOf = (key: Key) => Number(plainValue(key.replace('_byte_rate', '.bytes'), typed.values[key]));
  const isBad = (key: Key) => typed.values[key].trim() !== '' && !(numberOf(key) > 0);
  // A field left empty removes a limit only where the dialog showed that limit.
  const limits = Object.fromEntries(
    keys.flatMap((key) =>
      numberOf(key) || quota?.limits[key] ? [[key, numberOf(key) || null] as const] : [],
    ),
  );
  return (
    <PreviewedDialog
      wide
      name="quota.set"
      call={
        Object.keys(entity).length > 0 && !keys.some(isBad) ? { cluster, body: { ...entity, limits } } : null
      }
      title={quota ? `Quota of ${quotaEntity(quota)}` : 'Set a quota'}
      submit="Save"
      done="Saved the quota."
      onClose={onClose}
    >
      {!quota && (
        <FieldRow>
          <Field label="User" hint={`${DEFAULT_ENTITY} stands for all others.`}>
            <Input {...names.bind('user')} />
          </Field>
          <Field label="Client id">
            <Input {...names.bind('clientId')} />
          </Field>
          <Field label="Or an address">
            <Input {...names.bind('ip')} />
          </Field>
        </FieldRow>
      )}
      <div className="grid gap-4 sm:grid-cols-2">
        {keys.map((key) => (
          <Field
            key={key}
            label={LIMITS[key].label}
            hint={LIMITS[key].hint}
            error={isBad(key) && 'Use a number above 0.'}
          >
            <Input placeholder="No limit" {...typed.bind(key)} />
          </Field>
        ))}
      </div>
    </PreviewedDialog>
  );
}
