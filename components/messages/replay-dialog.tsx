'use client';

import type { ReactNode } from 'react';
import { Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { useOnward } from '@/components/live/use-onward';
import { Confirmation } from '@/components/actions/confirmation';
import type { Closable } from '@/components/ui/dialog';
import { Checkbox, Field, FieldRow, NumberInput } from '@/components/ui/field';
import { Notice } from '@/components/ui/states';
import { useForm } from '@/components/ui/use-form';
import { useZone } from '@/components/ui/preferences';
import type { MessageSelection, Partitioner } from '@/lib/model/api/messages';
import { looksLikeDeadLetters } from '@/lib/model/names';
import { DestinationFields, useJobId } from './destination-fields';
import { KeepingFields } from './keeping-fields';
import { PartitionerField } from './partitioner-field';
import { SampleTable } from './sample-table';
import { describeSelection } from './selection-words';

export function ReplayDialog({
  topic,
  selection,
  onClose,
}: Closable & { topic: string; selection: MessageSelection }): ReactNode {
  const { id: cluster } = useCluster();
  const goOn = useOnward();
  const id = useJobId();
  const { values, bind } = useForm({
    cluster,
    topic: '',
    rate: '',
    trial: looksLikeDeadLetters(topic),
    partitioner: '' as Partitioner | '',
    keepPartitions: false,
    keepTimestamps: false,
    moveGroups: false,
  });

  const destination = { cluster: values.cluster, topic: values.topic.trim() };
  const { keepPartitions, keepTimestamps } = values;
  const moveGroups = keepPartitions && values.moveGroups;
  const body = {
    id,
    trial: values.trial,
    partitioner: values.partitioner || undefined,
    destination,
    selection,
    keepPartitions,
    keepTimestamps,
    moveGroups,
    ratePerSecond: values.rate ? Number(values.rate) : undefined,
  };
  const preview = usePreview('job.copy', destination.topic ? { cluster, topic, body } : null);

  async function start(reason: string | undefined): Promise<void> {
    await api.call('job.copy', { cluster, topic, body, reason, seen: preview.data?.seen });
    goOn(links.section(cluster, 'jobs'));
  }

  return (
    <Confirmation
      wide
      title={`Replay from ${topic}`}
      submit="Start replay"
      refusal={preview.refusal}
      onSubmit={start}
      onClose={onClose}
    >
      <p className="wrap-anywhere">
        <strong className="font-semibold">{describeSelection(selection, useZone())}.</strong> They are copied
        byte for byte, in the background, and also stay where they are.
      </p>
      <FieldRow>
        <DestinationFields bind={bind} />
        <Field label="Messages a second">
          <NumberInput min={0.1} step="any" placeholder="No limit" {...bind('rate')} />
        </Field>
      </FieldRow>
      <div className="flex flex-col">
        <Checkbox {...bind('trial')}>Send one as a test, and wait before the rest</Checkbox>
        <KeepingFields bind={bind} />
        {keepPartitions && (
          <Checkbox {...bind('moveGroups')}>Give groups the same positions in the copy</Checkbox>
        )}
      </div>
      {preview.data?.partitioning && (
        <PartitionerField found={preview.data.partitioning} {...bind('partitioner')} />
      )}
      {destination.topic && (
        <Previewed preview={preview}>
          {({ summary, sample }) => (
            <>
              <Notice>{summary}</Notice>
              <SampleTable
                placeHeader="Message"
                rows={sample.map((row) => ({ ...row, place: `${row.partition}:${row.offset}` }))}
              />
            </>
          )}
        </Previewed>
      )}
    </Confirmation>
  );
}
