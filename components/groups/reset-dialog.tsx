'use client';

import type { ReactNode } from 'react';
import type { Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, NumberInput, Select, TimeField, useTypedTime } from '@/components/ui/field';
import { Literal } from '@/components/ui/figures';
import { formatExact } from '@/components/ui/format';
import { Name } from '@/components/ui/name';
import { NUMBER_LIST_RULE, parseNumberList } from '@/components/ui/number-list';
import { Tag } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import { useForm } from '@/components/ui/use-form';
import type { GroupDetail, ResetPlan } from '@/lib/model/api/groups';
import { blankReset, resetOf } from './reset-form';
import { ResetConfirmation } from './resetting';

const DESTINATIONS = [
  ['time', 'A time'],
  ['earliest', 'The earliest offset'],
  ['latest', 'The latest offset'],
  ['offset', 'An offset'],
  ['shift', 'Shift by a number'],
] as const;

export function ResetDialog({ group, onClose }: Closable & { group: GroupDetail }): ReactNode {
  const { values, bind } = useForm(blankReset);
  return (
    <ResetConfirmation
      wide
      group={group.id}
      paused={group.paused || group.pausing}
      body={resetOf(values, useTypedTime(values.time))}
      title={`Reset the offsets of ${group.id}`}
      submit="Reset offsets"
      details={(plan) => <Plan plan={plan} />}
      onClose={onClose}
    >
      <FieldRow>
        <Field label="Move to">
          <Select data-skip-focus options={DESTINATIONS} {...bind('to')} />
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
    </ResetConfirmation>
  );
}

function movement({ before, after, startOffset }: ResetPlan['partitions'][number]): string | null {
  if (after === null) return null;
  const by = Number(BigInt(after) - BigInt(before ?? startOffset));
  return by === 0 ? 'stays' : `${formatExact(Math.abs(by))} ${by > 0 ? 'ahead' : 'back'}`;
}

function Plan({ plan }: { plan: ResetPlan }): ReactNode {
  return (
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
  );
}
