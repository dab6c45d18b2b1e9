'use client';

import { Pencil } from 'lucide-react';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { NoMatch } from '@/components/live/pager';
import { Button } from '@/components/ui/button';
import { useDialog, type Closable } from '@/components/ui/dialog';
import { FilterInput } from '@/components/ui/field';
import { Literal } from '@/components/ui/figures';
import { Tag } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import type { ConfigEntry } from '@/lib/model/topic';
import { inWords } from './units';

interface SettingsTableProps {
  settings: ConfigEntry[];
  /** Without it, the settings are only shown. */
  editor?: (entry: ConfigEntry, dialog: Closable) => ReactNode;
  refusal?: string | null;
}

/** Kafka-style settings, with overrides first. */
export function SettingsTable({ settings, editor, refusal }: SettingsTableProps): ReactNode {
  const [search, setSearch] = useQueryState('setting', { defaultValue: '' });
  const [dialog, open] = useDialog();

  const rows = settings
    .filter((entry) => entry.name.includes(search.trim().toLowerCase()))
    .sort((a, b) => Number(b.overridden) - Number(a.overridden) || a.name.localeCompare(b.name));
  const edit = (entry: ConfigEntry) => open((props) => editor?.(entry, props));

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
            editor !== undefined && {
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
