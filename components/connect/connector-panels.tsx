'use client';

import { useState, type ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { DialogButton } from '@/components/live/actions';
import { Loaded } from '@/components/live/loaded';
import { useFetched, usePolled } from '@/components/live/use-api';
import type { Closable } from '@/components/ui/dialog';
import { Checkbox, Field, TextArea } from '@/components/ui/field';
import { Literal } from '@/components/ui/figures';
import { parseJsonText } from '@/components/ui/json-text';
import { Panel, Properties } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Table } from '@/components/ui/table/table';
import type { ResponseOf } from '@/lib/model/api/client';
import type { ConnectorTarget } from './connector-dialogs';

const EVERY_MS = 5000;

type Offsets = ResponseOf<'connector.offsets'>['offsets'];

export function Failures({ target }: { target: ConnectorTarget }): ReactNode {
  return (
    <Panel title="Failures" note="Root cause first">
      <Loaded answer={useFetched('connector.failures', target)}>
        {({ failures }) =>
          failures.map(({ task, causes, trace }) => (
            <div key={task} className="flex flex-col gap-1 border-b p-3 wrap-anywhere last:border-0">
              <h3 className="font-medium">{task === null ? 'The connector' : `Task ${task}`}</h3>
              {causes.map((cause, index) => (
                <p key={index} className={index === 0 ? 'mono' : 'mono text-muted'}>
                  {cause}
                </p>
              ))}
              <details>
                <summary className="cursor-pointer py-1 text-muted">Stack trace</summary>
                <pre className="mono whitespace-pre-wrap">{trace}</pre>
              </details>
            </div>
          ))
        }
      </Loaded>
    </Panel>
  );
}

export function ConnectorConfig({ target }: { target: ConnectorTarget }): ReactNode {
  return (
    <Panel title="Settings">
      <Loaded answer={usePolled('connector.config', target, EVERY_MS)}>
        {({ config }) => (
          <div className="p-3">
            <Properties
              entries={Object.keys(config)
                .sort()
                .map((name) => [name, <Literal key={name} value={config[name] ?? null} />])}
            />
          </div>
        )}
      </Loaded>
    </Panel>
  );
}

const inOneLine = (fields: object | null): string =>
  Object.entries(fields ?? {})
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join(', ');

export function ConnectorOffsets({
  target,
  stopped,
}: {
  target: ConnectorTarget;
  stopped: boolean;
}): ReactNode {
  const answer = usePolled('connector.offsets', target, EVERY_MS);
  const reset = (
    <DialogButton
      small
      name="connector.resetOffsets"
      refusal={!stopped && 'Stop the connector first.'}
      dialog={(props) => <OffsetsDialog target={target} current={answer.data?.offsets ?? []} {...props} />}
    >
      Reset offsets
    </DialogButton>
  );
  return (
    <Panel title="Offsets" actions={reset}>
      <Loaded answer={answer}>
        {({ offsets }) => (
          <Table
            label="Offsets"
            height="max-h-96"
            rows={offsets}
            idOf={({ partition }) => inOneLine(partition)}
            empty={<Empty title="It has no offsets yet" />}
            columns={[
              {
                header: 'Partition',
                wraps: true,
                cell: (row) => <Literal value={inOneLine(row.partition)} />,
              },
              { header: 'Offset', wraps: true, cell: (row) => <Literal value={inOneLine(row.offset)} /> },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function OffsetsDialog({
  target,
  current,
  onClose,
}: Closable & { target: ConnectorTarget; current: Offsets }): ReactNode {
  const [forgetAll, setForgetAll] = useState(false);
  const [text, setText] = useState(JSON.stringify(current, null, 2));
  const offsets = forgetAll ? undefined : parseJsonText<Offsets>(text);
  return (
    <PreviewedDialog
      wide
      name="connector.resetOffsets"
      call={offsets === null ? null : { ...target, body: { offsets } }}
      title={`Reset the offsets of ${target.connector}`}
      submit="Reset offsets"
      done="Reset the offsets. Resume the connector to go on from there."
      typed={target.connector}
      onClose={onClose}
    >
      <Checkbox value={forgetAll} onChange={setForgetAll}>
        Forget them all, and start over
      </Checkbox>
      {!forgetAll && (
        <Field label="Offsets" error={offsets === null && 'This is not JSON yet.'}>
          <TextArea rows={10} value={text} onChange={setText} />
        </Field>
      )}
    </PreviewedDialog>
  );
}
