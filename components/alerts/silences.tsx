'use client';

import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionButton, DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useClusterNames } from '@/components/live/cluster';
import { FINDING_TITLES } from '@/components/health/finding-titles';
import { FormDialog, type Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, optionsOf, Select } from '@/components/ui/field';
import { formatDuration } from '@/components/ui/format';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Tag } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import { RelativeTime } from '@/components/ui/time';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import type { AlertOverview, Silence } from '@/lib/model/api/alerts';
import type { Finding, FindingRule } from '@/lib/model/api/monitoring';
import { ClusterField } from './cluster-field';

const MINUTES = [15, 60, 240, 1440, 10_080];

export function Silences({ silences }: Pick<AlertOverview, 'silences'>): ReactNode {
  const nameOf = useClusterNames();
  const add = (
    <DialogButton small name="silence.create" icon={Plus} dialog={(props) => <SilenceDialog {...props} />}>
      Add silence
    </DialogButton>
  );
  return (
    <Panel title="Silences" actions={add}>
      <Table
        label="Silences"
        rows={silences}
        idOf={(silence) => silence.id}
        empty={<Empty title="Nothing is silenced" />}
        columns={[
          {
            header: 'Subject',
            phone: 'auto',
            cell: ({ subject = 'Anything', matchesNothing }) => (
              <>
                {subject} {matchesNothing && <Tag tone="warning">matches nothing</Tag>}
              </>
            ),
          },
          { header: 'Finding', width: 190, cell: ({ rule }) => (rule ? FINDING_TITLES[rule] : 'Any') },
          { header: 'Cluster', width: 140, cell: ({ cluster }) => (cluster ? nameOf(cluster) : 'Any') },
          { header: 'Comment', cell: (silence) => silence.comment },
          { header: 'By', width: 120, cell: (silence) => silence.user },
          {
            header: 'Ends',
            phone: 96,
            width: 112,
            numeric: true,
            cell: (silence) => <RelativeTime at={silence.until} />,
          },
          {
            header: 'End',
            phone: 88,
            unlabelled: true,
            width: 96,
            cell: ({ id }) => (
              <ActionButton small name="silence.delete" task={() => api.call('silence.delete', { id })}>
                End now
              </ActionButton>
            ),
          },
        ]}
      />
    </Panel>
  );
}

/** All that pages together with an alert. Findings on a whole cluster have nothing in common, so they go by rule. */
export function silenceFor({
  cluster,
  cause,
  subject,
  rule,
  target,
}: Finding & { cluster: string }): Pick<Silence, 'cluster' | 'rule' | 'subject'> {
  return !cause && target.kind === 'cluster'
    ? { cluster, subject, rule }
    : { cluster, subject: cause ?? subject };
}

export function SilenceDialog({
  scope,
  onClose,
}: Closable & { scope?: Pick<Silence, 'cluster' | 'rule' | 'subject'> }): ReactNode {
  const { values, bind } = useForm({
    cluster: '',
    rule: '' as FindingRule | '',
    subject: '',
    comment: '',
    minutes: '60',
    ...scope,
  });
  async function save(): Promise<void> {
    const { matchesNothing } = await api.call('silence.create', {
      body: {
        cluster: values.cluster || undefined,
        rule: values.rule || undefined,
        subject: values.subject.trim() || undefined,
        comment: values.comment.trim() || undefined,
        minutes: Number(values.minutes),
      },
    });
    if (matchesNothing) toast('The silence is saved, but nothing has that name just now.');
  }
  return (
    <FormDialog
      title="Silence alerts"
      description="Matching findings stay in the console, and reach no webhook."
      submit="Silence"
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Subject" hint="Such as orders/billing or group payments-*, with * for any text.">
        <Input placeholder="Anything" {...bind('subject')} />
      </Field>
      <FieldRow>
        <Field label="Finding">
          <Select options={[['', 'Any finding'], ...optionsOf(FINDING_TITLES)]} {...bind('rule')} />
        </Field>
        <ClusterField {...bind('cluster')} />
      </FieldRow>
      <FieldRow>
        <Field label="For">
          <Select
            options={MINUTES.map((minutes) => [`${minutes}`, formatDuration(minutes * 60_000)])}
            {...bind('minutes')}
          />
        </Field>
        <Field label="Comment">
          <Input maxLength={500} {...bind('comment')} />
        </Field>
      </FieldRow>
    </FormDialog>
  );
}
