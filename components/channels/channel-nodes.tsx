import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { nodeColumns } from '@/components/nodes/node-columns';
import { Exact } from '@/components/ui/figures';
import { LiveTable } from '@/components/ui/table/live-table';
import type { ChannelDetail } from '@/lib/model/api/channels';
import { counted } from '@/lib/support/words';

export function ChannelNodes({ channel }: { channel: ChannelDetail }): ReactNode {
  const { id } = useCluster();
  const unknown = { paused: false, depth: null, inFlight: null, deferred: null };
  const rows = [...(channel.byNode ?? []), ...channel.silentNodes.map((node) => ({ node, ...unknown }))];
  return (
    <div className="card overflow-clip">
      <LiveTable
        label="This channel on each node"
        rows={rows}
        idOf={(row) => String(row.node)}
        footer={counted(rows.length, 'node')}
        columns={[
          ...nodeColumns(id),
          { header: 'In flight', width: 120, numeric: true, cell: (row) => <Exact value={row.inFlight} /> },
          { header: 'Deferred', width: 120, numeric: true, cell: (row) => <Exact value={row.deferred} /> },
        ]}
      />
    </div>
  );
}
