'use client';

import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { LoadedPage } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { mixedPause } from '@/components/health/health';
import type { ChartSpec } from '@/components/charts/plots';
import { CHARTS, HistoryCharts } from '@/components/charts/history-charts';
import { backlogQualifier, LagFacts, VerdictNotice } from '@/components/consumers/lag';
import { LatencyFacts } from './latency-facts';
import { SubjectFindings } from '@/components/health/subject-findings';
import { CopyButton } from '@/components/ui/copy';
import { Exact, Rate } from '@/components/ui/figures';
import { formatDuration, formatExact } from '@/components/ui/format';
import { Fact, Facts, Page } from '@/components/ui/page';
import { Notice } from '@/components/ui/states';
import { Tag } from '@/components/ui/status';
import { Tabs, type Tab } from '@/components/ui/tabs';
import type { ChannelDetail } from '@/lib/model/api/channels';
import { heldStates } from '@/lib/model/channel';
import { counted } from '@/lib/support/words';
import { ChannelActions } from './channel-actions';
import { ChannelNodes } from './channel-nodes';
import { Clients } from './clients';
import { HELD_WORDS, HeldMessages } from './held-messages';

export function ChannelPage({ topic, name }: { topic: string; name: string }): ReactNode {
  const { id, can } = useCluster();
  const [tab, setTab] = useQueryState('tab', { history: 'push' });
  const target = { cluster: id, topic, channel: name };

  const heldTabs = (channel: ChannelDetail): Tab[] =>
    heldStates
      .filter((which) => can('heldMessages') && (which !== 'blocked' || channel.settings?.order !== 'none'))
      .map((which) => ({
        id: which,
        label: HELD_WORDS[which].tab,
        count: channel[which],
        content: <HeldMessages target={target} which={which} />,
      }));

  return (
    <LoadedPage
      title={name}
      parent={{ href: links.topic(id, topic), label: topic }}
      answer={useLive('channel.get', target)}
    >
      {(channel) => (
        <Page
          title={name}
          badges={<Badges channel={channel} />}
          actions={<ChannelActions target={target} channel={channel} />}
        >
          <VerdictNotice consumer={channel} />
          <SubjectFindings subject={{ kind: 'channel', name, topic }} health={channel.health} />
          {channel.topicPaused && channel.paused && (
            <Notice tone="paused">The topic {topic} is paused, so nothing new reaches this channel.</Notice>
          )}
          {channel.limitReached && <Notice tone="warning">{channel.limitReached}</Notice>}
          <ChannelFacts channel={channel} />
          <Tabs
            label="About this channel"
            value={tab}
            onChange={(chosen) => void setTab(chosen)}
            tabs={[
              { id: 'summary', label: 'Summary', content: <Summary topic={topic} channel={channel} /> },
              ...heldTabs(channel),
              channel.byNode !== null && {
                id: 'nodes',
                label: 'Nodes',
                count: channel.byNode.length + channel.silentNodes.length,
                content: <ChannelNodes channel={channel} />,
              },
            ]}
          />
        </Page>
      )}
    </LoadedPage>
  );
}

function Badges({ channel: { name, settings, byNode, paused } }: { channel: ChannelDetail }): ReactNode {
  const mixed = mixedPause(byNode);
  return (
    <>
      <CopyButton text={name} what="the name" />
      <Tag>channel</Tag>
      {mixed ? <Tag tone="warning">{mixed}</Tag> : paused && <Tag>paused</Tag>}
      {settings && settings.order !== 'none' && <Tag>ordered by {settings.order}</Tag>}
      {settings?.route && <Tag>route {settings.route}</Tag>}
      {settings?.maxAttempts != null && <Tag>at most {counted(settings.maxAttempts, 'attempt')}</Tag>}
      {settings?.backoffMs != null && <Tag>backoff {formatDuration(settings.backoffMs)}</Tag>}
    </>
  );
}

function ChannelFacts({ channel }: { channel: ChannelDetail }): ReactNode {
  return (
    <Facts>
      <LagFacts consumer={channel} label="Backlog" />
      {channel.finished !== null && (
        <Fact
          label="Finished"
          note={channel.skipped ? `${formatExact(channel.skipped)} skipped` : 'since the broker started'}
        >
          <Exact value={channel.finished} />
        </Fact>
      )}
      <LatencyFacts latency={channel.latency} />
    </Facts>
  );
}

function DeliveryFacts({ channel }: { channel: ChannelDetail }): ReactNode {
  return (
    <Facts>
      <Fact label="Depth" note="waiting for delivery">
        <Exact value={channel.depth} qualifier={backlogQualifier(channel)} />
      </Fact>
      <Fact
        label="In flight"
        note={channel.clientCount !== null && `with ${counted(channel.clientCount, 'client')}`}
      >
        <Exact value={channel.inFlight} />
      </Fact>
      <Fact label="Deferred" note="waiting out a delay">
        <Exact value={channel.deferred} />
      </Fact>
      <Fact label="Requeued" note={<Rate value={channel.requeueRate} />}>
        <Exact value={channel.requeued} />
      </Fact>
      <Fact label="Timed out" note={<Rate value={channel.timeoutRate} />}>
        <Exact value={channel.timedOut} />
      </Fact>
    </Facts>
  );
}

function Summary({ topic, channel }: { topic: string; channel: ChannelDetail }): ReactNode {
  const held: ChartSpec = {
    title: 'Held',
    unit: 'count',
    series: { inFlight: 'In flight', deferred: 'Deferred', ...(channel.dead !== null && { dead: 'Dead' }) },
  };
  return (
    <>
      <DeliveryFacts channel={channel} />
      <Clients channel={channel} />
      <HistoryCharts
        subject={{ kind: 'channel', name: channel.name, topic }}
        charts={[CHARTS.throughput, CHARTS.backlog, CHARTS.retries, held, CHARTS.age]}
      />
    </>
  );
}
