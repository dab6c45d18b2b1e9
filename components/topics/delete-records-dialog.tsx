'use client';

import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { useCluster } from '@/components/live/cluster';
import type { Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, NumberInput, TimeField, useTypedTime } from '@/components/ui/field';
import { Exact } from '@/components/ui/figures';
import { NUMBER_LIST_RULE, parseNumberList } from '@/components/ui/number-list';
import { Properties } from '@/components/ui/page';
import { Segments } from '@/components/ui/tabs';
import { useForm } from '@/components/ui/use-form';

export function DeleteRecordsDialog({ topic, onClose }: Closable & { topic: string }): ReactNode {
  const cluster = useCluster().id;
  const { values, bind } = useForm({ before: 'time', time: '', offset: '', partitions: '' });
  const time = useTypedTime(values.time);
  const partitions = values.partitions.trim() ? parseNumberList(values.partitions) : undefined;
  const point = values.before === 'time' ? time && { time } : values.offset && { offset: values.offset };
  return (
    <PreviewedDialog
      name="topic.deleteRecords"
      call={point && partitions !== null ? { cluster, topic, body: { ...point, partitions } } : null}
      title={`Delete old messages of ${topic}`}
      submit="Delete messages"
      done={`Deleted the old messages of ${topic}.`}
      typed={topic}
      details={({ consumers }) => (
        <Properties
          entries={consumers.map(
            ({ name, unread }) => unread !== 0 && [`Unread by ${name}`, <Exact key={name} value={unread} />],
          )}
        />
      )}
      onClose={onClose}
    >
      <Segments
        label="Before"
        options={[
          ['time', 'Before a time'],
          ['offset', 'Before an offset'],
        ]}
        {...bind('before')}
      />
      <FieldRow>
        {values.before === 'time' ? (
          <TimeField label="Time" {...bind('time')} />
        ) : (
          <Field label="Offset" hint="The first that stays.">
            <NumberInput {...bind('offset')} />
          </Field>
        )}
        <Field label="Partitions" hint="All, if left empty." error={partitions === null && NUMBER_LIST_RULE}>
          <Input {...bind('partitions')} />
        </Field>
      </FieldRow>
    </PreviewedDialog>
  );
}
