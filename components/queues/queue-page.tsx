'use client';

import { Eraser, Trash2 } from 'lucide-react';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { LossDialog } from '@/components/actions/confirmation';
import { CHARTS, HistoryCharts } from '@/components/charts/history-charts';
import { AgeFigure, outlook, VerdictNotice } from '@/components/consumers/lag';
import { Bindings } from '@/components/exchanges/bindings';
import { SubjectFindings } from '@/components/health/subject-findings';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded, LoadedPage } from '@/components/live/loaded';
import { useFetched, useLive } from '@/components/live/use-api';
import { useOnward } from '@/components/live/use-onward';
import { CopyButton } from '@/components/ui/copy';
import { useDialog } from '@/components/ui/dialog';
import { Exact, Rate, Size } from '@/components/ui/figures';
import { formatBytes } from '@/components/ui/format';
import { Menu } from '@/components/ui/menu';
import { Fact, Facts, Page, Properties } from '@/components/ui/page';
import { Notice } from '@/components/ui/states';
import { Status, Tag } from '@/components/ui/status';
import { Neighbourhood } from '@/components/flow/neighbourhood';
import { Tabs } from '@/components/ui/tabs';
import type { QueueDetail } from '@/lib/model/api/queues';
import { DEFAULT_EXCHANGE } from '@/lib/model/routing';
import { counted } from '@/lib/support/words';
import { ArgumentList } from './arguments';
import { queueTarget, type QueueTarget } from './params';
import { Peek } from './peek';
import { QueueConsumers } from './queue-consumers';
import { NOT_COUNTED } from './queues-page';

interface QueuePageProps {
  /** Qualified. */
  name: string;
  publish: ReactNode;
  browse: ReactNode;
  tail: ReactNode;
}

export function QueuePage({ name, publish, browse, tail }: QueuePageProps): ReactNode {
  const cluster = useCluster().id;
  const target = queueTarget(cluster, name);
  const [tab, setTab] = useQueryState('tab', { history: 'push' });
  const answer = useLive('queue.get', target);
  const subject = { kind: 'queue', name } as const;
  return (
    <LoadedPage
      title={target.queue}
      parent={{ href: links.section(cluster, 'topics'), label: 'queues' }}
      answer={answer}
    >
      {(queue) => {
        const isStream = queue.type === 'stream';
        const summary = (
          <>
            <QueueConsumers queue={queue} />
            <HistoryCharts
              subject={subject}
              charts={[
                CHARTS.throughput,
                queue.dead === null
                  ? !isStream && CHARTS.backlog
                  : { ...CHARTS.backlog, title: 'Dead letters', series: { dead: 'Messages' } },
                !isStream && CHARTS.age,
                !isStream && {
                  ...CHARTS.retries,
                  title: 'Redeliveries',
                  series: { requeues: 'Redelivered' },
                },
              ]}
            />
          </>
        );
        return (
          <Page
            title={queue.queue}
            badges={<Badges queue={queue} />}
            actions={<QueueActions target={target} isStream={isStream} publish={publish} />}
          >
            {queue.dead ? (
              <Notice>It keeps {counted(queue.dead, 'dead letter')}.</Notice>
            ) : (
              <VerdictNotice consumer={queue} />
            )}
            <SubjectFindings subject={subject} health={queue.health} />
            <QueueFacts queue={queue} />
            <Tabs
              label="About this queue"
              value={tab ?? (queue.dead ? 'messages' : null)}
              onChange={(chosen) => void setTab(chosen)}
              tabs={[
                { id: 'summary', label: 'Summary', content: summary },
                { id: 'flow', label: 'Flow', content: <Neighbourhood id={`queue ${name}`} /> },
                {
                  id: 'messages',
                  label: 'Messages',
                  content: isStream ? browse : <Peek target={target} queue={queue} />,
                },
                { id: 'tail', label: 'Live tail', content: tail },
                {
                  id: 'bindings',
                  label: 'Bindings',
                  content: <Bindings to={{ queue: queue.queue, vhost: queue.vhost }} />,
                },
                { id: 'settings', label: 'Settings', content: <Settings target={target} queue={queue} /> },
              ]}
            />
          </Page>
        );
      }}
    </LoadedPage>
  );
}

function Badges({ queue }: { queue: QueueDetail }): ReactNode {
  return (
    <>
      <CopyButton text={queue.queue} what="the name" />
      <Tag>{queue.type}</Tag>
      <Tag>vhost {queue.vhost}</Tag>
      {queue.exclusive && <Tag title="It ends with its connection">exclusive</Tag>}
      {!queue.durable && <Tag title="It does not survive a restart">transient</Tag>}
    </>
  );
}

function QueueActions({
  target,
  isStream,
  publish,
}: {
  target: QueueTarget;
  isStream: boolean;
  publish: ReactNode;
}): ReactNode {
  const goOn = useOnward();
  const refusalOf = useRefusals();
  const [dialog, open] = useDialog();
  const { cluster, queue } = target;
  const purge = () =>
    open((props) => (
      <LossDialog
        name="queue.purge"
        call={target}
        act="Purge queue"
        object={queue}
        done={`Purged ${queue}.`}
        {...props}
      />
    ));
  const remove = () =>
    open((props) => (
      <LossDialog
        name="queue.delete"
        call={target}
        act="Delete queue"
        object={queue}
        done={`Deleted ${queue}.`}
        onDone={() => goOn(links.section(cluster, 'topics'))}
        {...props}
      />
    ));
  return (
    <>
      {publish}
      <Menu
        items={[
          !isStream && {
            label: 'Purge queue',
            icon: Eraser,
            danger: true,
            refusal: refusalOf('queue.purge'),
            run: purge,
          },
          {
            label: 'Delete queue',
            icon: Trash2,
            danger: true,
            refusal: refusalOf('queue.delete'),
            run: remove,
          },
        ]}
      />
      {dialog}
    </>
  );
}

function QueueFacts({ queue }: { queue: QueueDetail }): ReactNode {
  const { members, type } = queue;
  const online = members.filter((member) => member.online).length;
  return (
    <Facts>
      <Fact label={type === 'stream' ? 'Messages' : 'Ready'} note={outlook(queue)}>
        <Exact value={queue.ready} why={NOT_COUNTED} />
      </Fact>
      {type !== 'stream' && (
        <>
          <Fact label="Unacknowledged" note={`by ${counted(queue.consumers.length, 'consumer')}`}>
            <Exact value={queue.unacknowledged} why={NOT_COUNTED} />
          </Fact>
          <Fact label="Oldest unread">
            <AgeFigure age={queue.age} />
          </Fact>
        </>
      )}
      <Fact label="In" note="published">
        <Rate value={queue.inRate} />
      </Fact>
      <Fact label="Out" note="acknowledged">
        <Rate value={queue.outRate} />
      </Fact>
      {members.length > 1 && (
        <Fact
          label="Members"
          tone={online < members.length && (2 * online > members.length ? 'warning' : 'critical')}
          note="online"
        >
          {online} of {members.length}
        </Fact>
      )}
    </Facts>
  );
}

function Settings({ target, queue }: { target: QueueTarget; queue: QueueDetail }): ReactNode {
  const { limit, deadLetterExchange, deliveryLimit, leader } = queue;
  const limits =
    limit &&
    [
      limit.messages !== null && counted(limit.messages, 'message'),
      limit.bytes !== null && formatBytes(limit.bytes),
    ].filter(Boolean);
  const members = queue.members.map(({ node, online }) => (
    <p key={node}>
      <Status
        tone={online ? 'ok' : 'critical'}
      >{`${node}${online ? (node === leader ? ', leader' : '') : ', down'}`}</Status>
    </p>
  ));
  return (
    <div className="card p-4">
      <Loaded answer={useFetched('queue.settings', target)}>
        {(settings) => (
          <Properties
            entries={[
              ['Nodes', members],
              ['Size', <Size key="size" value={queue.sizeBytes} />],
              ['Length limit', limits ? `${limits.join(' or ')}, then ${limit.overflow}` : 'None'],
              [
                'Dead letters',
                deadLetterExchange === null
                  ? 'Are dropped'
                  : `Go to the exchange ${deadLetterExchange || DEFAULT_EXCHANGE}`,
              ],
              deliveryLimit !== null && ['Delivery limit', deliveryLimit],
              ['Arguments', <ArgumentList key="arguments" of={settings.arguments} />],
              ['Policy', settings.policy ?? 'None'],
              Object.keys(settings.policySettings).length > 0 && [
                'From policies',
                <ArgumentList key="policy" of={settings.policySettings} />,
              ],
            ]}
          />
        )}
      </Loaded>
    </div>
  );
}
