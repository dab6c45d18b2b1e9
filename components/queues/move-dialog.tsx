'use client';

import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { links } from '@/components/live/links';
import { useOnward } from '@/components/live/use-onward';
import { DestinationFields, useJobId } from '@/components/messages/destination-fields';
import { describeSelection } from '@/components/messages/selection-words';
import type { Closable } from '@/components/ui/dialog';
import { Checkbox, Field, FieldRow, NumberInput, optionalNumber } from '@/components/ui/field';
import { useZone } from '@/components/ui/preferences';
import { Segments } from '@/components/ui/tabs';
import { useForm } from '@/components/ui/use-form';
import type { DeathFilter } from '@/lib/model/api/jobs';
import type { MessageFilter } from '@/lib/model/api/messages';
import type { QueueDetail } from '@/lib/model/api/queues';
import type { QueueTarget } from './params';

interface MoveDialogProps extends Closable {
  target: QueueTarget;
  queue: QueueDetail;
  selection: MessageFilter;
  death?: DeathFilter;
}

export function MoveDialog({ target, queue, selection, death, onClose }: MoveDialogProps): ReactNode {
  const { cluster } = target;
  const goOn = useOnward();
  const areDead = Boolean(death || queue.dead);
  const { values, bind } = useForm({
    to: areDead ? 'origin' : 'other',
    cluster,
    topic: '',
    limit: '',
    rate: '',
    trial: areDead,
  });
  const destination =
    values.to === 'origin' ? undefined : { cluster: values.cluster, topic: values.topic.trim() };
  const body = {
    id: useJobId(),
    ...death,
    selection,
    destination,
    trial: values.trial,
    limit: optionalNumber(values.limit),
    ratePerSecond: values.rate ? Number(values.rate) : undefined,
  };
  return (
    <PreviewedDialog
      wide
      name="queue.move"
      call={destination?.topic === '' ? null : { ...target, body }}
      title={`Move from ${queue.queue}`}
      submit="Start moving"
      onDone={() => goOn(links.section(cluster, 'jobs'))}
      onClose={onClose}
    >
      <p className="font-semibold wrap-anywhere">
        {describeSelection({ ...selection, from: 'earliest' }, useZone(), 'queue')}
        {death && `, that died in ${death.origin} as ${death.reason}`}.
      </p>
      <Segments
        label="Where to"
        options={[
          ['origin', 'Back to where they died'],
          ['other', 'Somewhere else'],
        ]}
        {...bind('to')}
      />
      {destination && (
        <FieldRow>
          <DestinationFields bind={bind} />
        </FieldRow>
      )}
      <FieldRow>
        <Field label="At most">
          <NumberInput min={1} placeholder="All" {...bind('limit')} />
        </Field>
        <Field label="Messages a second">
          <NumberInput min={0.1} step="any" placeholder="No limit" {...bind('rate')} />
        </Field>
      </FieldRow>
      <Checkbox {...bind('trial')}>Send one as a test, and wait before the rest</Checkbox>
    </PreviewedDialog>
  );
}
