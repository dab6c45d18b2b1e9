'use client';

import { Eraser, Rewind, SlidersHorizontal, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAuditAction } from '@/components/audit/use-audit-action';
import { DialogButton, Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { useOnward } from '@/components/live/use-onward';
import { Confirmation, LossDialog, PREVIEW_EVERY_MS } from '@/components/actions/confirmation';
import { mixedPause } from '@/components/health/health';
import { PauseButton } from '@/components/actions/pause-button';
import { RetryFields, retryPolicy } from './retry-fields';
import { FormDialog, useDialog, type Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Select, TimeField, useTypedTime } from '@/components/ui/field';
import { Literal } from '@/components/ui/figures';
import { Menu } from '@/components/ui/menu';
import { Notice } from '@/components/ui/states';
import { Table } from '@/components/ui/table/table';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import type { ChannelDetail, RewindResult } from '@/lib/model/api/channels';
import { counted } from '@/lib/support/words';

export interface ChannelTarget {
  cluster: string;
  topic: string;
  channel: string;
}

export function ChannelActions({
  target,
  channel,
}: {
  target: ChannelTarget;
  channel: ChannelDetail;
}): ReactNode {
  const { can } = useCluster();
  const goOn = useOnward();
  const refusalOf = useRefusals();
  const [dialog, open] = useDialog();
  const { name } = channel;

  const configure = () =>
    open((props) => <RetryDialog target={target} settings={channel.settings} {...props} />);
  const empty = () =>
    open((props) => (
      <LossDialog
        name="channel.empty"
        call={target}
        act="Empty channel"
        object={name}
        done={`Emptied ${name}.`}
        {...props}
      />
    ));
  const remove = () =>
    open((props) => (
      <LossDialog
        name="channel.delete"
        call={target}
        act="Delete channel"
        object={name}
        done={`Deleted ${name}.`}
        onDone={() => goOn(links.topic(target.cluster, target.topic))}
        {...props}
      />
    ));

  return (
    <>
      {can('channelPolicies') && (
        <DialogButton
          name="channel.rewind"
          icon={Rewind}
          dialog={(props) => <RewindDialog target={target} paused={channel.paused} {...props} />}
        >
          Rewind
        </DialogButton>
      )}
      <PauseButton
        kind="channel"
        target={target}
        paused={channel.paused}
        mixed={mixedPause(channel.byNode) !== null}
      />
      <Menu
        items={[
          can('channelPolicies') && {
            label: 'Change retries',
            icon: SlidersHorizontal,
            refusal: refusalOf('channel.update'),
            run: configure,
          },
          {
            label: 'Empty channel',
            icon: Eraser,
            danger: true,
            refusal: refusalOf('channel.empty'),
            run: empty,
          },
          {
            label: 'Delete channel',
            icon: Trash2,
            danger: true,
            refusal: refusalOf('channel.delete'),
            run: remove,
          },
        ]}
      />
      {dialog}
    </>
  );
}

function RetryDialog({
  target,
  settings,
  onClose,
}: Closable & { target: ChannelTarget; settings: ChannelDetail['settings'] }): ReactNode {
  const { values, change } = useForm({
    maxAttempts: String(settings?.maxAttempts ?? ''),
    backoffSeconds: settings?.backoffMs ? String(settings.backoffMs / 1000) : '',
  });
  async function save(): Promise<void> {
    await api.call('channel.update', { ...target, body: retryPolicy(values) });
    toast(`Changed how ${target.channel} retries.`);
  }
  return (
    <FormDialog title={`Retries of ${target.channel}`} submit="Save" onSubmit={save} onClose={onClose}>
      <RetryFields form={values} onChange={change} />
    </FormDialog>
  );
}

function RewindDialog({
  target,
  paused,
  onClose,
}: Closable & { target: ChannelTarget; paused: boolean }): ReactNode {
  const { values, bind } = useForm({ to: 'time' as 'time' | 'earliest', time: '' });
  const time = useTypedTime(values.time);
  const call = { ...target, body: { to: values.to === 'time' ? (time ?? '') : values.to } };
  const preview = usePreview('channel.rewind', call.body.to ? call : null, { everyMs: PREVIEW_EVERY_MS });
  const actions = useAuditAction('channel.rewind', target.topic, target.channel);
  async function rewind(reason: string | undefined): Promise<void> {
    const { replayed } = await api.call('channel.rewind', { ...call, reason, seen: preview.data?.seen });
    toast(`${target.channel} gets ${counted(replayed, 'message')} again.`, { actions });
  }
  return (
    <Confirmation
      title={`Rewind ${target.channel}`}
      submit="Rewind channel"
      refusal={preview.refusal}
      onSubmit={rewind}
      followUp={paused && { label: 'Rewind and resume', run: () => api.call('channel.resume', target) }}
      onClose={onClose}
    >
      <FieldRow>
        <Field label="Rewind to">
          <Select
            data-skip-focus
            options={[
              ['time', 'A time'],
              ['earliest', 'The oldest stored message'],
            ]}
            {...bind('to')}
          />
        </Field>
        {values.to === 'time' && <TimeField label="Time" {...bind('time')} />}
      </FieldRow>
      {call.body.to && <Previewed preview={preview}>{(plan) => <RewindPlan plan={plan} />}</Previewed>}
    </Confirmation>
  );
}

function RewindPlan({ plan }: { plan: RewindResult }): ReactNode {
  return (
    <>
      <Notice>
        This channel’s clients get {counted(plan.replayed, 'message')} again, and any that they finish before
        you confirm. Other consumers are not affected.
      </Notice>
      <div className="card overflow-clip empty:hidden">
        <Table
          label="Positions before and after"
          height="max-h-52"
          rows={plan.partitions}
          idOf={(row) => String(row.partition)}
          columns={[
            { header: 'Partition', width: 90, cell: (row) => row.partition },
            { header: 'Before', width: 110, numeric: true, cell: (row) => <Literal value={row.before} /> },
            { header: 'After', width: 110, numeric: true, cell: (row) => <Literal value={row.after} /> },
          ]}
        />
      </div>
    </>
  );
}
