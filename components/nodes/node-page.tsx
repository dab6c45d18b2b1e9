'use client';

import type { ReactNode } from 'react';
import { DrainButton } from '@/components/moves/move-dialog';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { LoadedPage } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { HealthStatus } from '@/components/health/health';
import { CHARTS, HistoryCharts } from '@/components/charts/history-charts';
import { SubjectFindings } from '@/components/health/subject-findings';
import { Exact, Rate, Size } from '@/components/ui/figures';
import { formatBytes, formatExact } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { Fact, Facts, Page, Panel } from '@/components/ui/page';
import { Empty, Notice } from '@/components/ui/states';
import { Tag } from '@/components/ui/status';
import { LiveTable } from '@/components/ui/table/live-table';
import type { NodeDetail } from '@/lib/model/api/nodes';
import { counted } from '@/lib/support/words';
import { NodeSwitch, RetireButton, SlowDownButton, StopCost } from './node-actions';
import { LogDirectories, NodeSettings } from './node-settings';
import { downTone, nodeName, NodeStatus } from './node-status';
import { Timeline } from './timeline';

export function NodePage({ id }: { id: string }): ReactNode {
  const { id: cluster, can, traits } = useCluster();
  const replicated = traits.has.replicas === true;
  return (
    <LoadedPage
      title={`Node ${id}`}
      parent={{ href: links.section(cluster, 'nodes'), label: 'nodes' }}
      answer={useLive('node.get', { cluster, node: id })}
    >
      {(node) => (
        <Page
          title={nodeName(node.id)}
          badges={
            <>
              <NodeStatus node={node} />
              {node.controller && <Tag>{node.controller} controller</Tag>}
              {node.rack && <Tag>rack {node.rack}</Tag>}
            </>
          }
          description={
            <span className="mono">
              {[node.address, node.version, node.directory].filter(Boolean).join(' · ')}
            </span>
          }
          actions={
            <>
              {can('reassignments') && <DrainButton node={Number(node.id)} />}
              {can('nodeControl') && <SlowDownButton node={node} />}
              {can('nodeControl') && <NodeSwitch node={node} />}
              {can('roster') && !node.up && <RetireButton node={node} />}
            </>
          }
        >
          <SubjectFindings
            subject={{ kind: 'node', name: id }}
            health={node.health}
            otherwise={!node.up && node.problem && <Notice tone={downTone(node)}>{node.problem}</Notice>}
          />
          <NodeFacts node={node} replicated={replicated} />
          {replicated && node.up && (
            <Panel title="If this node stopped">
              <div className="flex flex-col gap-3 p-3">
                <StopCost cost={node.ifStopped} node={node} />
              </div>
            </Panel>
          )}
          <HistoryCharts
            subject={{ kind: 'node', name: id }}
            charts={[
              { ...CHARTS.throughput, series: { in: 'In' } },
              replicated && {
                title: 'Partitions',
                unit: 'count',
                series: { leaders: 'Leader of', outOfSync: 'Out of sync' },
              },
              replicated && CHARTS.size,
            ]}
          />
          {replicated ? <Timeline node={id} /> : <Queues node={node} />}
          {can('nodeTuning') && node.up && <LogDirectories node={id} />}
          {can('nodeConfig') && node.up && <NodeSettings node={id} />}
        </Page>
      )}
    </LoadedPage>
  );
}

function NodeFacts({ node, replicated }: { node: NodeDetail; replicated: boolean }): ReactNode {
  return (
    <Facts>
      <Fact label="In" note={(node.up || replicated) && `on ${counted(node.topicCount, 'topic')}`}>
        <Rate value={node.inRate} />
      </Fact>
      {replicated && (
        <>
          <Fact label="Leads" note={`${formatExact(node.preferred)} prefer it`}>
            <Exact value={node.leaders} />
          </Fact>
          <Fact
            label="Out of sync"
            tone={node.outOfSync > 0 && 'warning'}
            note={`of ${counted(node.replicas, 'replica')}`}
          >
            <Exact value={node.outOfSync} />
          </Fact>
          <Fact label="Stored">
            <Size value={node.storedBytes} />
          </Fact>
          <Fact label="Disk free" note={node.disk && `of ${formatBytes(node.disk.totalBytes)}`}>
            <Size value={node.disk?.freeBytes} />
          </Fact>
        </>
      )}
    </Facts>
  );
}

function Queues({ node }: { node: NodeDetail }): ReactNode {
  const cluster = useCluster().id;
  return (
    <Panel title="Topics on this node">
      <LiveTable
        label="Topics on this node"
        rows={node.queues}
        idOf={(queue) => queue.topic}
        empty={
          <Empty title={node.up ? 'This node has no topics' : 'Its topics are unknown while it is down'} />
        }
        footer={`${counted(node.queues.length, 'topic')}, deepest first`}
        columns={[
          {
            header: 'Topic',
            phone: 'auto',
            cell: ({ topic }) => <NameLink href={links.topic(cluster, topic)}>{topic}</NameLink>,
          },
          {
            header: 'Status',
            phone: 100,
            width: 120,
            cell: (queue) => (
              <HealthStatus health={queue.depth === null ? 'unknown' : 'ok'} paused={queue.paused} />
            ),
          },
          {
            header: 'Depth',
            phone: 88,
            width: 140,
            numeric: true,
            cell: (queue) => <Exact value={queue.depth} />,
          },
          {
            header: 'Published',
            width: 140,
            numeric: true,
            cell: (queue) => <Exact value={queue.published} />,
          },
        ]}
      />
    </Panel>
  );
}
