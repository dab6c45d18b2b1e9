'use client';

import type { ReactNode } from 'react';
import { Previewed, useAction, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { Confirmation, PREVIEW_EVERY_MS } from '@/components/actions/confirmation';
import type { Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, NumberInput, Select, TimeField, useTypedTime } from '@/components/ui/field';
import { Literal } from '@/components/ui/figures';
import { formatExact } from '@/components/ui/format';
import { Name } from '@/components/ui/name';
import { NUMBER_LIST_RULE, parseNumberList } from '@/components/ui/number-list';
import { Notice } from '@/components/ui/states';
import { Tag } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import type { GroupDetail, ResetPlan } from '@/lib/model/api/groups';
import { counted } from '@/lib/support/words';
import { blankReset, resetOf, type ResetForm } from './reset-form';

const MEMBERS_NAMED = 10;
const DESTINATIONS = [
  ['earliest', 'The earliest offset'],
  ['latest', 'The latest offset'],
  ['time', 'A time'],
  ['offset', 'An offset'],
  ['shift', 'Shift by a number'],
] as const;

export function ResetDialog({
  group,
  initial,
  onClose,
}: Closable & { group: GroupDetail; initial?: Partial<ResetForm> }): ReactNode {
  const { values, bind } = useForm({ ...blankReset, ...initial });
  const target = { cluster: useCluster().id, group: group.id };
  const body = resetOf(values, useTypedTime(values.time));
  const preview = usePreview('group.reset', body && { ...target, body }, { everyMs: PREVIEW_EVERY_MS });
  const { run } = useAction();
  const blocked = Boolean(preview.data?.activeMembers.length) && 'The group still has members.';

  async function reset(reason: string | undefined): Promise<void> {
    if (!body) return;
    const plan = await api.call('group.reset', { ...target, body, reason, seen: preview.data?.seen });
    async function undo(): Promise<void> {
      await api.call('group.reset', { ...target, body: plan.undo, reason: 'Undo of the last reset' });
      toast(`${group.id} is back where it was.`);
    }
    toast(`Reset ${group.id}. ${effect(plan)}`, { action: { label: 'Undo', run: () => run(undo) } });
  }

  return (
    <Confirmation
      wide
      title={`Reset the offsets of ${group.id}`}
      submit="Reset offsets"
      refusal={preview.refusal ?? blocked}
      onSubmit={reset}
      onClose={onClose}
    >
      <FieldRow>
        <Field label="Move to">
          <Select options={DESTINATIONS} {...bind('to')} />
        </Field>
        {values.to === 'time' && <TimeField label="Time" {...bind('time')} />}
        {values.to === 'offset' && (
          <Field label="Offset">
            <NumberInput {...bind('offset')} />
          </Field>
        )}
        {values.to === 'shift' && (
          <Field label="Shift by" hint="A negative number goes back.">
            <NumberInput min={undefined} {...bind('by')} />
          </Field>
        )}
      </FieldRow>
      <FieldRow>
        <Field label="Topic">
          <Select
            options={[
              ['', 'All of the group’s topics'],
              ...group.topics.map((topic) => [topic, topic] as const),
            ]}
            {...bind('topic')}
          />
        </Field>
        {values.topic && (
          <Field label="Partitions" error={!parseNumberList(values.partitions) && NUMBER_LIST_RULE}>
            <Input placeholder="All" {...bind('partitions')} />
          </Field>
        )}
      </FieldRow>
      {body && <Previewed preview={preview}>{(plan) => <Plan plan={plan} />}</Previewed>}
    </Confirmation>
  );
}

function effect({ skipped, skippedIsUpperBound, replayed }: ResetPlan): string {
  const effects = [
    skipped > 0 &&
      `skips ${skippedIsUpperBound && skipped > 1 ? 'up to ' : ''}${counted(skipped, 'message')}`,
    replayed > 0 && `reads ${counted(replayed, 'message')} again`,
  ].filter(Boolean);
  return `It ${effects.join(' and ') || 'skips no message and reads none again'}.`;
}

function movement({ before, after, startOffset }: ResetPlan['partitions'][number]): string | null {
  if (after === null) return null;
  const by = Number(BigInt(after) - BigInt(before ?? startOffset));
  return by === 0 ? 'stays' : `${formatExact(Math.abs(by))} ${by > 0 ? 'ahead' : 'back'}`;
}

function Plan({ plan }: { plan: ResetPlan }): ReactNode {
  const members = plan.activeMembers;
  return (
    <>
      {members.length > 0 && (
        <Notice tone="warning">
          <p className="font-medium">
            Stop {counted(members.length, 'active member')} first. This dialog notices when they have left.
          </p>
          {members.slice(0, MEMBERS_NAMED).map(({ id, clientId, host }) => (
            <p key={id}>
              {clientId} on {host}
            </p>
          ))}
        </Notice>
      )}
      <Notice>{effect(plan)}</Notice>
      <div className="card overflow-clip empty:hidden">
        <Table
          label="Offsets before and after"
          height="max-h-52"
          rows={plan.partitions}
          idOf={({ topic, partition }) => `${topic}/${partition}`}
          columns={[
            { header: 'Topic', phone: 'auto', cell: (row) => <Name>{row.topic}</Name> },
            { header: 'Partition', phone: 68, width: 80, numeric: true, cell: (row) => row.partition },
            {
              header: 'Before',
              phone: 76,
              width: 104,
              numeric: true,
              cell: (row) => <Literal value={row.before} why="No commit" />,
            },
            {
              header: 'After',
              phone: 76,
              width: 104,
              numeric: true,
              cell: (row) => <Literal value={row.after} why="No commit" />,
            },
            { header: 'Moves', width: 120, numeric: true, cell: movement },
            plan.partitions.some((row) => row.clamped) && {
              header: 'Note',
              phone: 100,
              unlabelled: true,
              width: 112,
              cell: (row) =>
                row.clamped && (
                  <Tag tone="warning" title="What you asked for lies outside the log">
                    nearest end
                  </Tag>
                ),
            },
          ]}
        />
      </div>
    </>
  );
}
