'use client';

import { Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { formatBytes, formatExact, formatShare } from '@/components/ui/format';
import { Fact, Facts, Panel } from '@/components/ui/page';
import { Empty, Skeleton } from '@/components/ui/states';
import { Bar } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import type { Aggregate } from '@/lib/model/api/explorer';
import { ScanBar, ScanProblems } from '../scan-bar';
import { GroupTable } from './group-table';
import { useAggregate } from './use-aggregate';

const HOT_KEYS = 10;

export function ProfileView({ topic }: { topic: string }): ReactNode {
  const counting = useAggregate(topic, { by: 'key', limit: HOT_KEYS, sample: true });
  const { data, state, countAll } = counting;
  return (
    <>
      <ScanProblems stream={counting} problems={data?.problems} />
      <div className="card overflow-clip *:last:border-b-0">
        <ScanBar stream={counting} progress={data} status={counting.status}>
          {state !== 'running' && countAll && (
            <Button small onClick={countAll}>
              Count all
            </Button>
          )}
        </ScanBar>
        {!data?.matched && state === 'running' && <Skeleton className="h-40 rounded-none" />}
        {!data?.matched && state === 'done' && <Empty icon={Inbox} title="No messages to profile" />}
      </div>
      {data && data.matched > 0 && <Profile topic={topic} aggregate={data} />}
    </>
  );
}

function Profile({ topic, aggregate }: { topic: string; aggregate: Aggregate }): ReactNode {
  const { matched, groupCount, undercount, profile } = aggregate;
  const { sizeBytes, largestBytes, tombstones, keyless, sizes, partitions } = profile;
  const fullest = partitions.reduce((most, each) => (each.count > most.count ? each : most));
  return (
    <>
      <Facts>
        <Fact label="Average size" note={`${formatBytes(largestBytes)} at most`}>
          {formatBytes(sizeBytes / matched)}
        </Fact>
        <Fact label="Different keys" note={`${formatExact(keyless)} without a key`}>
          {groupCount === null ? 'Very many' : formatExact(groupCount - Number(keyless > 0))}
        </Fact>
        <Fact label="Skew" note={`partition ${fullest.partition} against the mean`}>
          {((fullest.count * partitions.length) / matched).toFixed(1)}×
        </Fact>
        <Fact label="Tombstones" note={`${formatShare(tombstones / matched)} of the messages`}>
          {formatExact(tombstones)}
        </Fact>
      </Facts>
      <Panel title="Hot keys" note={undercount > 0 && `A count may be short by ${formatExact(undercount)}.`}>
        <GroupTable topic={topic} field="Key" aggregate={aggregate} />
      </Panel>
      <div className="grid items-start gap-4 lg:grid-cols-2">
        <Distribution
          title="Message sizes"
          heading="Up to"
          total={matched}
          rows={sizes.map(({ upToBytes, count }) => ({ name: formatBytes(upToBytes), count }))}
        />
        <Distribution
          title="Messages by partition"
          heading="Partition"
          total={matched}
          rows={partitions.map(({ partition, count }) => ({ name: `${partition}`, count }))}
        />
      </div>
    </>
  );
}

interface DistributionProps {
  title: string;
  heading: string;
  total: number;
  rows: { name: string; count: number }[];
}

function Distribution({ title, heading, total, rows }: DistributionProps): ReactNode {
  const most = Math.max(...rows.map(({ count }) => count));
  return (
    <Panel title={title}>
      <Table
        label={title}
        rows={rows}
        idOf={({ name }) => name}
        height="max-h-96"
        columns={[
          { header: heading, width: 88, phone: 80, cell: ({ name }) => name },
          {
            header: 'Chart',
            unlabelled: true,
            phone: 'auto',
            cell: ({ count }) => <Bar share={count / most} />,
          },
          {
            header: 'Messages',
            numeric: true,
            width: 100,
            phone: 88,
            cell: ({ count }) => formatExact(count),
          },
          { header: 'Share', numeric: true, width: 72, cell: ({ count }) => formatShare(count / total) },
        ]}
      />
    </Panel>
  );
}
