'use client';

import { useState, type ReactNode } from 'react';
import { Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { Confirmation } from '@/components/actions/confirmation';
import type { Closable } from '@/components/ui/dialog';
import { Checkbox, Field, FieldRow, FileInput, optionsOf, Select } from '@/components/ui/field';
import { formatBytes } from '@/components/ui/format';
import { Notice } from '@/components/ui/states';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import { MAX_IMPORT_BYTES } from '@/lib/model/api/choices';
import { IMPORT_FORMAT_NAMES } from '@/lib/model/api/message-choices';
import type { ImportFormat, ImportSummary, Partitioner } from '@/lib/model/api/messages';
import { counted, few } from '@/lib/support/words';
import { KeepingFields } from './keeping-fields';
import { PartitionerField } from './partitioner-field';
import { SampleTable } from './sample-table';

const UNCHOSEN = {
  format: '' as ImportFormat | '',
  keyColumn: undefined as string | undefined,
  wholeRows: false,
  partitioner: '' as Partitioner | '',
  keepPartitions: false,
  keepTimestamps: false,
};

function describe({ format, messages, sizeBytes, table }: ImportSummary): string {
  const skipped = table?.skippedLines ?? [];
  return [
    `${IMPORT_FORMAT_NAMES[format]}: ${counted(messages, 'message')}, ${formatBytes(sizeBytes)}.`,
    table &&
      (table.valueColumn
        ? `The column “${table.valueColumn}” is the value.`
        : 'Each row is sent as a JSON object of text.'),
    skipped.length > 0 && `Above the names of the columns, line ${few(skipped)} is left out.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function ImportDialog({
  topic,
  onDone,
  onClose,
}: Closable & { topic: string; onDone: () => void }): ReactNode {
  const cluster = useCluster().id;
  const [file, setFile] = useState<File>();
  const { values, bind, change } = useForm(UNCHOSEN);
  const query = {
    ...values,
    filename: file?.name,
    format: values.format || undefined,
    partitioner: values.partitioner || undefined,
  };
  const tooLarge = file !== undefined && file.size > MAX_IMPORT_BYTES;
  const call = file && !tooLarge ? { cluster, topic, query, body: file } : null;
  const preview = usePreview('message.import', call, {
    key: `${file?.name} ${file?.size} ${file?.lastModified}`,
  });

  const { table, partitioning, format, seen } = preview.data ?? {};

  async function publish(reason: string | undefined): Promise<void> {
    if (!call) return;
    const { messages } = await api.call('message.import', { ...call, reason, seen });
    toast(`Published ${counted(messages, 'message')} to ${topic}.`);
    onDone();
  }

  const limit = `Up to ${formatBytes(MAX_IMPORT_BYTES)}.`;
  return (
    <Confirmation
      wide
      title={`Import into ${topic}`}
      submit="Publish messages"
      refusal={preview.refusal}
      onSubmit={publish}
      onClose={onClose}
    >
      <FieldRow>
        <Field
          label="File"
          hint={`${limit} All of it is checked first.`}
          error={tooLarge && `This file is too large. ${limit}`}
        >
          <FileInput
            onChange={(chosen) => {
              setFile(chosen);
              change({ keyColumn: undefined, wholeRows: false });
            }}
          />
        </Field>
        <Field label="Format">
          <Select
            options={[['', 'Whatever the file looks like'], ...optionsOf(IMPORT_FORMAT_NAMES)]}
            {...bind('format')}
          />
        </Field>
      </FieldRow>
      {(table ?? partitioning ?? values.keyColumn) && (
        <FieldRow>
          {(table ?? values.keyColumn) && (
            <Field label="Key column">
              <Select
                options={[
                  ['', 'No key'],
                  ...(table?.columns ?? [values.keyColumn ?? '']).map((name) => [name, name] as const),
                ]}
                value={values.keyColumn ?? table?.keyColumn ?? ''}
                onChange={(keyColumn) => change({ keyColumn })}
              />
            </Field>
          )}
          {partitioning && <PartitionerField found={partitioning} {...bind('partitioner')} />}
        </FieldRow>
      )}
      {(table?.valueColumn ?? values.wholeRows) && (
        <Checkbox {...bind('wholeRows')}>Send each whole row as a JSON object instead</Checkbox>
      )}
      {(format === 'export' || table?.valueColumn || values.keepPartitions || values.keepTimestamps) && (
        <KeepingFields bind={bind} />
      )}
      {call && (
        <Previewed preview={preview}>
          {(summary) => (
            <>
              <Notice>{describe(summary)}</Notice>
              <SampleTable
                placeHeader="Line"
                rows={summary.sample.map((row) => ({ ...row, place: `${row.line}` }))}
              />
            </>
          )}
        </Previewed>
      )}
    </Confirmation>
  );
}
