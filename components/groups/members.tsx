import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { Exact, Literal } from '@/components/ui/figures';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Status } from '@/components/ui/status';
import { LiveTable } from '@/components/ui/table/live-table';
import type { GroupDetail } from '@/lib/model/api/groups';
import { counted } from '@/lib/support/words';
import { RemoveMemberButton } from './repair-dialogs';

export function Members({ group }: { group: GroupDetail }): ReactNode {
  const { can } = useCluster();
  return (
    <Panel title="Members">
      <LiveTable
        label="Members"
        height="max-h-72"
        rows={group.members}
        idOf={(member) => member.id}
        empty={<Empty title="No member is connected" />}
        footer={counted(group.members.length, 'member')}
        columns={[
          {
            header: 'Client',
            phone: 'auto',
            width: 200,
            cell: (member) => <span className="font-medium">{member.clientId}</span>,
          },
          { header: 'Host', phone: 124, width: 160, cell: (member) => <Literal value={member.host} /> },
          { header: 'Member id', cell: (member) => <Literal value={member.id} /> },
          {
            header: 'Instance id',
            width: 160,
            cell: (member) => <Literal value={member.instanceId} why="Not a static member" />,
          },
          {
            header: 'Partitions',
            phone: 104,
            width: 130,
            numeric: true,
            cell: (member) =>
              member.assignmentReadable ? (
                <Exact value={member.partitionCount} />
              ) : (
                <Status tone="unknown">Unreadable</Status>
              ),
          },
          can('groupRepairs') &&
            group.members.some(({ instanceId }) => instanceId) && {
              header: 'Remove',
              unlabelled: true,
              phone: 44,
              width: 52,
              cell: ({ instanceId }) =>
                instanceId && <RemoveMemberButton group={group.id} instanceId={instanceId} />,
            },
        ]}
      />
    </Panel>
  );
}
