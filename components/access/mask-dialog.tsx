import { useDeferredValue, type ReactNode } from 'react';
import { api } from '@/components/live/api';
import { useFetched, useLive } from '@/components/live/use-api';
import { FormDialog, type Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, optionsOf, Select } from '@/components/ui/field';
import { Notice } from '@/components/ui/states';
import { typedList } from '@/components/ui/typed-list';
import { useForm } from '@/components/ui/use-form';
import type { ListedMaskRule, MaskRule } from '@/lib/model/api/masking';
import type { Message } from '@/lib/model/api/messages';
import type { Bytes } from '@/lib/model/api/values';
import { few } from '@/lib/support/words';

export const SHOWS = { nothing: 'Nothing', last4: 'The last 4 characters', hash: 'A hash that correlates' };

export function MaskDialog({
  rule,
  taken = [],
  onClose,
}: Closable & { rule?: ListedMaskRule; taken?: string[] }): ReactNode {
  const { values, bind } = useForm({
    name: rule?.name ?? '',
    clusters: rule?.clusters?.join(', ') ?? '',
    topics: rule?.topics.join(', ') ?? '',
    fields: rule?.fields.join(', ') ?? '',
    show: rule?.show ?? 'nothing',
  });
  const name = values.name.trim();
  const body = {
    clusters: typedList(values.clusters),
    topics: typedList(values.topics) ?? [],
    fields: typedList(values.fields, /[,;]/) ?? [],
    show: values.show,
  };
  const tried = useDeferredValue(body);
  return (
    <FormDialog
      title={rule ? `Edit ${name}` : 'Mask personal data'}
      submit={taken.includes(name) ? 'Replace mask' : 'Save mask'}
      onSubmit={() => api.call('mask.save', { name, body })}
      onClose={onClose}
    >
      {!rule && (
        <Field label="Name" hint={taken.includes(name) && 'This replaces the mask of that name.'}>
          <Input required {...bind('name')} />
        </Field>
      )}
      <FieldRow>
        <Field label="Topics">
          <Input required placeholder="pay*, orders" {...bind('topics')} />
        </Field>
        <Field label="Clusters">
          <Input placeholder="All" {...bind('clusters')} />
        </Field>
      </FieldRow>
      <Field
        label="Fields"
        hint="Each is found at any depth and in any case. Keys and headers can be masked too."
      >
        <Input required placeholder="card, customer.email, key, headers.authorization" {...bind('fields')} />
      </Field>
      <Field label="Show">
        <Select options={optionsOf(SHOWS)} {...bind('show')} />
      </Field>
      {tried.topics.length > 0 && <Trial rule={tried} />}
    </FormDialog>
  );
}

function Trial({ rule: { clusters, topics, fields, show } }: { rule: MaskRule }): ReactNode {
  const { data, error } = useLive('mask.reach', { query: { clusters, topics } });
  if (error) return <Notice tone="warning">{error.message}</Notice>;
  if (!data) return null;
  if (data.topics.length === 0) return <Notice tone="warning">No topic matches yet.</Notice>;
  const sampled = data.topics.find(({ hasMessages }) => hasMessages);
  return (
    <section aria-label="Preview" className="flex flex-col gap-2">
      <p className="text-muted">It covers {few(data.topics.map(({ topic }) => topic))}.</p>
      {sampled && <Sample cluster={sampled.cluster} topic={sampled.topic} query={{ fields, show }} />}
    </section>
  );
}

function Sample(target: {
  cluster: string;
  topic: string;
  query: Pick<MaskRule, 'fields' | 'show'>;
}): ReactNode {
  const { data, error } = useFetched('mask.try', target);
  if (error) return <Notice tone="warning">{error.message}</Notice>;
  return data?.messages.map((message) => (
    <pre
      key={`${message.partition}-${message.offset}`}
      className="card mono p-2 whitespace-pre-wrap wrap-anywhere"
    >
      {linesOf(message)}
    </pre>
  ));
}

function linesOf({ key, headers, value, decoded }: Message): string {
  const text = (bytes: Bytes): string => (typeof bytes === 'object' && bytes ? '(binary)' : String(bytes));
  return [
    ...(key === null ? [] : [`key: ${text(key)}`]),
    ...headers.map(({ name, value }) => `headers.${name}: ${text(value)}`),
    decoded.json ?? text(value),
  ].join('\n');
}
