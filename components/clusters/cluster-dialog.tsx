'use client';

import { useState, type ReactNode } from 'react';
import { api } from '@/components/live/api';
import { links } from '@/components/live/links';
import { useFetched } from '@/components/live/use-api';
import { useOnward } from '@/components/live/use-onward';
import { Dialog, FormDialog, type Closable } from '@/components/ui/dialog';
import { Checkbox, Field, FieldRow, Input, Select, TextArea } from '@/components/ui/field';
import { Failure, Notice, Skeleton } from '@/components/ui/states';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import { ApiError, type ResponseOf } from '@/lib/model/api/client';
import type { ConnectionTest, FormSection } from '@/lib/model/api/cluster-settings';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import { fieldsOf } from '@/lib/model/cluster-form';
import { readKafkaClientConfig } from '@/lib/model/kafka-client-config';
import { type FormValues, idFor, toEntry, toValues } from './entry-form';
import { SettingField } from './setting-field';
import { TestResult } from './test-result';

type Kind = ResponseOf<'clusterKind.list'>['kinds'][number];
type Stored = ResponseOf<'cluster.settings'> & { id: string };

export function AddClusterDialog({ onClose }: Closable): ReactNode {
  const { data, error } = useFetched('clusterKind.list', {});
  if (!data) return <Waiting title="Add a cluster" error={error} onClose={onClose} />;
  return <ClusterForm title="Add a cluster" kinds={data.kinds} onClose={onClose} />;
}

export function EditClusterDialog({ cluster, onClose }: Closable & { cluster: ClusterSummary }): ReactNode {
  const kinds = useFetched('clusterKind.list', {});
  const settings = useFetched('cluster.settings', { cluster: cluster.id });
  const title = `Edit ${cluster.name}`;
  if (!kinds.data || !settings.data)
    return <Waiting title={title} error={kinds.error ?? settings.error} onClose={onClose} />;
  const own = kinds.data.kinds.filter(({ id }) => id === cluster.kind);
  return (
    <ClusterForm title={title} kinds={own} stored={{ ...settings.data, id: cluster.id }} onClose={onClose} />
  );
}

function Waiting({ error, ...dialog }: Closable & { title: string; error: Error | null }): ReactNode {
  return (
    <Dialog wide {...dialog}>
      {error ? <Failure error={error} /> : <Skeleton />}
    </Dialog>
  );
}

const allFields = (kind: Kind) => [kind, ...kind.companions].flatMap(fieldsOf);

function ClusterForm({
  title,
  kinds,
  stored,
  onClose,
}: Closable & { title: string; kinds: Kind[]; stored?: Stored }): ReactNode {
  const goOn = useOnward();
  const { values: general, bind } = useForm(() => {
    const {
      name = '',
      environment = '',
      readOnly = false,
      requireApproval = false,
    } = (stored?.entry ?? {}) as {
      name?: string;
      environment?: string;
      readOnly?: boolean;
      requireApproval?: boolean;
    };
    return { kind: kinds[0]!.id, id: '', name, environment, readOnly, requireApproval };
  });
  const kind = kinds.find(({ id }) => id === general.kind)!;
  const [values, setValues] = useState(() => toValues(stored?.entry ?? {}, allFields(kind)));
  const { entry, shown } = toEntry(values, allFields(kind));
  const usualId = idFor(general.name) || kind.id;
  const body = {
    [kind.id]: {},
    ...entry,
    id: stored?.id ?? (general.id.trim() || usualId),
    name: general.name.trim() || undefined,
    environment: general.environment.trim() || undefined,
    readOnly: general.readOnly,
    requireApproval: general.requireApproval || undefined,
  };

  // A test, or a complaint about a field, holds only for what was sent.
  const sent = JSON.stringify(body);
  const [answer, setAnswer] = useState<{ sent: string; test?: ConnectionTest; error?: ApiError }>();
  const { test, error } = answer?.sent === sent ? answer : { test: undefined, error: undefined };
  const errorAt = (path: string) =>
    `${error?.field}.`.startsWith(`${path}.`) ? error?.message.replace(`${error.field}: `, '') : undefined;

  async function runTest(): Promise<void> {
    try {
      const test = await (stored
        ? api.preview('cluster.edit', { cluster: stored.id, body })
        : api.preview('cluster.add', { body }));
      setAnswer({ sent, test });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      setAnswer({ sent, error });
      const field = shown.findLast(({ path }) => `${error.field}.`.startsWith(`${path}.`));
      throw field ? new Error(error.message.replace(error.field!, field.label)) : error;
    }
  }

  async function save(): Promise<void> {
    await (stored
      ? api.call('cluster.edit', { cluster: stored.id, body })
      : api.call('cluster.add', { body }));
    toast(`${stored ? 'Saved' : 'Added'} ${body.name ?? body.id}.`);
    if (!stored) goOn(links.cluster(body.id));
  }

  const fieldsIn = ({ id }: FormSection) =>
    shown
      .filter(({ path }) => path.startsWith(`${id}.`))
      .map((field) => (
        <SettingField
          key={field.path}
          field={field}
          value={values[field.path]}
          stored={stored?.secrets.includes(field.path) ?? false}
          error={errorAt(field.path)}
          onChange={(value) => setValues({ ...values, [field.path]: value })}
        />
      ));

  return (
    <FormDialog
      wide
      title={title}
      submit={!test ? 'Test connection' : test.passed ? 'Save' : 'Save anyway'}
      staysOpen={!test}
      secondary={test && { label: 'Test again', run: runTest }}
      onSubmit={test ? save : runTest}
      onClose={onClose}
    >
      <FieldRow>
        <Field label="Kind">
          <Select
            disabled={Boolean(stored)}
            options={kinds.map(({ id, label }) => [id, label])}
            {...bind('kind')}
          />
        </Field>
        <Field label="Name">
          <Input {...bind('name')} />
        </Field>
        {!stored && (
          <Field label="Id" hint="For URLs and roles." error={errorAt('id')}>
            <Input placeholder={usualId} {...bind('id')} />
          </Field>
        )}
        <Field label="Environment">
          <Input placeholder="production" {...bind('environment')} />
        </Field>
      </FieldRow>
      {kind.paste && <PasteField kind={kind} onRead={(pasted) => setValues({ ...values, ...pasted })} />}
      {fieldsIn(kind)}
      {kind.companions.map((companion) => (
        <Folded key={companion.id} label={companion.label} open={companion.id in entry}>
          {fieldsIn(companion)}
        </Folded>
      ))}
      <Checkbox {...bind('readOnly')}>Read-only: refuse every change to it through Sluice</Checkbox>
      <Checkbox {...bind('requireApproval')}>A second person must approve what can’t be undone</Checkbox>
      {test && <TestResult test={test} />}
    </FormDialog>
  );
}

/** Opens when it comes to hold something, and never closes by itself. */
function Folded({
  label,
  open,
  children,
}: {
  label: string;
  open?: boolean;
  children: ReactNode;
}): ReactNode {
  const [opened, setOpened] = useState(open);
  if (open && !opened) setOpened(true);
  return (
    <details open={opened} className="rounded-md border px-3 py-2">
      <summary className="cursor-pointer font-medium">{label}</summary>
      <div className="mt-3 mb-1 flex flex-col gap-4">{children}</div>
    </details>
  );
}

/** The text is read here, and only the fields that it fills are sent. */
function PasteField({ kind, onRead }: { kind: Kind; onRead: (values: FormValues) => void }): ReactNode {
  const [text, setText] = useState('');
  const mechanisms =
    kind.fields.find(({ path }) => path === 'sasl.mechanism')?.choices?.map(([value]) => value) ?? [];
  const notes = text.trim() ? readKafkaClientConfig(text, mechanisms).notes : [];
  function paste(pasted: string): void {
    setText(pasted);
    if (pasted.trim()) onRead(readKafkaClientConfig(pasted, mechanisms).values);
  }
  return (
    <Folded label="Paste a client’s configuration">
      <Field
        label="Client configuration"
        hint="A client.properties file or a librdkafka configuration. It fills in the fields below."
      >
        <TextArea
          data-skip-focus
          rows={4}
          placeholder="bootstrap.servers=kafka-1:9092"
          value={text}
          onChange={paste}
        />
      </Field>
      {notes.map((note) => (
        <Notice key={note} tone="warning">
          {note}
        </Notice>
      ))}
    </Folded>
  );
}
