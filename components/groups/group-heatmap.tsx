'use client';

import { useState, type ReactNode } from 'react';
import { Heatmap } from '@/components/charts/heatmap';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { capitalise, formatExact } from '@/components/ui/format';
import { Panel } from '@/components/ui/page';
import { Segments } from '@/components/ui/tabs';
import type { GroupDetail } from '@/lib/model/api/groups';

/** The partitions that the table lists, side by side. */
export function GroupHeatmap({ group: { partitions, partitionCount } }: { group: GroupDetail }): ReactNode {
  const { id: cluster, traits } = useCluster();
  const [figure, setFigure] = useState<'lag' | 'inRate'>('lag');
  if (partitions.length < 2) return null;
  return (
    <Panel
      title={`By ${traits.nouns.partition}`}
      note={
        partitions.length < partitionCount &&
        `The ${formatExact(partitions.length)} of ${formatExact(partitionCount)} that are listed below`
      }
      actions={
        <Segments
          small
          label="Figure"
          value={figure}
          options={[
            ['lag', 'Lag'],
            ['inRate', 'Rate in'],
          ]}
          onChange={setFigure}
        />
      }
    >
      <Heatmap
        unit={figure === 'lag' ? 'count' : 'rate'}
        noun={capitalise(traits.nouns.partition)}
        cells={partitions.map(({ topic, partition, next, stuck, blocked, ...figures }) => ({
          row: topic,
          column: partition,
          value: figures[figure],
          trouble: (stuck && 'stuck') || (blocked && 'blocked'),
          href:
            next === null
              ? links.topic(cluster, topic, { tab: 'messages', partition: `${partition}` })
              : links.message(cluster, { topic, partition, offset: next }),
        }))}
      />
    </Panel>
  );
}
