import {
  Bell,
  Boxes,
  Copy,
  Gauge,
  KeyRound,
  Layers,
  ScrollText,
  Server,
  ShieldCheck,
  UserCheck,
  Users,
  type LucideIcon,
} from 'lucide-react';
import { links } from '@/components/live/links';
import type { ClusterSummary } from '@/lib/model/api/clusters';

export interface Destination {
  label: string;
  href: string;
  icon: LucideIcon;
  /** The key that follows `g`. */
  key: string;
  count?: number;
}

export function clusterDestinations({ id, totals, capabilities }: ClusterSummary): Destination[] {
  return [
    { label: 'Overview', href: links.cluster(id), icon: Gauge, key: 'o' },
    { label: 'Topics', href: links.section(id, 'topics'), icon: Layers, key: 't', count: totals?.topics },
    {
      label: 'Consumers',
      href: links.section(id, 'consumers'),
      icon: Users,
      key: 'c',
      count: totals?.consumers,
    },
    { label: 'Nodes', href: links.section(id, 'nodes'), icon: Server, key: 'n', count: totals?.nodes },
    ...(capabilities.includes('log')
      ? [{ label: 'Replays', href: links.section(id, 'jobs'), icon: Copy, key: 'r' }]
      : []),
    ...(capabilities.includes('acls')
      ? [{ label: 'ACLs', href: links.section(id, 'acls'), icon: ShieldCheck, key: 'l' }]
      : []),
  ];
}

export const consoleDestinations: Destination[] = [
  { label: 'Clusters', href: links.clusters, icon: Boxes, key: 'h' },
  { label: 'Alerts', href: links.alerts, icon: Bell, key: 'a' },
  { label: 'Approvals', href: links.approvals, icon: UserCheck, key: 'v' },
  { label: 'Audit', href: links.audit, icon: ScrollText, key: 'u' },
  { label: 'Access', href: links.access, icon: KeyRound, key: 's' },
];
