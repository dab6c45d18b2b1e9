'use client';

import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { consumerColumns, consumerId } from '@/components/consumers/consumer-columns';
import { RetryFields, retryPolicy } from '@/components/channels/retry-fields';
import { FormDialog, type Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, Select, TIME_RULE, TimeField, useTypedTime } from '@/components/ui/field';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { LiveTable } from '@/components/ui/table/live-table';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import type { ConsumerRow } from '@/lib/model/api/consumers';
import type { TopicDetail } from '@/lib/model/api/topics';
import type { ChannelOrder } from '@/lib/model/channel';
import { whyBadName } from '@/lib/model/names';
import { counted } from '@/lib/support/words';

export function TopicConsumers({ topic }: { topic: TopicDetail }): ReactNode {
  const { id, can, traits } = useCluster();
  const create = can('channels') && (
    <DialogButton
      small
      name="channel.create"
      icon={Plus}
      dialog={(props) => <CreateChannelDialog topic={topic.name} {...props} />}
    >
      Create channel
    </DialogButton>
  );
  const counts = [
    can('channels') && counted(topic.channels.length, 'channel'),
    can('groups') && counted(topic.groups.length, 'group'),
  ];
  return (
    <Panel title="Consumers" actions={create}>
      <LiveTable<ConsumerRow>
        label="Consumers of this topic"
        height="max-h-96"
        rows={[...topic.channels, ...topic.groups]}
        idOf={consumerId}
        columns={consumerColumns(id, { withTopic: false, withDead: traits.has.deadLetters })}
        empty={
          <Empty title="Nothing reads this topic yet">
            A consumer appears here when a client first subscribes.
          </Empty>
        }
        footer={counts.filter(Boolean).join(', ')}
      />
    </Panel>
  );
}

const ORDER_HINTS: Record<ChannelOrder, string> = {
  none: 'Messages go out as fast as clients take them.',
  key: 'One message of each key at a time, through its retries.',
  partition: 'One message of each partition at a time.',
};

function CreateChannelDialog({ topic, onClose }: Closable & { topic: string }): ReactNode {
  const { id, can, traits } = useCluster();
  const { values, bind, change } = useForm({
    name: '',
    order: 'none' as ChannelOrder,
    route: '',
    maxAttempts: '',
    backoffSeconds: '',
    from: 'now' as 'now' | 'earliest' | 'time',
    time: '',
  });
  const name = values.name.trim();
  const time = useTypedTime(values.time);
  const invalid = name !== '' && whyBadName(name, traits.names.channel!);

  async function create(): Promise<void> {
    const from = { now: undefined, earliest: 'earliest', time }[values.from];
    const policies = {
      order: values.order,
      route: values.route.trim() || null,
      from,
      ...retryPolicy(values),
    };
    await api.call('channel.create', {
      cluster: id,
      topic,
      body: { name, ...(can('channelPolicies') && policies) },
    });
    toast(`Created the channel ${name}.`);
  }

  return (
    <FormDialog
      title={`Create a channel on ${topic}`}
      submit="Create channel"
      refusal={invalid || (values.from === 'time' && !time && TIME_RULE)}
      onSubmit={create}
      onClose={onClose}
    >
      <Field label="Name" error={invalid}>
        <Input required {...bind('name')} />
      </Field>
      {can('channelPolicies') && (
        <>
          <FieldRow>
            <Field label="Order" hint={ORDER_HINTS[values.order]}>
              <Select
                options={[
                  ['none', 'None'],
                  ['key', 'By key'],
                  ['partition', 'By partition'],
                ]}
                {...bind('order')}
              />
            </Field>
            <Field label="Route" hint="Only keys that match: * is one word and # any number.">
              <Input placeholder="Every message" {...bind('route')} />
            </Field>
          </FieldRow>
          <RetryFields form={values} onChange={change} />
          <FieldRow>
            <Field label="Start from">
              <Select
                options={[
                  ['now', 'What no channel has taken'],
                  ['earliest', 'The oldest stored message'],
                  ['time', 'A time'],
                ]}
                {...bind('from')}
              />
            </Field>
            {values.from === 'time' && <TimeField required label="Time" {...bind('time')} />}
          </FieldRow>
        </>
      )}
    </FormDialog>
  );
}
