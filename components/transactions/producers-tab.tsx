'use client';

import { useState, type ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { pageQuery } from '@/components/live/list-params';
import { Loaded } from '@/components/live/loaded';
import { Pager } from '@/components/live/pager';
import { usePolled } from '@/components/live/use-api';
import { Literal } from '@/components/ui/figures';
import { Empty } from '@/components/ui/states';
import { LiveTable } from '@/components/ui/table/live-table';
import { RelativeTime } from '@/components/ui/time';

export function ProducersTab({ topic }: { topic: string }): ReactNode {
  const [page, setPage] = useState(1);
  const answer = usePolled(
    'producer.list',
    { cluster: useCluster().id, topic, query: pageQuery(page) },
    5000,
  );
  return (
    <div className="card overflow-clip">
      <Loaded answer={answer}>
        {({ producers, total }) => (
          <LiveTable
            label="Producers"
            view={answer.view}
            rows={producers}
            idOf={({ producerId, partition }) => `${producerId} ${partition}`}
            empty={
              <Empty title="No producer is known">
                Only idempotent and transactional producers leave a trace.
              </Empty>
            }
            footer={<Pager noun="row" total={total} page={page} onChange={setPage} />}
            columns={[
              { header: 'Producer id', phone: 'auto', cell: (row) => <Literal value={row.producerId} /> },
              { header: 'Partition', phone: 84, width: 96, numeric: true, cell: (row) => row.partition },
              { header: 'Epoch', width: 80, numeric: true, cell: (row) => row.epoch },
              {
                header: 'Last sequence',
                width: 130,
                numeric: true,
                cell: (row) => <Literal value={row.lastSequence} />,
              },
              {
                header: 'Last write',
                phone: 110,
                width: 140,
                cell: (row) => <RelativeTime at={row.lastWriteAt} />,
              },
              {
                header: 'Open transaction',
                width: 200,
                cell: (row) => row.openSinceOffset !== null && `From offset ${row.openSinceOffset}`,
              },
            ]}
          />
        )}
      </Loaded>
    </div>
  );
}
