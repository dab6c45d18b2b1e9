'use client';

import type { ReactNode } from 'react';
import { ActionButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { usePolled } from '@/components/live/use-api';
import { Literal, Unknown } from '@/components/ui/figures';
import { NameLink } from '@/components/ui/name';
import { Panel } from '@/components/ui/page';
import { Notice } from '@/components/ui/states';
import { Bar } from '@/components/ui/status';
import { LiveTable } from '@/components/ui/table/live-table';
import type { Reassignment } from '@/lib/model/kafka-admin';
import { counted } from '@/lib/support/words';

/** Partitions on their way to other nodes, of one topic or of all. It takes no room while there are none. */
export function Reassignments({ topic }: { topic?: string }): ReactNode {
  const cluster = useCluster().id;
  const { data, error } = usePolled('reassignment.list', { cluster }, 3000);
  const moving = data?.reassignments.filter((each) => topic === undefined || each.topic === topic) ?? [];
  if (error) return <Notice>Reassignments can’t be listed. {error.message}</Notice>;
  if (moving.length === 0) return null;

  const cancel = ({ topic, partition }: Reassignment) =>
    api.call('partition.reassign', { cluster, topic, body: { partitions: [{ partition, replicas: null }] } });
  return (
    <Panel title="Reassignments">
      <LiveTable
        label="Reassignments"
        height="max-h-72"
        rows={moving}
        idOf={(row) => `${row.topic}/${row.partition}`}
        footer={`${counted(moving.length, 'partition')} moving`}
        columns={[
          {
            header: 'Topic',
            phone: 'auto',
            cell: (row) => (
              <NameLink href={links.topic(cluster, row.topic, { tab: 'partitions' })}>{row.topic}</NameLink>
            ),
          },
          { header: 'Partition', phone: 68, width: 80, numeric: true, cell: (row) => row.partition },
          {
            header: 'Joining',
            width: 120,
            cell: (row) => <Literal value={row.adding.join(', ') || 'none'} />,
          },
          {
            header: 'Leaving',
            width: 120,
            cell: (row) => <Literal value={row.removing.join(', ') || 'none'} />,
          },
          {
            header: 'Copied',
            phone: 100,
            width: 220,
            cell: ({ progress }) =>
              progress === null ? (
                <Unknown />
              ) : (
                <span className="flex items-center gap-2 tabular-nums">
                  <Bar share={progress} /> {Math.floor(progress * 100)}%
                </span>
              ),
          },
          {
            header: 'Cancel',
            phone: 76,
            unlabelled: true,
            width: 88,
            cell: (row) => (
              <ActionButton small name="partition.reassign" task={() => cancel(row)}>
                Cancel
              </ActionButton>
            ),
          },
        ]}
      />
    </Panel>
  );
}
