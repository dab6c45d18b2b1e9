'use client';

import { Layers } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useSelection } from '@/components/bulk/use-selection';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { useFetched } from '@/components/live/use-api';
import { Select } from '@/components/ui/field';
import { Count, Size } from '@/components/ui/figures';
import { NameLink } from '@/components/ui/name';
import { Page } from '@/components/ui/page';
import { Empty, Notice } from '@/components/ui/states';
import { Table } from '@/components/ui/table/table';
import { counted } from '@/lib/support/words';
import { topicBulkActions } from './bulk-actions';

const SPANS = [
  ['1', 'Not written for an hour'],
  ['24', 'Not written for a day'],
  ['168', 'Not written for a week'],
  ['720', 'Not written for 30 days'],
] as const;

export function UnusedTopicsPage(): ReactNode {
  const cluster = useCluster();
  const [hours, setHours] = useState<(typeof SPANS)[number][0]>('168');
  const answer = useFetched('topic.unused', { cluster: cluster.id, query: { hours: Number(hours) } });
  const { selectable, bar } = useSelection({
    noun: 'topic',
    rows: answer.data?.topics,
    nameOf: ({ name }) => name,
    actions: topicBulkActions(cluster),
    onDone: answer.retry,
  });
  const unchecked = answer.data?.unchecked ?? 0;
  return (
    <Page
      title="Unused topics"
      description="No consumer is connected to these, and nothing was written. A client that reads without a group is not seen."
      actions={<Select aria-label="Span" value={hours} options={SPANS} onChange={setHours} />}
    >
      {unchecked > 0 && (
        <Notice tone="unknown">The last write to {counted(unchecked, 'other topic')} is unknown.</Notice>
      )}
      <div className="card overflow-clip">
        <Loaded answer={answer} height="h-64">
          {({ topics }) => (
            <Table
              label="Unused topics"
              rows={topics}
              idOf={({ name }) => name}
              empty={<Empty icon={Layers} title="No topic is known to be unused" />}
              columns={selectable([
                {
                  header: 'Topic',
                  phone: 'auto',
                  cell: ({ name }) => <NameLink href={links.topic(cluster.id, name)}>{name}</NameLink>,
                },
                {
                  header: 'Idle consumers',
                  width: 140,
                  numeric: true,
                  cell: (row) => <Count value={row.idleConsumers} />,
                },
                {
                  header: 'Messages',
                  width: 112,
                  numeric: true,
                  cell: (row) => <Count value={row.messages} />,
                },
                {
                  header: 'Size',
                  phone: 96,
                  width: 104,
                  numeric: true,
                  cell: (row) => <Size value={row.sizeBytes} />,
                },
              ])}
            />
          )}
        </Loaded>
      </div>
      {bar}
    </Page>
  );
}
