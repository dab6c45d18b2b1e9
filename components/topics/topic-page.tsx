'use client';

import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { WITHOUT_PARTITIONS } from '@/components/live/list-params';
import { LoadedPage } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { HealthStatus, mixedPause } from '@/components/health/health';
import { CHARTS, HistoryCharts } from '@/components/charts/history-charts';
import { LatencyFacts } from '@/components/channels/latency-facts';
import { SubjectFindings } from '@/components/health/subject-findings';
import { Neighbourhood } from '@/components/flow/neighbourhood';
import { TopicAccess } from '@/components/acls/topic-access';
import { TopicSchemas } from '@/components/schemas/topic-schemas';
import { ProducersTab } from '@/components/transactions/producers-tab';
import { CopyButton } from '@/components/ui/copy';
import { Exact, Rate } from '@/components/ui/figures';
import { capitalise, formatDuration, formatExact, formatRate } from '@/components/ui/format';
import { Fact, Facts, Page } from '@/components/ui/page';
import { Notice } from '@/components/ui/states';
import { Tag } from '@/components/ui/status';
import { Tabs } from '@/components/ui/tabs';
import type { TopicDetail } from '@/lib/model/api/topics';
import { counted, few } from '@/lib/support/words';
import { ConfigTab } from './config-tab';
import { NodesTab } from './nodes-tab';
import { PartitionsTab } from './partitions-tab';
import { PausedNotice, TopicActions } from './topic-actions';
import { TopicConsumers } from './topic-consumers';
import { TopicOwner } from './topic-owner';
import { TopicSize } from './topic-size';

interface TopicPageProps {
  name: string;
  /** The parts that deal in messages, which are a feature of their own. */
  publish: ReactNode;
  browse: ReactNode;
  tail: ReactNode;
}

export function TopicPage({ name, publish, browse, tail }: TopicPageProps): ReactNode {
  const { id, can, traits } = useCluster();
  const refusalOf = useRefusals();
  const [tab, setTab] = useQueryState('tab', { history: 'push' });
  const answer = useLive('topic.get', { cluster: id, topic: name, query: WITHOUT_PARTITIONS });
  return (
    <LoadedPage title={name} parent={{ href: links.section(id, 'topics'), label: 'topics' }} answer={answer}>
      {(topic) => (
        <Page
          title={name}
          description={<TopicOwner topic={name} />}
          badges={<Badges topic={topic} />}
          actions={<TopicActions topic={topic} publish={publish} />}
        >
          {topic.paused && <PausedNotice topic={topic} />}
          <SubjectFindings
            subject={{ kind: 'topic', name }}
            groups={topic.groups.filter((group) => group.health !== 'ok').map((group) => group.id)}
            health={topic.health}
          />
          {topic.silentNodes.length > 0 && (
            <Notice tone="unknown">
              Node {few(topic.silentNodes)} holds a share of this topic and does not answer. The figures leave
              that share out.
            </Notice>
          )}
          <TopicFacts topic={topic} />
          <Tabs
            label="About this topic"
            value={tab}
            onChange={(chosen) => void setTab(chosen)}
            tabs={[
              { id: 'summary', label: 'Summary', content: <Summary topic={topic} /> },
              can('log') && { id: 'messages', label: 'Messages', content: browse },
              (can('log') || can('stream')) && { id: 'tail', label: 'Live tail', content: tail },
              !topic.internal && {
                id: 'flow',
                label: 'Flow',
                content: <Neighbourhood id={`topic ${name}`} />,
              },
              traits.has.partitions === true && {
                id: 'partitions',
                label: `${capitalise(traits.nouns.partition)}s`,
                count: topic.partitionCount,
                content: <PartitionsTab topic={topic} />,
              },
              topic.byNode !== null && {
                id: 'nodes',
                label: 'Nodes',
                count: topic.byNode.length + topic.silentNodes.length,
                content: <NodesTab topic={topic} />,
              },
              can('transactions') && {
                id: 'producers',
                label: 'Producers',
                content: <ProducersTab topic={name} />,
              },
              can('schemas') &&
                can('log') && { id: 'schemas', label: 'Schemas', content: <TopicSchemas topic={name} /> },
              can('acls') &&
                !refusalOf('acl.access') && {
                  id: 'access',
                  label: 'Access',
                  content: <TopicAccess topic={name} />,
                },
              can('topicConfig') && {
                id: 'settings',
                label: 'Settings',
                content: <ConfigTab topic={topic} />,
              },
            ]}
          />
        </Page>
      )}
    </LoadedPage>
  );
}

function Badges({ topic }: { topic: TopicDetail }): ReactNode {
  const mixed = mixedPause(topic.byNode);
  const inMemory = topic.config.some(({ name, value }) => name === 'durability' && value === 'memory');
  return (
    <>
      <CopyButton text={topic.name} what="the name" />
      <HealthStatus health={topic.health} paused={topic.paused} />
      {mixed && <Tag tone="warning">{mixed}</Tag>}
      {topic.byNode?.length === 0 && topic.silentNodes.length === 0 && (
        <Tag title="Registered, but on no node">inactive</Tag>
      )}
      {topic.internal && <Tag>internal</Tag>}
      {topic.compacted && <Tag>compacted</Tag>}
      {topic.tiered && <Tag>tiered</Tag>}
      {inMemory && <Tag>in memory</Tag>}
    </>
  );
}

function TopicFacts({ topic }: { topic: TopicDetail }): ReactNode {
  const { can, traits } = useCluster();
  const { offline, underReplicated, replicas } = topic;
  // What waits for a first channel is no backlog while groups read the topic.
  const holding = topic.paused || topic.consumerCount === 0 ? topic.held : null;
  const trouble =
    offline > 0 ? `${offline} offline` : underReplicated > 0 && `${underReplicated} under-replicated`;
  return (
    <Facts>
      <Fact label="In" note="published">
        <Rate value={topic.inRate} />
      </Fact>
      <Fact
        label="Out"
        note={`${topic.consumerCount > 1 && topic.dueRate !== null ? `of ${formatRate(topic.dueRate)} due ` : ''}to ${counted(topic.consumerCount, 'consumer')}`}
      >
        <Rate value={topic.outRate} />
      </Fact>
      <Fact
        label="Backlog"
        note={holding ? `${formatExact(holding)} held by the topic` : 'of the slowest consumer'}
      >
        <Exact
          value={topic.backlog}
          qualifier={topic.backlogIsPartial && 'atLeast'}
          why="No consumer has a known backlog"
        />
      </Fact>
      {can('log') && (
        <>
          <Fact
            label="Messages"
            note={topic.retentionMs !== null && `kept for ${formatDuration(topic.retentionMs)}`}
          >
            <Exact value={topic.messages} qualifier={topic.compacted && 'atMost'} />
          </Fact>
          <Fact label="Size" note={topic.tiered ? 'without remote storage' : 'of one copy'}>
            <TopicSize topic={topic} />
          </Fact>
        </>
      )}
      {traits.has.partitions && (
        <Fact
          label={`${capitalise(traits.nouns.partition)}s`}
          tone={offline > 0 ? 'critical' : underReplicated > 0 && 'warning'}
          note={trouble || (replicas !== null && `${counted(replicas, 'replica')} each`)}
        >
          <Exact value={topic.partitionCount} />
        </Fact>
      )}
      <LatencyFacts latency={topic.latency} />
      {Boolean(topic.dropped) && (
        <Fact label="Dropped" tone="warning" note="unread, when memory ran out">
          <Exact value={topic.dropped} />
        </Fact>
      )}
    </Facts>
  );
}

function Summary({ topic }: { topic: TopicDetail }): ReactNode {
  const { totals } = useCluster();
  return (
    <>
      <TopicConsumers topic={topic} />
      <HistoryCharts
        subject={{ kind: 'topic', name: topic.name }}
        charts={[
          topic.consumerCount > 1 ? CHARTS.demand : CHARTS.throughput,
          CHARTS.backlog,
          topic.consumerCount > 1 && CHARTS.published,
          totals?.inBytesRate != null && CHARTS.bytes,
          topic.sizeBytes !== null && CHARTS.size,
        ]}
      />
    </>
  );
}
