'use client';

import { Send } from 'lucide-react';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { useFetched } from '@/components/live/use-api';
import { onCluster } from '@/components/actions/confirmation';
import { FormDialog, type Closable } from '@/components/ui/dialog';
import { Checkbox, Field, FieldRow, Input, NumberInput, Select, TextArea } from '@/components/ui/field';
import { capitalise } from '@/components/ui/format';
import { PairsField } from '@/components/ui/pairs-field';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import { Notice } from '@/components/ui/states';
import type { Message, Reading } from '@/lib/model/api/messages';
import { PartitionerField } from './partitioner-field';
import { bodyOf, draftOf, type Formats, originalPartition } from './publish-draft';
import { announcePublished } from './published';
import { respell, spellingsOf, toTyped, type TypedBytes } from './typed-bytes';

export function PublishButton({ topic }: { topic: string }): ReactNode {
  return (
    <DialogButton
      name="message.publish"
      icon={Send}
      dialog={(props) => <PublishDialog topic={topic} {...props} />}
    >
      Publish
    </DialogButton>
  );
}

interface PublishProps extends Closable {
  topic: string;
  /** A message to edit and resend. */
  original?: Message;
}

export function PublishDialog(props: PublishProps): ReactNode {
  const { data, error } = useFetched('format.list', { cluster: useCluster().id, topic: props.topic });
  return (
    (data ?? error) && (
      <PublishForm {...props} formats={data} formatsProblem={data?.problem ?? error?.message} />
    )
  );
}

/** Typing into a field that was null makes it text. */
function retyped(typed: TypedBytes, value: string): TypedBytes {
  return {
    ...typed,
    as: typed.as === 'null' ? 'text' : typed.as,
    value,
    stored: typed.stored && value !== '',
  };
}

/** The API names a field by its place in a batch, which the form does not have. */
function aboutTheOnlyMessage(cause: Error): never {
  throw new Error(capitalise(cause.message.replace(/^messages\.0\./, '')), { cause });
}

function PublishForm({
  formats,
  formatsProblem,
  ...props
}: PublishProps & { formats?: Formats; formatsProblem?: string }): ReactNode {
  const open = useCluster();
  const {
    id: cluster,
    can,
    traits: { has },
  } = open;
  const { original } = props;
  const [opened] = useState(() => draftOf(props.topic, original, formats));
  const { values, bind, change } = useForm(opened);
  const { key, value, headers } = values;
  const carries = open.traits.messages;
  const encoders = formats?.encoders ?? [];
  const encoderOptions = (reading?: Reading | null) => [
    ['', 'Nothing: send it as typed'] as const,
    ...(reading?.encoder && !encoders.some(({ id }) => id === reading.encoder)
      ? [[reading.encoder, `As it was: ${reading.schema}`] as const]
      : []),
    ...encoders.map(({ id, label }) => [id, label] as const),
  ];
  const keyHasSchema = Boolean(formats?.suggestedKeyEncoder ?? original?.decodedKey?.encoder);
  const topic = values.topic.trim();
  const samePartition = originalPartition(values, opened, original);
  // Without the registry's word, text might go into a topic whose consumers expect Avro.
  const mayNeedSchema = Boolean(formatsProblem) && !original && !values.encoder && value.as === 'text';

  async function publish(): Promise<void> {
    const body = bodyOf(values, opened, original, carries);
    const [landed] = (await api.call('message.publish', { cluster, topic, body }).catch(aboutTheOnlyMessage))
      .messages;
    announcePublished(topic);
    toast(
      landed?.offset
        ? `Published to ${topic}, partition ${landed.partition}, offset ${landed.offset}.`
        : `Published to ${topic}.`,
    );
  }

  return (
    <FormDialog
      wide
      title={original ? 'Edit and resend' : `Publish to ${props.topic}`}
      description={onCluster(open)}
      submit="Publish"
      refusal={mayNeedSchema && !values.withoutSchema && 'It is not known whether this topic has a schema.'}
      onSubmit={publish}
      onClose={props.onClose}
    >
      {mayNeedSchema && (
        <Notice tone="warning">
          <p>Sluice cannot tell whether this topic has a schema. {formatsProblem}</p>
          <Checkbox {...bind('withoutSchema')}>Send it as typed all the same</Checkbox>
        </Notice>
      )}
      {original && (
        <Field label="Topic">
          <Input required {...bind('topic')} />
        </Field>
      )}
      <Field
        label="Value"
        hint={value.as !== 'null' && value.value === '' && 'Left blank, the value is empty: zero bytes.'}
      >
        <TextArea
          rows={7}
          disabled={value.as === 'null'}
          value={value.value}
          onChange={(text) => change({ value: retyped(value, text) })}
        />
      </Field>
      <FieldRow>
        <Field label="The value is">
          <Select
            options={
              carries.tombstone ? [...spellingsOf(value), ['null', 'Null: a tombstone']] : spellingsOf(value)
            }
            value={value.as}
            onChange={(as) => change({ value: respell(value, as) })}
          />
        </Field>
        {value.as === 'text' && encoders.length > 0 && (
          <Field label="Encode JSON as">
            <Select options={encoderOptions(original?.decoded)} {...bind('encoder')} />
          </Field>
        )}
      </FieldRow>
      {carries.key && (
        <>
          <FieldRow>
            <Field label="Key">
              <Input
                className="mono"
                value={key.as === 'null' ? '' : key.value}
                onChange={(text) => change({ key: text ? retyped(key, text) : toTyped(null) })}
              />
            </Field>
            <Field label="The key is">
              <Select
                options={[['null', 'Null: no key'], ...spellingsOf(key)]}
                value={key.as}
                onChange={(as) => change({ key: respell(key, as) })}
              />
            </Field>
          </FieldRow>
          {key.as === 'text' && keyHasSchema && (
            <Field label="Encode the key’s JSON as">
              <Select options={encoderOptions(original?.decodedKey)} {...bind('keyEncoder')} />
            </Field>
          )}
        </>
      )}
      {carries.headers && (
        <PairsField
          legend="Headers"
          noun="header"
          pairs={headers}
          blank={{ name: '', ...toTyped('') }}
          onChange={(edited) => change({ headers: edited })}
          extra={(header, edit, label) => (
            <Select
              aria-label={`Encoding of ${label}`}
              options={[...spellingsOf(header), ['null', 'Null']]}
              value={header.as}
              onChange={(as) => edit(respell(header, as))}
            />
          )}
        />
      )}
      <FieldRow>
        {carries.position && (
          <Field label="Partition">
            <NumberInput
              placeholder={
                samePartition === undefined ? 'By key, or in turn' : `${samePartition}, as the original`
              }
              {...bind('partition')}
            />
          </Field>
        )}
        {carries.delay && (
          <Field label="Delay in seconds" hint={can('groups') && 'For channels. Groups see it at once.'}>
            <NumberInput step="any" placeholder="None" {...bind('delaySeconds')} />
          </Field>
        )}
      </FieldRow>
      {has.partitions &&
        !has.ownPartitioner &&
        topic &&
        key.as !== 'null' &&
        values.partition === '' &&
        samePartition === undefined && <TopicPartitioner topic={topic} {...bind('partitioner')} />}
    </FormDialog>
  );
}

function TopicPartitioner({
  topic,
  ...field
}: { topic: string } & Omit<ComponentProps<typeof PartitionerField>, 'found'>): ReactNode {
  const { data, error } = useFetched('message.partitioner', { cluster: useCluster().id, topic });
  return <PartitionerField found={error ? undefined : data} {...field} />;
}
