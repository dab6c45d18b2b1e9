'use client';

import { ChevronsUpDown, Settings } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { AccountMenu } from '@/components/access/account-menu';
import { links } from '@/components/live/links';
import { describeCluster, HealthIcon } from '@/components/health/health';
import { formatCount } from '@/components/ui/format';
import { Menu } from '@/components/ui/menu';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import { clusterDestinations, consoleDestinations, type Destination } from './destinations';
import { Logo } from './logo';

const ENTRY =
  'flex h-8 w-full items-center gap-2.5 rounded-md px-2.5 font-medium text-muted hover:bg-raised hover:text-ink aria-[current]:bg-accent-wash aria-[current]:text-accent';

interface SidebarProps {
  clusters: ClusterSummary[];
  cluster: ClusterSummary | undefined;
  section: string | undefined;
  onSettings: () => void;
  onNavigate?: () => void;
}

export function Sidebar({ clusters, cluster, section, onSettings, onNavigate }: SidebarProps): ReactNode {
  const entry = ({ label, href, icon: Icon, count }: Destination) => (
    <Link
      key={href}
      href={href}
      prefetch={false}
      aria-current={href === section ? 'page' : undefined}
      className={ENTRY}
      onClick={onNavigate}
    >
      <Icon className="size-4" />
      {label}
      {count !== undefined && (
        <span aria-hidden className="ml-auto text-label font-normal tabular-nums">
          {formatCount(count)}
        </span>
      )}
    </Link>
  );
  return (
    <nav aria-label="Main" className="flex h-full flex-col gap-0.5 overflow-y-auto px-2.5 pb-3 *:shrink-0">
      <Link
        href="/"
        prefetch={false}
        className="flex h-12 items-center px-2 -outline-offset-2"
        onClick={onNavigate}
      >
        <Logo />
      </Link>
      {cluster && <ClusterSwitcher clusters={clusters} cluster={cluster} onNavigate={onNavigate} />}
      {cluster && clusterDestinations(cluster).map(entry)}
      <div className="min-h-4 flex-1" />
      {consoleDestinations.map(entry)}
      <button type="button" className={ENTRY} onClick={onSettings}>
        <Settings className="size-4" />
        Settings
      </button>
      <AccountMenu className={ENTRY} />
    </nav>
  );
}

function ClusterSwitcher({
  clusters,
  cluster,
  onNavigate,
}: Pick<SidebarProps, 'clusters' | 'onNavigate'> & { cluster: ClusterSummary }): ReactNode {
  const router = useRouter();
  const items = clusters
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .map((each) => ({
      label: each.id,
      content: <ClusterLabel cluster={each} />,
      run() {
        router.push(links.cluster(each.id));
        onNavigate?.();
      },
    }));
  const trigger = (
    <button
      type="button"
      className="mb-3 flex items-center gap-2 rounded-md border px-2.5 py-1.5 text-left hover:bg-raised"
    >
      <span className="sr-only">Switch cluster:</span>
      <ClusterLabel cluster={cluster} />
      <ChevronsUpDown className="text-muted" />
    </button>
  );
  return <Menu align="start" items={items} trigger={trigger} />;
}

function ClusterLabel({ cluster }: { cluster: ClusterSummary }): ReactNode {
  return (
    <>
      <HealthIcon health={cluster.health} />
      <span className="min-w-0 flex-1">
        <span className="block truncate font-medium">{cluster.name}</span>
        <span className="block truncate text-label text-muted">{describeCluster(cluster)}</span>
      </span>
    </>
  );
}
