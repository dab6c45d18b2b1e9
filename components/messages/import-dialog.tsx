'use client';

import { useState, type ReactNode } from 'react';
import { Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { Confirmation } from '@/components/actions/confirmation';
import type { Closable } from '@/components/ui/dialog';
import { Field, FieldRow, FileInput, Select } from '@/components/ui/field';
import { formatBytes } from '@/components/ui/format';
import { Notice } from '@/components/ui/states';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import { importFormats, MAX_IMPORT_BYTES } from '@/lib/model/api/choices';
import type { ImportFormat } from '@/lib/model/api/messages';
import { counted } from '@/lib/support/words';
import { KeepingFields } from './keeping-fields';
import { SampleTable } from './sample-table';

const FORMATS: Record<ImportFormat, string> = {
  export: 'An export from Sluice',
  jsonLines: 'JSON Lines',
  jsonArray: 'A JSON array',
  lines: 'Plain lines',
};

export function ImportDialog({
  topic,
  onDone,
  onClose,
}: Closable & { topic: string; onDone: () => void }): ReactNode {
  const cluster = useCluster().id;
  const [file, setFile] = useState<File>();
  const [format, setFormat] = useState<ImportFormat | ''>('');
  const { values: keeping, bind } = useForm({ keepPartitions: false, keepTimestamps: false });
  const tooLarge = file !== undefined && file.size > MAX_IMPORT_BYTES;
  const call =
    file && !tooLarge
      ? { cluster, topic, query: { format: format || undefined, ...keeping }, body: file }
      : null;
  const preview = usePreview('message.import', call, {
    key: `${file?.name} ${file?.size} ${file?.lastModified}`,
  });

  async function publish(reason: string | undefined): Promise<void> {
    if (!call) return;
    const { messages } = await api.call('message.import', { ...call, reason });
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
          <FileInput onChange={setFile} />
        </Field>
        <Field label="Format">
          <Select
            options={[
              ['', 'Whatever the file looks like'],
              ...importFormats.map((each) => [each, FORMATS[each]] as const),
            ]}
            value={format}
            onChange={setFormat}
          />
        </Field>
      </FieldRow>
      {(preview.data?.format === 'export' || keeping.keepPartitions || keeping.keepTimestamps) && (
        <KeepingFields bind={bind} />
      )}
      {call && (
        <Previewed preview={preview}>
          {(summary) => (
            <>
              <Notice>
                {FORMATS[summary.format]}: {counted(summary.messages, 'message')},{' '}
                {formatBytes(summary.sizeBytes)}.
              </Notice>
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
