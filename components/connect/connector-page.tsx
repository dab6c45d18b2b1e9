'use client';

import { Pause, Pencil, Play, RotateCw, Square, Trash2 } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { SubjectFindings } from '@/components/health/subject-findings';
import { ActionButton, DialogButton, useAction } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { LoadedPage } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { useOnward } from '@/components/live/use-onward';
import { useDialog } from '@/components/ui/dialog';
import { Exact, Literal } from '@/components/ui/figures';
import { Menu } from '@/components/ui/menu';
import { Page, Panel, Properties } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Tag } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import { toast } from '@/components/ui/toast';
import type { ConnectorRow } from '@/lib/model/api/connect';
import { hasFailed, splitConnectorId } from '@/lib/model/connect';
import { type ConnectorTarget, EditConnectorDialog } from './connector-dialogs';
import { ConnectorConfig, ConnectorOffsets, Failures } from './connector-panels';
import { ConnectorStatus, RunState } from './connector-status';

export function ConnectorPage({ id }: { id: string }): ReactNode {
  const cluster = useCluster().id;
  const refusalOf = useRefusals();
  const target = { cluster, ...splitConnectorId(id) };
  const answer = useLive('connector.get', target);
  return (
    <LoadedPage
      title={target.connector}
      parent={{ href: links.section(cluster, 'connectors'), label: 'connectors' }}
      answer={answer}
    >
      {(connector) => (
        <Page
          title={connector.name}
          badges={
            <>
              <ConnectorStatus connector={connector} />
              <Tag>{connector.type}</Tag>
            </>
          }
          actions={<Actions connector={connector} target={target} />}
        >
          <SubjectFindings subject={{ kind: 'connector', name: id }} health={connector.health} />
          <Summary connector={connector} />
          <Tasks connector={connector} />
          {hasFailed(connector) && !refusalOf('connector.failures') && (
            <Failures key={connector.cause} target={target} />
          )}
          {!refusalOf('connector.config') && (
            <div className="grid items-start gap-4 lg:grid-cols-2">
              <ConnectorConfig target={target} />
              <ConnectorOffsets target={target} stopped={connector.state === 'STOPPED'} />
            </div>
          )}
        </Page>
      )}
    </LoadedPage>
  );
}

function Summary({ connector }: { connector: ConnectorRow }): ReactNode {
  const cluster = useCluster().id;
  const { connect, plugin, worker, topics, group, lag, type } = connector;
  const topicLinks = topics.map((topic) => (
    <Link key={topic} href={links.topic(cluster, topic)} prefetch={false} className="link mr-3">
      {topic}
    </Link>
  ));
  return (
    <div className="card p-3">
      <Properties
        entries={[
          ['Plugin', <Literal key="plugin" value={plugin} />],
          ['Connect cluster', connect],
          ['Worker', <Literal key="worker" value={worker} />],
          topics.length > 0 && ['Topics', topicLinks],
          type === 'sink' && ['Lag', <Exact key="lag" value={lag} why="It has no offsets yet" />],
          group !== null && [
            'Group',
            <Link key="group" href={links.group(cluster, group)} prefetch={false} className="link">
              {group}
            </Link>,
          ],
        ]}
      />
    </div>
  );
}

function Tasks({ connector }: { connector: ConnectorRow }): ReactNode {
  return (
    <Panel title="Tasks">
      <Table
        label="Tasks"
        height="max-h-96"
        rows={connector.tasks}
        idOf={({ id }) => String(id)}
        empty={
          <Empty title={connector.state === 'UNKNOWN' ? 'Connect does not answer' : 'It has no tasks'} />
        }
        columns={[
          { header: 'Task', phone: 52, width: 72, cell: ({ id }) => id },
          { header: 'Status', phone: 104, width: 128, cell: ({ state }) => <RunState state={state} /> },
          { header: 'Worker', width: 200, cell: ({ worker }) => <Literal value={worker} /> },
          { header: 'Cause', phone: 'auto', wraps: true, cell: ({ cause }) => cause },
        ]}
      />
    </Panel>
  );
}

function Actions({ connector, target }: { connector: ConnectorRow; target: ConnectorTarget }): ReactNode {
  const refusalOf = useRefusals();
  const goOn = useOnward();
  const { run } = useAction();
  const [dialog, open] = useDialog();
  const { name, state } = connector;
  const isHalted = state === 'PAUSED' || state === 'STOPPED';
  const turn = (act: 'pause' | 'stop' | 'resume', done: string) => () =>
    api.call(`connector.${act}`, target).then(() => toast(`${done} ${name}.`));
  const restart = (onlyFailed: boolean) => () =>
    api
      .call('connector.restart', { ...target, body: { onlyFailed } })
      .then(() => toast(`Restarting ${name}.`));
  const remove = () =>
    open((props) => (
      <PreviewedDialog
        name="connector.delete"
        call={target}
        title={`Delete ${name}`}
        submit="Delete connector"
        done={`Deleted ${name}.`}
        typed={name}
        onDone={() => goOn(links.section(target.cluster, 'connectors'))}
        {...props}
      />
    ));
  return (
    <>
      {hasFailed(connector) && (
        <ActionButton name="connector.restart" variant="primary" icon={RotateCw} task={restart(true)}>
          Restart failed
        </ActionButton>
      )}
      <ActionButton
        name="connector.pause"
        icon={isHalted ? Play : Pause}
        task={isHalted ? turn('resume', 'Resumed') : turn('pause', 'Paused')}
      >
        {isHalted ? 'Resume' : 'Pause'}
      </ActionButton>
      <DialogButton
        name="connector.save"
        icon={Pencil}
        dialog={(props) => <EditConnectorDialog target={target} {...props} />}
      >
        Edit
      </DialogButton>
      <Menu
        items={[
          {
            label: 'Restart all tasks',
            icon: RotateCw,
            refusal: refusalOf('connector.restart'),
            run: () => run(restart(false)),
          },
          state !== 'STOPPED' && {
            label: 'Stop',
            icon: Square,
            refusal: refusalOf('connector.stop'),
            run: () => run(turn('stop', 'Stopped')),
          },
          {
            label: 'Delete connector',
            icon: Trash2,
            danger: true,
            refusal: refusalOf('connector.delete'),
            run: remove,
          },
        ]}
      />
      {dialog}
    </>
  );
}
