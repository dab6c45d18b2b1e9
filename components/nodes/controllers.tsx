import type { ReactNode } from 'react';
import { useCurrentTone } from '@/components/health/health';
import { Exact } from '@/components/ui/figures';
import { Panel } from '@/components/ui/page';
import { Status } from '@/components/ui/status';
import { LiveTable } from '@/components/ui/table/live-table';
import type { Quorum } from '@/lib/model/snapshot';

export function Controllers({ quorum: { leader, voters } }: { quorum: Quorum }): ReactNode {
  const tone = useCurrentTone('ok');
  const statusOf = ({ id, up }: Quorum['voters'][number]): ReactNode => {
    if (leader === null) return <Status tone="critical">No leader answers</Status>;
    if (!up) return <Status tone="warning">Not following</Status>;
    return <Status tone={tone}>{id === leader ? 'Active' : 'Standby'}</Status>;
  };
  return (
    <Panel title="Controllers">
      <LiveTable
        label="Controllers"
        rows={voters}
        idOf={({ id }) => String(id)}
        footer={`Electing a leader takes ${Math.floor(voters.length / 2) + 1} of ${voters.length}`}
        columns={[
          { header: 'Controller', phone: 96, width: 96, cell: ({ id }) => id },
          { header: 'Status', phone: 'auto', cell: statusOf },
          {
            header: 'Records behind',
            phone: 120,
            width: 140,
            numeric: true,
            cell: ({ lag }) => <Exact value={leader === null ? null : lag} />,
          },
        ]}
      />
    </Panel>
  );
}
