'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { Loaded } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Status, type Tone } from '@/components/ui/status';
import { LiveTable } from '@/components/ui/table/live-table';
import { Time, useZoneName } from '@/components/ui/time';
import type { TimelineEvent } from '@/lib/model/api/monitoring';
import { counted } from '@/lib/support/words';

const KINDS: Record<TimelineEvent['kind'], [Tone, string]> = {
  election: ['info', 'Election'],
  offline: ['critical', 'Offline'],
  isrShrink: ['warning', 'Left the ISR'],
  isrExpand: ['ok', 'Joined the ISR'],
  nodeDown: ['warning', 'Node down'],
  nodeUp: ['ok', 'Node up'],
  damage: ['critical', 'Damage'],
  repair: ['ok', 'Repair'],
};

export function Timeline({ node }: { node?: string }): ReactNode {
  const answer = useLive('event.list', { cluster: useCluster().id, query: { node } });
  const zone = useZoneName();
  return (
    <Panel title="Timeline" note="Elections and changes to the in-sync replicas (ISR)">
      <Loaded answer={answer}>
        {({ events }) => (
          <LiveTable
            label="Timeline"
            height="max-h-72"
            rows={events}
            idOf={(event) => `${event.at}/${event.sequence}`}
            empty={<Empty title="Nothing has changed since Sluice started" />}
            footer={`The latest ${counted(events.length, 'event')}`}
            columns={[
              {
                header: `Time (${zone})`,
                width: 208,
                phone: 104,
                cell: (event) => <Time hideZone terse precision="millisecond" at={event.at} />,
              },
              {
                header: 'Event',
                width: 144,
                cell: ({ kind }) => <Status tone={KINDS[kind][0]}>{KINDS[kind][1]}</Status>,
              },
              {
                header: 'Partition',
                width: 200,
                cell: ({ topic, partition }) => topic && `${topic}/${partition}`,
              },
              {
                header: 'What happened',
                phone: 'auto',
                wraps: true,
                cell: ({ topic, partition, message }) => (
                  <>
                    {topic && <p className="font-medium sm:hidden">{`${topic}/${partition}`}</p>}
                    {message}
                  </>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
