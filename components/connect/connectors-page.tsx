'use client';

import { Plug, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { type BulkAction, direct, previewed } from '@/components/bulk/bulk-action';
import { useSelection } from '@/components/bulk/use-selection';
import { DialogButton } from '@/components/live/actions';
import { Permitted, useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { SearchedList, useListQuery } from '@/components/live/searched-list';
import { useLive } from '@/components/live/use-api';
import { Count } from '@/components/ui/figures';
import { NameLink } from '@/components/ui/name';
import { Page } from '@/components/ui/page';
import { Empty, Notice } from '@/components/ui/states';
import type { ConnectorRow } from '@/lib/model/api/connect';
import { connectorId } from '@/lib/model/connect';
import { few } from '@/lib/support/words';
import { NewConnectorDialog } from './connector-dialogs';
import { ConnectorStatus } from './connector-status';

export function ConnectorsPage(): ReactNode {
  return (
    <Page title="Connectors">
      <Permitted name="connector.list">
        <Connectors />
      </Permitted>
    </Page>
  );
}

function bulkActions(cluster: string): BulkAction<ConnectorRow>[] {
  const target = ({ connect, name }: ConnectorRow) => ({ cluster, connect, connector: name });
  return [
    {
      verb: 'Restart',
      needs: 'connector.restart',
      plan: (row) =>
        direct(
          'connector.restart',
          { ...target(row), body: { onlyFailed: true } },
          'What has failed of it starts again.',
        ),
    },
    {
      verb: 'Pause',
      needs: 'connector.pause',
      plan: (row) => direct('connector.pause', target(row), 'Its tasks wait.'),
    },
    {
      verb: 'Stop',
      needs: 'connector.stop',
      plan: (row) => direct('connector.stop', target(row), 'Its tasks end.'),
    },
    {
      verb: 'Resume',
      needs: 'connector.resume',
      plan: (row) => direct('connector.resume', target(row), 'It goes on.'),
    },
    {
      verb: 'Delete',
      needs: 'connector.delete',
      irreversible: true,
      plan: (row) => previewed('connector.delete', target(row)),
    },
  ];
}

function Connectors(): ReactNode {
  const { id: cluster, gaps } = useCluster();
  const answer = useLive('connector.list', { cluster, query: useListQuery() });
  const connectClusters = answer.data?.connectClusters ?? [];
  const silent = gaps.filter(({ source }) => source.startsWith('Kafka Connect'));
  const { selectable, bar } = useSelection({
    noun: 'connector',
    rows: answer.data?.connectors,
    nameOf: connectorId,
    actions: bulkActions(cluster),
  });
  return (
    <>
      {silent.map(({ source, reason }) => (
        <Notice key={source} tone="warning">
          {reason}
        </Notice>
      ))}
      <SearchedList
        noun="connector"
        answer={answer}
        rowsOf={({ connectors }) => connectors}
        idOf={connectorId}
        empty={
          <Empty icon={Plug} title={silent.length > 0 ? 'The connectors are unknown' : 'No connectors yet'} />
        }
        actions={
          <DialogButton
            name="connector.save"
            variant="primary"
            icon={Plus}
            refusal={connectClusters.length === 0 && 'Waiting for the list.'}
            dialog={(props) => <NewConnectorDialog connectClusters={connectClusters} {...props} />}
          >
            Create connector
          </DialogButton>
        }
        columns={selectable([
          {
            header: 'Connector',
            phone: 'auto',
            cell: (row) => <NameLink href={links.connector(cluster, connectorId(row))}>{row.name}</NameLink>,
          },
          connectClusters.length > 1 && { header: 'Connect', width: 120, cell: (row) => row.connect },
          { header: 'Status', phone: 104, width: 120, cell: (row) => <ConnectorStatus connector={row} /> },
          { header: 'Type', width: 80, cell: (row) => row.type },
          {
            header: 'Tasks running',
            width: 116,
            numeric: true,
            cell: ({ tasks, state }) =>
              state !== 'UNKNOWN' &&
              `${tasks.filter((task) => task.state === 'RUNNING').length} of ${tasks.length}`,
          },
          { header: 'Topics', cell: (row) => few(row.topics) },
          {
            header: 'Lag',
            phone: 64,
            width: 88,
            numeric: true,
            cell: (row) => <Count value={row.lag} why="Only a sink with offsets has a lag" />,
          },
          { header: 'Cause', cell: ({ cause }) => <span title={cause ?? undefined}>{cause}</span> },
        ])}
      />
      {bar}
    </>
  );
}
