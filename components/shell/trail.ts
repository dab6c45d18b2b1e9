import { links } from '@/components/live/links';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import { decodeSegment } from '@/lib/model/api/segment';
import { clusterDestinations, consoleDestinations } from './destinations';

export interface Crumb {
  label: string;
  href: string;
}

export interface Trail {
  cluster?: ClusterSummary;
  /** The address of the sidebar entry that the page lies under. */
  section?: string;
  crumbs: Crumb[];
}

/** For the pages whose path does not begin with their section. */
const SECTION_OF: Record<string, string> = { groups: 'consumers', 'unused-topics': 'topics' };

/** Where a page lies, read off its path. */
export function trailOf(pathname: string, clusters: ClusterSummary[]): Trail {
  const [root, id, kind, name, , channel] = pathname.split('/').slice(1).map(decodeSegment);
  const cluster = root === 'clusters' ? clusters.find((each) => each.id === id) : undefined;
  if (!cluster) {
    const crumbs = consoleDestinations.filter(({ href }) => href === `/${root}`);
    return { section: crumbs[0]?.href, crumbs };
  }

  const home = links.cluster(cluster.id);
  if (kind === 'incidents') {
    const crumbs = [
      { label: 'Incidents', href: links.incidents },
      { label: cluster.name, href: home },
    ];
    return { cluster, section: links.incidents, crumbs };
  }
  const section = kind === undefined ? home : `${home}/${SECTION_OF[kind] ?? kind}`;
  const crumbs = [
    { label: cluster.name, href: home },
    ...clusterDestinations(cluster).filter(({ href }) => href === section),
  ];
  if (name !== undefined && channel !== undefined)
    crumbs.push({ label: name, href: links.topic(cluster.id, name) });
  if (name !== undefined) crumbs.push({ label: channel ?? name, href: pathname });
  return { cluster, section, crumbs };
}
