'use client';

import {
  ClipboardCopy,
  Crown,
  MousePointerClick,
  Server,
  Settings2,
  Users,
  Workflow,
  type LucideIcon,
} from 'lucide-react';
import Link from 'next/link';
import { parseAsIsoDateTime, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { CHARTS, HistoryCharts } from '@/components/charts/history-charts';
import type { ChartSpec } from '@/components/charts/plots';
import { FindingActions } from '@/components/health/finding-actions';
import { FindingOwners } from '@/components/health/owner-note';
import { useCluster, useSeesAll } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { LoadedPage } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { Button, buttonClass } from '@/components/ui/button';
import { copy } from '@/components/ui/copy';
import { Page, Panel } from '@/components/ui/page';
import { useZone } from '@/components/ui/preferences';
import { StatusIcon } from '@/components/ui/status';
import { Time, useZoneName } from '@/components/ui/time';
import type { Incident, PastFinding } from '@/lib/model/api/incidents';
import type { Subject } from '@/lib/model/api/monitoring';
import { IncidentState } from './incident-state';
import { asMarkdown, summaryOf, timelineOf, titleOf, type Moment } from './words';

const BEFORE_MS = 10 * 60_000;
const AFTER_MS = 5 * 60_000;

const ofConsumer = [CHARTS.backlog, CHARTS.throughput, CHARTS.age];
const ofCluster: ChartSpec[] = [
  CHARTS.demand,
  CHARTS.backlog,
  {
    title: 'Availability',
    unit: 'count',
    series: { nodesUp: 'Nodes up', underReplicated: 'Under-replicated', offline: 'Offline' },
  },
];
const CHARTS_OF: Record<Subject['kind'], ChartSpec[]> = {
  cluster: ofCluster,
  node: ofCluster,
  topic: [CHARTS.backlog, CHARTS.demand],
  channel: [...ofConsumer, CHARTS.retries],
  queue: ofConsumer,
  group: ofConsumer,
  connector: [CHARTS.backlog],
};
const ICONS: Partial<Record<Moment['kind'], LucideIcon>> = {
  setting: Settings2,
  action: MousePointerClick,
  election: Crown,
  node: Server,
  members: Users,
};

export function IncidentPage({ finding }: { finding: string }): ReactNode {
  const cluster = useCluster();
  const zone = useZone();
  const [at] = useQueryState('at', parseAsIsoDateTime);
  const answer = useLive('incident.get', { cluster: cluster.id, finding, query: { at: at?.toISOString() } });
  return (
    <LoadedPage title="Incident" parent={{ href: links.incidents, label: 'incidents' }} answer={answer}>
      {(incident) => {
        const { target, subject } = incident.finding;
        const markdown = () => asMarkdown(incident, { cluster: cluster.name, url: location.href, zone });
        const actions = (
          <>
            {target.kind !== 'cluster' && target.kind !== 'node' && (
              <Link
                href={links.section(cluster.id, 'flow', { focus: subject, selected: subject })}
                prefetch={false}
                className={buttonClass()}
              >
                <Workflow /> Show on the map
              </Link>
            )}
            <Button icon={ClipboardCopy} onClick={() => void copy(markdown(), 'the incident as Markdown')}>
              Copy as Markdown
            </Button>
          </>
        );
        return (
          <Page
            title={titleOf(incident.finding)}
            badges={<IncidentState incident={incident} />}
            description={
              <>
                Began <Time at={incident.since} />
              </>
            }
            actions={actions}
          >
            <section aria-label="Findings" className="card overflow-clip">
              <h2 className="px-4 py-3 text-heading font-semibold">{summaryOf(incident, zone)}</h2>
              <Findings findings={incident.findings} />
            </section>
            <Charts incident={incident} />
            <Timeline incident={incident} />
          </Page>
        );
      }}
    </LoadedPage>
  );
}

function Findings({ findings }: { findings: PastFinding[] }): ReactNode {
  const cluster = useCluster().id;
  // A repair is offered only for what shows at this moment.
  const showing = useLive('finding.list', { cluster }).data?.findings;
  return (
    <ul>
      {findings.map((finding) => {
        const { id, since, until, severity, target, message, advice, topics, recovery } = finding;
        const current = until === null ? showing?.find((each) => each.id === id) : undefined;
        return (
          <li
            key={`${id} ${since}`}
            className="flex flex-wrap items-center gap-x-4 gap-y-1 border-t px-4 py-2"
          >
            <div className="flex min-w-0 grow basis-80 gap-2.5">
              <StatusIcon tone={until === null ? severity : 'ok'} />
              <p className="min-w-0 wrap-anywhere">
                <Link href={links.subject(cluster, target)} prefetch={false} className="link font-medium">
                  {titleOf(finding)}
                </Link>
                <br />
                {message}{' '}
                <span className="text-muted">
                  {recovery === null
                    ? current || !showing
                      ? advice
                      : 'It no longer shows, but nothing proves yet that it is over.'
                    : `Since then: ${recovery}`}
                </span>
                <FindingOwners topics={topics} />
              </p>
            </div>
            {current && <FindingActions finding={current} />}
          </li>
        );
      })}
    </ul>
  );
}

function Charts({ incident: { finding, since, until } }: { incident: Incident }): ReactNode {
  const { target } = finding;
  const isWide = target.kind === 'cluster' || target.kind === 'node';
  const seesAll = useSeesAll();
  if (isWide && !seesAll) return null;
  const period = { fromMs: Date.parse(since), toMs: until === null ? null : Date.parse(until) };
  return (
    <HistoryCharts
      subject={isWide ? undefined : target}
      charts={CHARTS_OF[target.kind]}
      incident={{ period, fromMs: period.fromMs - BEFORE_MS, toMs: period.toMs && period.toMs + AFTER_MS }}
    />
  );
}

function Timeline({ incident }: { incident: Incident }): ReactNode {
  return (
    <Panel title="What changed" note={`From a quarter of an hour before, in ${useZoneName()}`}>
      <ol className="py-1.5">
        {timelineOf(incident).map(({ at, kind, message }, index) => {
          const Icon = ICONS[kind];
          return (
            <li key={index} className={`flex gap-3 px-4 py-1 ${Icon ? '' : 'font-medium'}`}>
              <span className="font-normal text-muted">
                <Time hideZone terse at={at} />
              </span>
              {Icon ? (
                <Icon className="mt-0.75 text-muted" />
              ) : (
                <StatusIcon tone={kind === 'warning' || kind === 'critical' ? kind : 'ok'} />
              )}
              <span className="min-w-0 wrap-anywhere">{message}</span>
            </li>
          );
        })}
      </ol>
    </Panel>
  );
}
