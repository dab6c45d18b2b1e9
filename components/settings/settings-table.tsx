'use client';

import { Pencil } from 'lucide-react';
import { useQueryState } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { NoMatch } from '@/components/live/pager';
import { Button } from '@/components/ui/button';
import { useDialog, type Closable } from '@/components/ui/dialog';
import { Checkbox, Field, FilterInput, Input } from '@/components/ui/field';
import { Literal } from '@/components/ui/figures';
import { formatBytes, formatDuration } from '@/components/ui/format';
import { Tag } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import { toast } from '@/components/ui/toast';
import type { ConfigChanges, ConfigEntry } from '@/lib/model/topic';
import { Confirmation } from '@/components/actions/confirmation';

type Save = (changes: ConfigChanges, reason: string | undefined) => Promise<unknown>;

interface SettingsTableProps {
  settings: ConfigEntry[];
  /** Without it, the settings are only shown. */
  save?: Save;
  refusal?: string | null;
}

/** What a number of milliseconds or bytes comes to. */
function inWords(name: string, value: string | null): string | null {
  const format = name.endsWith('.ms') ? formatDuration : name.endsWith('.bytes') ? formatBytes : null;
  if (!format || !value || !/^(-1|\d+)$/.test(value)) return null;
  return value === '-1' || !Number.isSafeInteger(Number(value)) ? 'no limit' : format(Number(value));
}

/** Kafka-style settings, with overrides first. */
export function SettingsTable({ settings, save, refusal }: SettingsTableProps): ReactNode {
  const [search, setSearch] = useQueryState('setting', { defaultValue: '' });
  const [dialog, open] = useDialog();

  const rows = settings
    .filter((entry) => entry.name.includes(search.trim().toLowerCase()))
    .sort((a, b) => Number(b.overridden) - Number(a.overridden) || a.name.localeCompare(b.name));
  const edit = (entry: ConfigEntry) =>
    save && open((props) => <SettingDialog entry={entry} save={save} {...props} />);

  return (
    <>
      <FilterInput label="Filter settings" value={search} onChange={(text) => void setSearch(text)} />
      <div className="card overflow-clip">
        <Table
          label="Settings"
          rows={rows}
          idOf={(entry) => entry.name}
          empty={<NoMatch what="settings" search={search} onClear={() => void setSearch(null)} />}
          columns={[
            {
              header: 'Setting',
              phone: 'auto',
              width: 340,
              cell: (entry) => (
                <span title={entry.name} className="mono">
                  {entry.name}
                </span>
              ),
            },
            {
              header: 'Value',
              phone: 112,
              width: 240,
              cell: (entry) => (
                <span title={entry.value ?? undefined}>
                  <Literal value={entry.value} why="Secret or not set" />{' '}
                  <span className="ml-1 text-muted">{inWords(entry.name, entry.value)}</span>
                </span>
              ),
            },
            {
              header: 'Origin',
              width: 96,
              cell: (entry) =>
                entry.overridden ? <Tag>set here</Tag> : <span className="text-muted">default</span>,
            },
            {
              header: 'Meaning',
              cell: ({ description }) => (
                <span title={description ?? undefined} className="text-muted">
                  {description}
                </span>
              ),
            },
            save !== undefined && {
              header: 'Change',
              phone: 44,
              unlabelled: true,
              width: 52,
              cell: (entry) =>
                !entry.readOnly && (
                  <Button
                    small
                    data-opens
                    variant="ghost"
                    icon={Pencil}
                    label={`Change ${entry.name}`}
                    refusal={refusal}
                    onClick={() => edit(entry)}
                  />
                ),
            },
          ]}
        />
      </div>
      {dialog}
    </>
  );
}

function SettingDialog({ entry, save, onClose }: Closable & { entry: ConfigEntry; save: Save }): ReactNode {
  const [value, setValue] = useState(entry.value ?? '');
  const [inherit, setInherit] = useState(false);
  async function submit(reason: string | undefined): Promise<void> {
    await save({ [entry.name]: inherit ? null : value.trim() }, reason);
    toast(`Changed ${entry.name}.`);
  }
  return (
    <Confirmation title={`Change ${entry.name}`} submit="Save" onSubmit={submit} onClose={onClose}>
      {entry.description && <p>{entry.description}</p>}
      <Field label="Value" hint={inWords(entry.name, value.trim())}>
        <Input className="mono" disabled={inherit} value={value} onChange={setValue} />
      </Field>
      {entry.overridden && (
        <Checkbox value={inherit} onChange={setInherit}>
          Return to the default
        </Checkbox>
      )}
    </Confirmation>
  );
}
