'use client';

import { Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useClusterNames } from '@/components/live/cluster';
import { RemoveButton } from '@/components/live/remove-button';
import { FormDialog, type Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, NumberInput, optionsOf, Select } from '@/components/ui/field';
import { capitalise, formatDuration } from '@/components/ui/format';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Table } from '@/components/ui/table/table';
import { useForm } from '@/components/ui/use-form';
import type { AlertOverview } from '@/lib/model/api/alerts';
import { historyMetrics } from '@/lib/model/api/choices';
import type { Metric } from '@/lib/model/api/monitoring';
import { ClusterField } from './cluster-field';
import { configRefusal } from './from-config';

type Rule = AlertOverview['rules'][number];

const KINDS = {
  channel: 'Channels',
  group: 'Groups',
  queue: 'Queues',
  connector: 'Connectors',
  topic: 'Topics',
  node: 'Nodes',
  cluster: 'Clusters',
};
const METRICS: Record<Metric, string> = {
  in: 'Messages in a second',
  inBytes: 'Bytes in, a second',
  due: 'Messages due to consumers, a second',
  out: 'Messages out a second',
  backlog: 'Backlog',
  ageMs: 'Oldest unread, in ms',
  requeues: 'Requeues a second',
  timeouts: 'Timeouts a second',
  inFlight: 'Messages in flight',
  deferred: 'Deferred messages',
  dead: 'Dead letters',
  sizeBytes: 'Stored bytes',
  nodesUp: 'Nodes up',
  underReplicated: 'Under-replicated partitions',
  offline: 'Offline partitions',
  leaders: 'Partitions led',
  outOfSync: 'Replicas out of sync',
};

export function Rules({ rules }: Pick<AlertOverview, 'rules'>): ReactNode {
  const nameOf = useClusterNames();
  const taken = rules.map(({ name }) => name);
  const add = (
    <DialogButton
      small
      name="alertRule.save"
      icon={Plus}
      dialog={(props) => <RuleDialog taken={taken} {...props} />}
    >
      Add rule
    </DialogButton>
  );
  return (
    <Panel title="Threshold rules" actions={add}>
      <Table
        label="Threshold rules"
        rows={rules}
        idOf={(rule) => rule.name}
        empty={
          <Empty title="No rules of your own">
            Stuck consumers, lost replicas and full disks are found without any.
          </Empty>
        }
        columns={[
          {
            header: 'Name',
            phone: 100,
            width: 200,
            cell: (rule) => <span className="font-medium">{rule.name}</span>,
          },
          {
            header: 'Watches',
            cell: (rule) =>
              `${KINDS[rule.kind]} ${rule.match}${rule.cluster ? ` on ${nameOf(rule.cluster)}` : ''}`,
          },
          {
            header: 'Fires when',
            phone: 'auto',
            cell: (rule) =>
              `${METRICS[rule.metric]} ${rule.when} ${rule.value}${rule.forSeconds ? ` for ${formatDuration(rule.forSeconds * 1000)}` : ''}`,
          },
          { header: 'Severity', width: 96, cell: (rule) => capitalise(rule.severity) },
          {
            header: 'Actions',
            phone: 72,
            unlabelled: true,
            width: 80,
            cell: (rule) => (
              <span className="flex gap-1">
                <DialogButton
                  small
                  variant="ghost"
                  name="alertRule.save"
                  icon={Pencil}
                  label={`Change ${rule.name}`}
                  refusal={configRefusal(rule)}
                  dialog={(props) => <RuleDialog rule={rule} taken={[]} {...props} />}
                />
                <RemoveButton
                  call="alertRule.delete"
                  name={rule.name}
                  refusal={configRefusal(rule)}
                  task={() => api.call('alertRule.delete', { name: rule.name })}
                >
                  The findings of this rule clear.
                </RemoveButton>
              </span>
            ),
          },
        ]}
      />
    </Panel>
  );
}

function RuleDialog({ rule, taken, onClose }: Closable & { rule?: Rule; taken: string[] }): ReactNode {
  const { values, bind, change } = useForm({
    name: rule?.name ?? '',
    cluster: rule?.cluster ?? '',
    kind: rule?.kind ?? 'channel',
    match: rule?.match ?? '*',
    metric: rule?.metric ?? 'backlog',
    when: rule?.when ?? 'above',
    value: String(rule?.value ?? ''),
    forSeconds: String(rule?.forSeconds ?? 60),
    severity: rule?.severity ?? 'warning',
  });
  const { name, cluster, value, forSeconds, ...rest } = values;
  const clash = taken.includes(name.trim()) && 'Another rule has that name.';
  const save = () =>
    api.call('alertRule.save', {
      name: name.trim(),
      body: { ...rest, cluster: cluster || undefined, value: Number(value), forSeconds: Number(forSeconds) },
    });
  const metricsOf = (kind: Rule['kind']): readonly [Metric, ...Metric[]] => historyMetrics[kind];

  return (
    <FormDialog
      wide
      title={rule ? `Change ${rule.name}` : 'Add a threshold rule'}
      submit="Save rule"
      refusal={clash}
      onSubmit={save}
      onClose={onClose}
    >
      <FieldRow>
        <Field label="Name" error={clash}>
          <Input required disabled={rule !== undefined} {...bind('name')} />
        </Field>
        <ClusterField {...bind('cluster')} />
      </FieldRow>
      <FieldRow>
        <Field label="Watch">
          <Select
            options={optionsOf(KINDS)}
            value={values.kind}
            onChange={(kind) =>
              change({
                kind,
                metric: metricsOf(kind).includes(values.metric) ? values.metric : metricsOf(kind)[0],
              })
            }
          />
        </Field>
        <Field
          label="Named"
          hint={values.kind === 'channel' ? 'As topic/channel, with * for any text.' : 'With * for any text.'}
        >
          <Input required {...bind('match')} />
        </Field>
      </FieldRow>
      <FieldRow>
        <Field label="Figure">
          <Select
            options={metricsOf(values.kind).map((metric) => [metric, METRICS[metric]])}
            {...bind('metric')}
          />
        </Field>
        <Field label="Goes">
          <Select options={optionsOf({ above: 'Above', below: 'Below' })} {...bind('when')} />
        </Field>
        <Field label="Threshold">
          <NumberInput required step="any" {...bind('value')} />
        </Field>
      </FieldRow>
      <FieldRow>
        <Field label="For this many seconds">
          <NumberInput required max={86_400} {...bind('forSeconds')} />
        </Field>
        <Field label="Severity">
          <Select options={optionsOf({ warning: 'Warning', critical: 'Critical' })} {...bind('severity')} />
        </Field>
      </FieldRow>
    </FormDialog>
  );
}
