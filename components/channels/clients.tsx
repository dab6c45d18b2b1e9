'use client';

import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { Exact, Literal } from '@/components/ui/figures';
import { formatExact } from '@/components/ui/format';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Status } from '@/components/ui/status';
import type { Column } from '@/components/ui/table/column';
import { LiveTable } from '@/components/ui/table/live-table';
import { RelativeTime } from '@/components/ui/time';
import type { ChannelClient, ChannelDetail } from '@/lib/model/api/channels';
import { counted } from '@/lib/support/words';

function counter(
  header: string,
  name: 'ready' | 'inFlight' | 'finished' | 'requeued',
): Column<ChannelClient> {
  return {
    header,
    width: name === 'ready' ? 80 : 96,
    phone: name === 'requeued' ? undefined : 76,
    numeric: true,
    sort: name,
    sortValue: (client) => client[name],
    cell: (client) => <Exact value={client[name]} />,
  };
}

export function Clients({ channel: { clients, clientCount } }: { channel: ChannelDetail }): ReactNode {
  const [sort, setSort] = useQueryState('sort', { defaultValue: 'host' });
  const noneReady = clients.length > 0 && clients.every((client) => client.ready === 0);
  return (
    <Panel
      title="Clients"
      actions={noneReady && <Status tone="warning">All are at ready 0, so none is sent anything</Status>}
    >
      <LiveTable
        label="Clients"
        height="max-h-72"
        rows={clients}
        idOf={(client) => `${client.node}/${client.id}/${client.address}`}
        sorting={{ by: sort, onChange: (by) => void setSort(by) }}
        empty={<Empty title="No client is connected">Messages wait here until one subscribes.</Empty>}
        footer={
          clientCount !== null &&
          `${clients.length < clientCount ? `The first ${formatExact(clients.length)} of ` : ''}${counted(clientCount, 'client')}`
        }
        columns={[
          {
            header: 'Host',
            phone: 'auto',
            sort: 'host',
            sortValue: (client) => client.hostname,
            cell: (client) => <span className="font-medium">{client.hostname}</span>,
          },
          { header: 'Address', width: 152, cell: (client) => <Literal value={client.address} /> },
          clients.some((client) => client.node !== null) && {
            header: 'Node',
            width: 152,
            cell: (client) => <Literal value={client.node} />,
          },
          {
            header: 'Software',
            cell: (client) => (
              <span className="text-muted">
                {[client.userAgent, ...client.features].filter(Boolean).join(' · ')}
              </span>
            ),
          },
          counter('Ready', 'ready'),
          counter('In flight', 'inFlight'),
          counter('Finished', 'finished'),
          counter('Requeued', 'requeued'),
          {
            header: 'Connected',
            width: 112,
            numeric: true,
            cell: (client) => <RelativeTime at={client.connectedAt} />,
          },
        ]}
      />
    </Panel>
  );
}
