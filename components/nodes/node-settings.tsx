'use client';

import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { Loaded } from '@/components/live/loaded';
import { usePolled } from '@/components/live/use-api';
import { SettingsTable } from '@/components/settings/settings-table';
import { inWords, plainValue } from '@/components/settings/units';
import type { Closable } from '@/components/ui/dialog';
import { Checkbox, Field, Input } from '@/components/ui/field';
import { Exact, Literal, Size } from '@/components/ui/figures';
import { Panel } from '@/components/ui/page';
import { Empty, Notice } from '@/components/ui/states';
import { Status } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import { useForm } from '@/components/ui/use-form';
import type { ConfigEntry } from '@/lib/model/topic';
import { few } from '@/lib/support/words';

const EVERY_MS = 60_000;

export function NodeSettings({ node }: { node: string }): ReactNode {
  const { id: cluster, can } = useCluster();
  const refusal = useRefusals()('node.configure');
  const answer = usePolled('node.config', { cluster, node }, EVERY_MS);
  return (
    <Loaded answer={answer} height="h-96">
      {({ config }) => (
        <SettingsTable
          settings={config}
          refusal={refusal}
          editor={
            can('nodeTuning')
              ? (entry, dialog) => <NodeSettingDialog node={node} entry={entry} {...dialog} />
              : undefined
          }
        />
      )}
    </Loaded>
  );
}

function NodeSettingDialog({
  node,
  entry,
  onClose,
}: Closable & { node: string; entry: ConfigEntry }): ReactNode {
  const { name } = entry;
  const { values, bind } = useForm({ typed: entry.value ?? '', inherit: false, everyNode: false });
  const value = plainValue(name, values.typed);
  return (
    <PreviewedDialog
      name="node.configure"
      call={{
        cluster: useCluster().id,
        node,
        body: { config: { [name]: values.inherit ? null : value }, everyNode: values.everyNode },
      }}
      title={`Change ${name}`}
      submit="Save"
      done={`Changed ${name}.`}
      onClose={onClose}
    >
      {entry.description && <p>{entry.description}</p>}
      <Field label="Value" hint={inWords(name, value)}>
        <Input className="mono" disabled={values.inherit} {...bind('typed')} />
      </Field>
      {entry.overridden && (
        <Checkbox {...bind('inherit')}>Return to the node’s file, or the default</Checkbox>
      )}
      <Checkbox {...bind('everyNode')}>On every node</Checkbox>
    </PreviewedDialog>
  );
}

export function NodeDifferences(): ReactNode {
  const answer = usePolled('node.differences', { cluster: useCluster().id }, EVERY_MS);
  const silent = answer.data?.silentNodes ?? [];
  return (
    <Panel title="Where nodes differ" note="Secrets are not compared">
      {silent.length > 0 && <Notice tone="unknown">Node {few(silent)} did not tell its settings.</Notice>}
      <Loaded answer={answer} height="h-16">
        {({ settings }) => (
          <Table
            label="Where nodes differ"
            height="max-h-96"
            rows={settings}
            idOf={({ name }) => name}
            empty={<Empty title="The nodes that answered have the same settings" />}
            columns={[
              {
                header: 'Setting',
                phone: 'auto',
                width: 340,
                wraps: true,
                cell: ({ name }) => <Literal value={name} />,
              },
              {
                header: 'Values',
                phone: 'auto',
                wraps: true,
                cell: ({ values }) =>
                  values.map(({ value, nodes }) => (
                    <p key={nodes[0]}>
                      <Literal value={value} why="Not set" />{' '}
                      <span className="text-muted">on node {few(nodes)}</span>
                    </p>
                  )),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function LogDirectories({ node }: { node: string }): ReactNode {
  const answer = usePolled('node.logDirectories', { cluster: useCluster().id, node }, EVERY_MS);
  return (
    <Panel title="Log directories">
      <Loaded answer={answer} height="h-16">
        {({ directories }) => (
          <Table
            label="Log directories"
            rows={directories}
            idOf={({ path }) => path}
            columns={[
              {
                header: 'Path',
                phone: 'auto',
                wraps: true,
                cell: ({ path, problem }) => (
                  <>
                    <Literal value={path} /> {problem && <Status tone="critical">{problem}</Status>}
                  </>
                ),
              },
              { header: 'Replicas', width: 96, numeric: true, cell: (row) => <Exact value={row.replicas} /> },
              {
                header: 'Stored',
                width: 104,
                numeric: true,
                cell: (row) => <Size value={row.storedBytes} />,
              },
              {
                header: 'Free',
                phone: 96,
                width: 104,
                numeric: true,
                cell: (row) => <Size value={row.freeBytes} />,
              },
              { header: 'Disk', width: 104, numeric: true, cell: (row) => <Size value={row.totalBytes} /> },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
