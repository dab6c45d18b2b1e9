'use client';

import clsx from 'clsx';
import { ChevronRight, Menu, Pause, Play, Search } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { EnvironmentTag } from '@/components/health/environment';
import { useFeed } from '@/components/live/feed';
import { Button } from '@/components/ui/button';
import { useZone } from '@/components/ui/preferences';
import { Key } from '@/components/ui/shortcuts';
import { Status, Tag } from '@/components/ui/status';
import { formatClock } from '@/components/ui/zoned-time';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import { isProduction } from '@/lib/model/environment';
import type { Trail } from './trail';

interface HeaderProps {
  trail: Trail;
  onMenu: () => void;
  onSearch: () => void;
}

export function Header({ trail: { crumbs, cluster }, onMenu, onSearch }: HeaderProps): ReactNode {
  const { pausedAt, togglePause } = useFeed();
  return (
    <header
      className={clsx(
        'sticky top-0 z-30 flex h-12 items-center gap-2 border-b bg-surface px-2 md:pr-4 md:pl-6',
        cluster && isProduction(cluster.environment) && 'border-t-4 border-t-violet',
      )}
    >
      <Button variant="ghost" icon={Menu} label="Open the menu" className="md:hidden" onClick={onMenu} />
      <nav aria-label="Breadcrumb" className="min-w-0">
        <ol className="flex">
          {crumbs.map(({ label, href }, index) => (
            <li
              key={index}
              className={clsx(
                // However long the page's own name is, the way back keeps its room.
                'group flex min-w-0 items-center not-last:max-w-28 not-last:shrink-0 lg:not-last:max-w-48',
                index < crumbs.length - 2 && 'max-md:hidden',
              )}
            >
              <Link
                href={href}
                prefetch={false}
                aria-current={index === crumbs.length - 1 ? 'page' : undefined}
                className="min-w-6 truncate py-1 text-muted hover:text-ink aria-[current]:font-medium aria-[current]:text-ink"
              >
                {label}
              </Link>
              <ChevronRight className="mx-1 text-edge group-last:hidden" />
            </li>
          ))}
        </ol>
      </nav>
      <div className="mr-auto flex gap-1 max-sm:hidden">{cluster && <ClusterTags cluster={cluster} />}</div>
      <div role="status" className="ml-auto text-label/5 text-muted">
        <Freshness cluster={cluster} />
      </div>
      <Button
        variant="ghost"
        icon={pausedAt ? Play : Pause}
        label={pausedAt ? 'Unfreeze the view' : 'Freeze the view'}
        onClick={togglePause}
      />
      <button
        type="button"
        onClick={onSearch}
        className="flex h-8 shrink-0 items-center gap-2 rounded-md border bg-page px-2 text-muted hover:border-rim md:w-52"
      >
        <Search />
        <span className="max-md:sr-only">Jump to…</span>
        <span aria-hidden className="ml-auto flex max-md:hidden">
          <Key>Ctrl K</Key>
        </span>
      </button>
    </header>
  );
}

function ClusterTags({ cluster }: { cluster: ClusterSummary }): ReactNode {
  return (
    <>
      <EnvironmentTag cluster={cluster} />
      {cluster.readOnly && <Tag>read-only</Tag>}
    </>
  );
}

/** A phone's header has no room for this, and a pause asks for no confirmation that would name the cluster. */
export function ClusterLine({ cluster }: { cluster: ClusterSummary }): ReactNode {
  return (
    <p className="-mb-2 flex items-center gap-1.5 px-4 pt-3 text-label text-muted sm:hidden">
      <span className="truncate">On {cluster.name}</span> <ClusterTags cluster={cluster} />
    </p>
  );
}

function Freshness({ cluster }: { cluster: ClusterSummary | undefined }): ReactNode {
  const { pausedAt, lostAt } = useFeed();
  const zone = useZone();
  // A phone's header has no room for the time.
  const when = (word: string, at: string) => (
    <span className="max-sm:sr-only">
      {' '}
      {word} {formatClock(Date.parse(at), zone)}
    </span>
  );
  if (pausedAt)
    return (
      <Status tone="paused">
        <span>Frozen{when('at', pausedAt)}</span>
      </Status>
    );
  if (lostAt)
    return (
      <Status tone="warning">
        <span>Stale{when('since', lostAt)}</span>
      </Status>
    );
  if (cluster && !cluster.sampledAt) return <Status tone="unknown">Connecting</Status>;
  if (cluster?.stale && cluster.sampledAt)
    return (
      <Status tone="warning">
        <span>Stale{when('since', cluster.sampledAt)}</span>
      </Status>
    );
  return <Status tone="ok">Live</Status>;
}
