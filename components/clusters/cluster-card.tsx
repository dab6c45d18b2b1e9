import clsx from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { WideSparkline } from '@/components/charts/sparkline';
import { consumerId } from '@/components/consumers/consumer-columns';
import { AgeFigure, backlogQualifier } from '@/components/consumers/lag';
import { EnvironmentTag } from '@/components/health/environment';
import { HealthStatus, VerdictStatus } from '@/components/health/health';
import { ClusterContext } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Count, Rate, Unknown } from '@/components/ui/figures';
import { capitalise } from '@/components/ui/format';
import { Tag } from '@/components/ui/status';
import { RelativeTime } from '@/components/ui/time';
import type { BoardEntry, ClusterSummary } from '@/lib/model/api/clusters';

interface CardProps {
  cluster: ClusterSummary;
  entry: BoardEntry | undefined;
  actions: ReactNode;
}

const STRIPES = {
  ok: 'border-t-ok',
  unknown: 'border-t-rim',
  warning: 'border-t-warning',
  critical: 'border-t-critical',
};

export function ClusterCard({ cluster, entry, actions }: CardProps): ReactNode {
  const { totals, health, stale, traits } = cluster;
  const trends = [
    ['Published', <Rate key="in" value={totals?.inRate} />, entry?.trend.in],
    ['Backlog', <Count key="backlog" value={totals?.backlog} />, entry?.trend.backlog],
  ] as const;
  const figures = {
    Consumed: <Rate value={totals?.outRate} />,
    [`${capitalise(traits.nouns.topic)}s`]: <Count value={totals?.topics} />,
    Consumers: <Count value={totals?.consumers} />,
    [`${capitalise(traits.nouns.node)}s up`]:
      totals && !stale ? `${totals.nodesUp} of ${totals.nodes}` : <Unknown />,
  };
  return (
    <li
      className={clsx(
        'card relative flex flex-col gap-3 border-t-3 p-4',
        STRIPES[stale ? 'critical' : health],
      )}
    >
      <div className="flex items-start gap-2">
        <div className="min-w-0 grow">
          <div className="flex flex-wrap items-center gap-2">
            <h2 className="text-heading font-semibold wrap-anywhere">
              <Link
                href={links.cluster(cluster.id)}
                prefetch={false}
                className="after:absolute after:inset-0 hover:underline"
              >
                {cluster.name}
              </Link>
            </h2>
            <HealthStatus health={health} />
            <Tag>{traits.label}</Tag>
            <EnvironmentTag cluster={cluster} />
            {cluster.readOnly && <Tag>read-only</Tag>}
            {cluster.gaps.length > 0 && <Tag tone="warning">partial</Tag>}
          </div>
          <p className="mt-1 text-muted wrap-anywhere">
            {cluster.headline}
            {stale && cluster.sampledAt && (
              <>
                {' '}
                These figures are from <RelativeTime at={cluster.sampledAt} />.
              </>
            )}
          </p>
        </div>
        <div className="relative">{actions}</div>
      </div>
      <dl className="grid grid-cols-4 gap-x-4 gap-y-3">
        {trends.map(([label, figure, values = []]) => (
          <div key={label} className="col-span-2">
            <dt className="text-label text-muted">{label}</dt>
            <dd className="text-figure font-semibold tabular-nums">
              {figure}
              <WideSparkline values={values} inRate={label === 'Backlog' ? totals?.inRate : null} />
            </dd>
          </div>
        ))}
        {Object.entries(figures).map(([label, figure]) => (
          <div key={label}>
            <dt className="text-label text-muted">{label}</dt>
            <dd className="text-heading font-semibold tabular-nums">{figure}</dd>
          </div>
        ))}
      </dl>
      {entry && entry.furthestBehind.length > 0 && (
        <ClusterContext value={cluster}>
          <WorstConsumers entry={entry} name={cluster.name} />
        </ClusterContext>
      )}
    </li>
  );
}

function WorstConsumers({ entry, name }: { entry: BoardEntry; name: string }): ReactNode {
  return (
    <table aria-label={`Consumers furthest behind on ${name}`} className="w-full table-fixed tabular-nums">
      <thead className="text-left text-label text-muted *:*:font-normal">
        <tr>
          <th>Furthest behind</th>
          <th className="w-40">Verdict</th>
          <th className="w-16 text-right">Backlog</th>
          <th className="w-18 text-right max-sm:hidden">Oldest</th>
        </tr>
      </thead>
      <tbody>
        {entry.furthestBehind.map((consumer) => (
          <tr key={consumerId(consumer)} className="h-7 border-t">
            <td className="pr-2">
              <Link
                href={links.subject(entry.cluster, consumer)}
                prefetch={false}
                className="link relative block truncate leading-6"
              >
                {consumer.kind === 'channel' ? `${consumer.topic}/${consumer.name}` : consumer.name}
              </Link>
            </td>
            <td className="truncate">
              <VerdictStatus consumer={consumer} />
            </td>
            <td className="text-right">
              <Count value={consumer.backlog} qualifier={backlogQualifier(consumer)} />
            </td>
            <td className="text-right max-sm:hidden">
              <AgeFigure age={consumer.age} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
