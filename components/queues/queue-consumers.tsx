import type { ReactNode } from 'react';
import { CloseConnectionButton } from '@/components/exchanges/connections-page';
import { Exact, Literal } from '@/components/ui/figures';
import { formatDuration } from '@/components/ui/format';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Status } from '@/components/ui/status';
import { LiveTable } from '@/components/ui/table/live-table';
import type { QueueDetail } from '@/lib/model/api/queues';
import { counted } from '@/lib/support/words';

/** A busy consumer is full between any two samples. */
const WORTH_TELLING_MS = 10_000;

export function QueueConsumers({ queue }: { queue: QueueDetail }): ReactNode {
  return (
    <Panel title="Consumers">
      <LiveTable
        label="Consumers of this queue"
        height="max-h-96"
        rows={queue.consumers}
        idOf={({ id }) => id}
        empty={<Empty title="No consumer is connected" />}
        footer={counted(queue.consumers.length, 'consumer')}
        columns={[
          { header: 'Tag', cell: ({ tag }) => <Literal value={tag} /> },
          {
            header: 'Address',
            phone: 'auto',
            width: 180,
            cell: ({ address }) => <Literal value={address} />,
          },
          { header: 'User', width: 120, cell: ({ user }) => user },
          { header: 'Prefetch', width: 88, numeric: true, cell: ({ prefetch }) => prefetch || 'No limit' },
          {
            header: 'Unacked',
            phone: 72,
            width: 88,
            numeric: true,
            cell: (row) => <Exact value={row.unacknowledged} why="It shares its channel" />,
          },
          {
            header: 'State',
            unlabelled: true,
            width: 200,
            cell: ({ active, fullForMs }) =>
              !active ? (
                <Status tone="paused">Standing by</Status>
              ) : (
                fullForMs !== null &&
                fullForMs >= WORTH_TELLING_MS && (
                  <Status tone="warning">{`No ack for ${formatDuration(fullForMs)}`}</Status>
                )
              ),
          },
          {
            header: 'Close',
            unlabelled: true,
            phone: 80,
            width: 96,
            cell: (row) => <CloseConnectionButton name={row.connection} vhost={queue.vhost} />,
          },
        ]}
      />
    </Panel>
  );
}
