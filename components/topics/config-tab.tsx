'use client';

import { useState, type ReactNode } from 'react';
import { Confirmation, Loss } from '@/components/actions/confirmation';
import { Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { SettingsTable } from '@/components/settings/settings-table';
import { inWords, plainValue } from '@/components/settings/units';
import type { Closable } from '@/components/ui/dialog';
import { Checkbox, Field, Input } from '@/components/ui/field';
import { Notice } from '@/components/ui/states';
import { toast } from '@/components/ui/toast';
import type { TopicDetail } from '@/lib/model/api/topics';
import type { ConfigEntry } from '@/lib/model/topic';

export function ConfigTab({ topic }: { topic: TopicDetail }): ReactNode {
  const refusal = useRefusals()('topic.configure');
  if (topic.configProblem) return <Notice tone="warning">{topic.configProblem}</Notice>;
  return (
    <SettingsTable
      settings={topic.config}
      refusal={refusal}
      editor={(entry, dialog) => <SettingDialog topic={topic.name} entry={entry} {...dialog} />}
    />
  );
}

function SettingDialog({
  topic,
  entry,
  onClose,
}: Closable & { topic: string; entry: ConfigEntry }): ReactNode {
  const [typed, setTyped] = useState(entry.value ?? '');
  const [inherit, setInherit] = useState(false);
  const value = plainValue(entry.name, typed);
  const call = {
    cluster: useCluster().id,
    topic,
    body: { config: { [entry.name]: inherit ? null : value } },
  };
  const preview = usePreview('topic.configure', call);
  async function save(reason: string | undefined): Promise<void> {
    await api.call('topic.configure', { ...call, reason, seen: preview.data?.seen });
    toast(`Changed ${entry.name}.`);
  }
  const losesUnread = preview.data?.consumers.some(({ unread }) => unread !== 0);
  return (
    <Confirmation
      title={`Change ${entry.name}`}
      submit="Save"
      danger={losesUnread}
      typed={losesUnread ? topic : undefined}
      refusal={preview.refusal}
      onSubmit={save}
      onClose={onClose}
    >
      {entry.description && <p>{entry.description}</p>}
      <Field label="Value" hint={inWords(entry.name, value)}>
        <Input className="mono" disabled={inherit} value={typed} onChange={setTyped} />
      </Field>
      {entry.overridden && (
        <Checkbox value={inherit} onChange={setInherit}>
          Return to the default
        </Checkbox>
      )}
      <Previewed preview={preview}>
        {(loss) => (loss.messages === 0 ? <Notice>{loss.summary}</Notice> : <Loss loss={loss} />)}
      </Previewed>
    </Confirmation>
  );
}
