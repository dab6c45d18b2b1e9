'use client';

import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { listParams, listQuery } from '@/components/live/list-params';
import { NoMatch, Pager } from '@/components/live/pager';
import { FilterInput, Select } from '@/components/ui/field';
import { capitalise } from '@/components/ui/format';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Segments } from '@/components/ui/tabs';
import type { NodeRow } from '@/lib/model/api/nodes';
import { nodeName } from './node-status';
import { PartitionGrid, TopicGrid, type GridProps } from './placement-grids';
import { ReplicaLegend } from './replica-mark';

/** A small cluster's partitions fit on a screen, so they are not folded. */
const UNFOLDED_UP_TO = 40;

const params = {
  ...listParams,
  map: parseAsStringLiteral(['problems', 'topics', 'partitions']),
  node: parseAsString.withDefault(''),
};

/** The ISR map, or where nodes hold separate queues, which node has which topic. */
export function Placement({ nodes }: { nodes: NodeRow[] }): ReactNode {
  const { can, totals, traits } = useCluster();
  const [state, setState] = useQueryStates(params);
  const narrow = (changes: Partial<typeof state>) => void setState({ page: 1, ...changes });
  const replicated = traits.has.replicas === true;
  // Both put problems first.
  const map = can('queues')
    ? (state.map ?? 'partitions')
    : replicated
      ? (state.map ?? ((totals?.partitions ?? 0) <= UNFOLDED_UP_TO ? 'partitions' : 'topics'))
      : 'topics';

  const grid: GridProps = {
    nodes,
    query: { ...listQuery(state), node: state.node || undefined, problems: map === 'problems' },
    empty:
      state.search || state.page > 1 ? (
        <NoMatch
          what={`${traits.nouns.topic}s`}
          search={state.search}
          onClear={() => narrow({ search: '' })}
        />
      ) : (
        <Empty title={map === 'problems' ? 'Every replica is in sync' : `No ${traits.nouns.topic}s yet`} />
      ),
    footer: (noun, total) => (
      <>
        <Pager
          noun={noun === 'partition' ? traits.nouns.partition : noun}
          total={total}
          page={state.page}
          onChange={(page) => narrow({ page })}
        />
        {replicated && <ReplicaLegend />}
      </>
    ),
  };
  const filters = (
    <>
      <FilterInput
        label={`Filter ${traits.nouns.topic}s`}
        className="w-44"
        value={state.search}
        onChange={(search) => narrow({ search })}
      />
      <Select
        aria-label="Node"
        value={state.node}
        options={[['', 'On any node'], ...nodes.map(({ id }) => [`${id}`, nodeName(id)] as const)]}
        onChange={(node) => narrow({ node })}
      />
      {replicated && (
        <Segments
          label="Rows"
          value={map}
          options={[
            ['partitions', `${capitalise(traits.nouns.partition)}s`],
            ...(can('queues') ? [] : [['topics', 'Topics'] as const]),
            ['problems', 'Problems'],
          ]}
          onChange={(chosen) => narrow({ map: chosen })}
        />
      )}
    </>
  );
  return (
    <Panel
      title={replicated ? 'ISR map' : 'Topics by node'}
      note={replicated ? 'Problems first' : 'Messages waiting on each node'}
      actions={filters}
    >
      {map === 'topics' ? (
        <TopicGrid
          {...grid}
          onUnfold={replicated ? (search) => narrow({ map: 'partitions', search }) : undefined}
        />
      ) : (
        <PartitionGrid {...grid} />
      )}
    </Panel>
  );
}
