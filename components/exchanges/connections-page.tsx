'use client';

import { Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { previewed } from '@/components/bulk/bulk-action';
import { DialogButton } from '@/components/live/actions';
import { useCluster } from '@/components/live/cluster';
import { Count, Literal, Unknown } from '@/components/ui/figures';
import { capitalise } from '@/components/ui/format';
import { Page } from '@/components/ui/page';
import { Status } from '@/components/ui/status';
import { RelativeTime } from '@/components/ui/time';
import type { NamespacedName } from '@/lib/model/queue-names';
import { vhostColumn, VhostList } from './vhost-list';

const TONES: Partial<Record<string, 'ok' | 'critical'>> = { running: 'ok', blocked: 'critical' };

export function ConnectionsPage(): ReactNode {
  const cluster = useCluster().id;
  return (
    <Page title="Connections">
      <VhostList
        name="connection.list"
        nouns={['connection', 'connections']}
        rowsOf={({ connections }) => connections}
        idOf={({ name }) => name}
        bulk={{
          verb: 'Disconnect',
          needs: 'connection.close',
          plan: ({ name, vhost }) =>
            previewed('connection.close', { cluster, connection: name, query: { vhost } }),
        }}
        columns={[
          {
            header: 'Client',
            phone: 'auto',
            cell: ({ label, name }) => <span title={name}>{label ?? name}</span>,
          },
          { header: 'From', width: 180, cell: ({ name }) => <Literal value={name.split(' ')[0]!} /> },
          {
            header: 'State',
            phone: 96,
            width: 112,
            cell: ({ state }) =>
              state === null ? (
                <Unknown why="It is too new" />
              ) : (
                <Status tone={TONES[state] ?? 'warning'}>{capitalise(state)}</Status>
              ),
          },
          { header: 'User', width: 120, cell: ({ user }) => user },
          vhostColumn,
          { header: 'Node', width: 160, cell: ({ node }) => node },
          {
            header: 'Channels',
            width: 88,
            numeric: true,
            cell: ({ channels }) => <Count value={channels} />,
          },
          {
            header: 'Connected',
            width: 104,
            numeric: true,
            cell: ({ connectedAt }) => <RelativeTime at={connectedAt} />,
          },
          {
            header: 'Close',
            unlabelled: true,
            phone: 80,
            width: 96,
            cell: (row) => <CloseConnectionButton {...row} />,
          },
        ]}
      />
    </Page>
  );
}

export function CloseConnectionButton({ name, vhost }: NamespacedName): ReactNode {
  const call = { cluster: useCluster().id, connection: name, query: { vhost } };
  return (
    <DialogButton
      small
      name="connection.close"
      icon={Unplug}
      dialog={(props) => (
        <PreviewedDialog
          name="connection.close"
          call={call}
          title="Close a connection"
          submit="Close connection"
          done="Closed the connection."
          {...props}
        />
      )}
    >
      Close
    </DialogButton>
  );
}
