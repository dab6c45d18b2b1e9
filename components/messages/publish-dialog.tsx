'use client';

import { Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { useFetched } from '@/components/live/use-api';
import { onCluster } from '@/components/actions/confirmation';
import { FormDialog, type Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, NumberInput, optionalNumber, Select, TextArea } from '@/components/ui/field';
import { capitalise } from '@/components/ui/format';
import { PairsField } from '@/components/ui/pairs-field';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import type { ResponseOf } from '@/lib/model/api/client';
import type { Message, Reading } from '@/lib/model/api/messages';
import type { Bytes } from '@/lib/model/api/values';
import { announcePublished } from './published';
import { fromTyped, toTyped, type TypedBytes } from './typed-bytes';

const ENCODINGS = [
  ['text', 'Text'],
  ['base64', 'Base64'],
] as const;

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
  // Publishing plain bytes needs no formats, so a failure to list them doesn't stand in its way.
  return (data ?? error) && <PublishForm {...props} formats={data} />;
}

type Formats = ResponseOf<'format.list'>;

/** What was decoded is edited as JSON, and sent again the way that it was written. */
function draftOf({ topic, original }: PublishProps, formats: Formats | undefined) {
  const editable = (bytes: Bytes, reading?: Reading | null, multiline = false): TypedBytes => {
    const json = toTyped(reading?.encoder ? reading.json : null, { multiline });
    return json.as === 'text' ? json : toTyped(bytes, { multiline });
  };
  return {
    topic,
    encoder: (original ? original.decoded.encoder : formats?.suggestedEncoder) ?? '',
    keyEncoder: (original ? original.decodedKey?.encoder : formats?.suggestedKeyEncoder) ?? '',
    value: editable(original ? original.value : '', original?.decoded, true),
    key: editable(original?.key ?? null, original?.decodedKey),
    headers: (original?.headers ?? []).map(({ name, value }) => ({ name, ...toTyped(value) })),
    partition: '',
    delaySeconds: '',
  };
}

/** Typing into a field that was null makes it text. */
function retyped({ as }: TypedBytes, value: string): TypedBytes {
  return { as: as === 'null' ? 'text' : as, value };
}

/** The API names a field by its place in a batch, which the form does not have. */
function aboutTheOnlyMessage(cause: Error): never {
  throw new Error(capitalise(cause.message.replace(/^messages\.0\./, '')), { cause });
}

function PublishForm({ formats, ...props }: PublishProps & { formats?: Formats }): ReactNode {
  const open = useCluster();
  const { id: cluster, can } = open;
  const { values, bind, change } = useForm(() => draftOf(props, formats));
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
  const keyHasSchema = Boolean(formats?.suggestedKeyEncoder ?? props.original?.decodedKey?.encoder);

  async function publish(): Promise<void> {
    const message = {
      value: fromTyped(value),
      delayMs: optionalNumber(values.delaySeconds, 1000),
      key: carries.key ? fromTyped(key) : undefined,
      headers: carries.headers
        ? headers.map((header) => ({ name: header.name, value: fromTyped(header) }))
        : undefined,
      partition: optionalNumber(values.partition),
    };
    const topic = values.topic.trim();
    const encoder = (value.as === 'text' && values.encoder) || undefined;
    const keyEncoder = (key.as === 'text' && values.keyEncoder) || undefined;
    const [landed] = (
      await api
        .call('message.publish', { cluster, topic, body: { messages: [message], encoder, keyEncoder } })
        .catch(aboutTheOnlyMessage)
    ).messages;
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
      title={props.original ? 'Edit and resend' : `Publish to ${props.topic}`}
      description={onCluster(open)}
      submit="Publish"
      onSubmit={publish}
      onClose={props.onClose}
    >
      {props.original && (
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
            options={carries.tombstone ? [...ENCODINGS, ['null', 'Null: a tombstone']] : ENCODINGS}
            value={value.as}
            onChange={(as) => change({ value: { ...value, as } })}
          />
        </Field>
        {value.as === 'text' && encoders.length > 0 && (
          <Field label="Encode JSON as" hint={formats?.problem}>
            <Select options={encoderOptions(props.original?.decoded)} {...bind('encoder')} />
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
                options={[['null', 'Null: no key'], ...ENCODINGS]}
                value={key.as}
                onChange={(as) => change({ key: { ...key, as } })}
              />
            </Field>
          </FieldRow>
          {key.as === 'text' && keyHasSchema && (
            <Field label="Encode the key’s JSON as">
              <Select options={encoderOptions(props.original?.decodedKey)} {...bind('keyEncoder')} />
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
              options={[...ENCODINGS, ['null', 'Null']]}
              value={header.as}
              onChange={(as) => edit({ as })}
            />
          )}
        />
      )}
      <FieldRow>
        {carries.position && (
          <Field label="Partition">
            <NumberInput placeholder="By key, or in turn" {...bind('partition')} />
          </Field>
        )}
        {carries.delay && (
          <Field label="Delay in seconds" hint={can('groups') && 'For channels. Groups see it at once.'}>
            <NumberInput step="any" placeholder="None" {...bind('delaySeconds')} />
          </Field>
        )}
      </FieldRow>
    </FormDialog>
  );
}
