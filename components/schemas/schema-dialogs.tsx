'use client';

import { useState, type ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { useSettled } from '@/components/ui/use-settled';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { useOnward } from '@/components/live/use-onward';
import type { Closable } from '@/components/ui/dialog';
import { Checkbox, Field, FieldRow, Input, Select, TextArea } from '@/components/ui/field';
import { Unknown } from '@/components/ui/figures';
import { parseJsonText } from '@/components/ui/json-text';
import { Properties } from '@/components/ui/page';
import { useForm } from '@/components/ui/use-form';
import type { Compatibility, NewSchema } from '@/lib/model/api/schemas';
import { compatibilityLevels, readableSchema, schemaTypes } from '@/lib/model/schemas';
import { SchemaText } from './schema-text';

export function CompatibilityLabel({ level, inherited }: Compatibility): ReactNode {
  if (level === null) return <Unknown />;
  return (
    <>
      {level} {inherited && <span className="text-muted">(default)</span>}
    </>
  );
}

export function RegisterDialog({
  from,
  onClose,
}: Closable & { from?: NewSchema & { subject: string } }): ReactNode {
  const cluster = useCluster().id;
  const goOn = useOnward();
  const { values, bind } = useForm({
    subject: from?.subject ?? '',
    type: from?.type ?? 'AVRO',
    schema: readableSchema(from?.schema ?? ''),
    references: from?.references.length ? JSON.stringify(from.references) : '',
  });
  const { type, schema } = values;
  const subject = values.subject.trim();
  const references = values.references.trim()
    ? parseJsonText<NewSchema['references']>(values.references)
    : [];
  const isReady = useSettled(values) === values && subject !== '' && schema.trim() !== '';
  return (
    <PreviewedDialog
      wide
      name="subject.register"
      call={isReady && references ? { cluster, subject, body: { type, schema, references } } : null}
      title={from ? `A new version of ${subject}` : 'Register a schema'}
      submit="Register"
      done={`Registered the schema of ${subject}.`}
      objection={({ compatible }) => !compatible && 'The registry would refuse it.'}
      details={({ reasons, registeredAs }) => (
        <>
          {reasons.map((reason) => (
            <p key={reason} className="font-medium">
              {reason}
            </p>
          ))}
          {from && registeredAs === null && (
            <div className="card">
              <SchemaText schema={schema} earlier={from.schema} />
            </div>
          )}
        </>
      )}
      onDone={() => goOn(links.schema(cluster, subject))}
      onClose={onClose}
    >
      {!from && (
        <FieldRow>
          <Field label="Subject" hint="Usually a topic’s name, then -value or -key.">
            <Input required {...bind('subject')} />
          </Field>
          <Field label="Type">
            <Select options={schemaTypes.map((each) => [each, each])} {...bind('type')} />
          </Field>
        </FieldRow>
      )}
      <Field label="Definition">
        <TextArea required rows={10} {...bind('schema')} />
      </Field>
      <Field label="References" error={!references && 'This is not JSON yet.'}>
        <Input
          className="mono"
          placeholder='[{"name": "Money", "subject": "money", "version": 1}]'
          {...bind('references')}
        />
      </Field>
    </PreviewedDialog>
  );
}

export function CompatibilityDialog({
  subject,
  current,
  onClose,
}: Closable & { subject: string; current: Compatibility }): ReactNode {
  const [chosen, setChosen] = useState(current.inherited ? '' : (current.level ?? ''));
  const level = compatibilityLevels.find((each) => each === chosen) ?? null;
  return (
    <PreviewedDialog
      name="subject.setCompatibility"
      call={{ cluster: useCluster().id, subject, body: { level } }}
      title={`Compatibility of ${subject}`}
      submit="Save"
      done={`Changed the compatibility of ${subject}.`}
      onClose={onClose}
    >
      <Field label="Level">
        <Select
          value={chosen}
          options={[
            ['', 'The registry’s default'],
            ...compatibilityLevels.map((each) => [each, each] as const),
          ]}
          onChange={setChosen}
        />
      </Field>
    </PreviewedDialog>
  );
}

export function DeleteSchemaDialog({
  subject,
  version,
  onClose,
}: Closable & { subject: string; version?: number }): ReactNode {
  const cluster = useCluster().id;
  const goOn = useOnward();
  const [permanent, setPermanent] = useState(false);
  const what = version === undefined ? subject : `version ${version} of ${subject}`;
  return (
    <PreviewedDialog
      name="subject.delete"
      call={{ cluster, subject, query: { version, permanent } }}
      title={`Delete ${what}`}
      submit="Delete"
      done={`Deleted ${what}.`}
      typed={subject}
      details={({ neededBy }) => (
        <Properties
          entries={neededBy.map(({ topic, versions }) => [topic, `needs version ${versions.join(', ')}`])}
        />
      )}
      onDone={() => goOn(links.section(cluster, 'schemas'))}
      onClose={onClose}
    >
      <Checkbox value={permanent} onChange={setPermanent}>
        For good, so that its messages can’t be decoded either
      </Checkbox>
    </PreviewedDialog>
  );
}
