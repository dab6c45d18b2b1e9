'use client';

import { ArrowRightLeft, Scale } from 'lucide-react';
import type { ReactNode } from 'react';
import { Trend } from '@/components/charts/sparkline';
import { ActionButton, DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster, useSeesAll, useStale, type OpenCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { MoveDialog } from '@/components/moves/move-dialog';
import { MoveJobs } from '@/components/moves/move-jobs';
import { Reassignments } from './reassignments';
import { Count, Literal, Rate, Size, Unknown } from '@/components/ui/figures';
import { capitalise } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { Page } from '@/components/ui/page';
import { Status } from '@/components/ui/status';
import type { Columns } from '@/components/ui/table/column';
import { Table } from '@/components/ui/table/table';
import { toast } from '@/components/ui/toast';
import type { NodeRow } from '@/lib/model/api/nodes';
import { counted } from '@/lib/support/words';
import { Controllers } from './controllers';
import { NodeSwitch, RetireButton } from './node-actions';
import { nodeName, NodeStatus } from './node-status';
import { Placement } from './placement';
import { Timeline } from './timeline';
import { NodeDifferences } from './node-settings';

export function NodesPage(): ReactNode {
  const cluster = useCluster();
  const seesAll = useSeesAll();
  const answer = useLive('node.list', { cluster: cluster.id });

  async function rebalance(): Promise<void> {
    const { moved, held } = await api.call('election.preferred', { cluster: cluster.id });
    const outcome = [
      moved > 0 && `Moved ${counted(moved, 'leader')}.`,
      held > 0 && `${counted(held, 'leader')} could not move: the preferred node is down or out of sync.`,
    ];
    toast(outcome.filter(Boolean).join(' ') || 'Every partition has its preferred leader already.');
  }
  const actions = (
    <>
      {cluster.can('reassignments') && (
        <DialogButton
          name="move.start"
          icon={ArrowRightLeft}
          dialog={(props) => <MoveDialog goal={{ goal: 'balance' }} {...props} />}
        >
          Balance
        </DialogButton>
      )}
      {cluster.can('elections') && (
        <ActionButton name="election.preferred" icon={Scale} task={rebalance}>
          Elect preferred leaders
        </ActionButton>
      )}
    </>
  );

  return (
    <Page title={`${capitalise(cluster.traits.nouns.node)}s`} actions={actions}>
      <div className="card overflow-clip">
        <Loaded answer={answer}>
          {({ nodes }) => (
            <Table
              label="Nodes"
              height="max-h-96"
              rows={nodes}
              idOf={(node) => String(node.id)}
              columns={columns(cluster, nodes)}
            />
          )}
        </Loaded>
      </div>
      {answer.data?.quorum && <Controllers quorum={answer.data.quorum} />}
      {cluster.can('reassignments') && seesAll && <MoveJobs />}
      {cluster.can('reassignments') && <Reassignments />}
      <Placement nodes={answer.data?.nodes ?? []} />
      {cluster.can('nodeTuning') && seesAll && <NodeDifferences />}
      {cluster.traits.has.replicas && <Timeline />}
    </Page>
  );
}

function columns({ id, can, traits }: OpenCluster, nodes: NodeRow[]): Columns<NodeRow> {
  const replicated = traits.has.replicas === true;
  return [
    {
      header: capitalise(traits.nouns.node),
      phone: can('nodeControl') ? 64 : 'auto',
      width: nodes.every((node) => typeof node.id === 'number') ? 96 : undefined,
      cell: (node) => <NameLink href={links.node(id, node.id)}>{nodeName(node.id)}</NameLink>,
    },
    {
      header: 'Status',
      phone: replicated ? 'auto' : 120,
      width: 136,
      cell: (node) => <NodeStatus node={node} />,
    },
    replicated && { header: 'Address', cell: (node) => <Literal value={node.address} /> },
    nodes.some(({ rack }) => rack) && {
      header: 'Rack',
      width: 100,
      cell: (node) => <Literal value={node.rack} />,
    },
    !replicated && { header: 'Version', width: 110, cell: (node) => <Literal value={node.version} /> },
    !replicated && {
      header: 'Topics',
      width: 90,
      numeric: true,
      cell: (node) => <Count value={node.up ? node.topicCount : null} why="It is down" />,
    },
    {
      header: 'In',
      width: 172,
      numeric: true,
      cell: (node) => (
        <Trend values={node.inSparkline}>
          <Rate value={node.inRate} />
        </Trend>
      ),
    },
    replicated && {
      header: 'Leaders',
      width: 80,
      numeric: true,
      cell: (node) => <Count value={node.leaders} />,
    },
    replicated && {
      header: 'Replicas',
      width: 80,
      numeric: true,
      cell: (node) => <Count value={node.replicas} />,
    },
    replicated && {
      header: 'Out of sync',
      width: 96,
      numeric: true,
      cell: (node) => <Count value={node.outOfSync} />,
    },
    replicated && {
      header: 'Stored',
      width: 96,
      numeric: true,
      cell: (node) => <Size value={node.storedBytes} />,
    },
    replicated && {
      header: 'Safe to stop',
      phone: 88,
      width: 104,
      cell: (node) => <SafeToStop node={node} />,
    },
    can('nodeControl') && {
      header: 'Start or stop',
      phone: 84,
      unlabelled: true,
      width: 92,
      cell: (node) => <NodeSwitch small node={node} />,
    },
    can('roster') && {
      header: 'Retire',
      phone: 88,
      unlabelled: true,
      width: 100,
      cell: (node) => !node.up && <RetireButton small node={node} />,
    },
  ];
}

function SafeToStop({ node }: { node: NodeRow }): ReactNode {
  if (useStale() || !node.up || node.safeToStop === null)
    return <Unknown why={node.up ? 'The node’s page says why this is unknown' : 'It is down'} />;
  return node.safeToStop ? (
    <Status tone="ok">Yes</Status>
  ) : (
    <Status tone="warning" title="The node’s page says what it would cost">
      No
    </Status>
  );
}
