import {
  Bell,
  Boxes,
  Braces,
  Cable,
  CircleGauge,
  Contact,
  Copy,
  GitCommitHorizontal,
  Plug,
  Gauge,
  History,
  KeyRound,
  Layers,
  ScrollText,
  Server,
  ShieldCheck,
  Split,
  UserCheck,
  Users,
  Workflow,
  type LucideIcon,
} from 'lucide-react';
import { links } from '@/components/live/links';
import { capitalise } from '@/components/ui/format';
import type { ClusterSummary } from '@/lib/model/api/clusters';

export interface Destination {
  label: string;
  href: string;
  icon: LucideIcon;
  /** The key that follows `g`. */
  key: string;
  count?: number;
}

export function clusterDestinations({ id, totals, capabilities, traits }: ClusterSummary): Destination[] {
  return [
    { label: 'Overview', href: links.cluster(id), icon: Gauge, key: 'o' },
    { label: 'Flow', href: links.section(id, 'flow'), icon: Workflow, key: 'f' },
    {
      label: `${capitalise(traits.nouns.topic)}s`,
      href: links.section(id, 'topics'),
      icon: Layers,
      key: 't',
      count: totals?.topics,
    },
    ...(capabilities.includes('exchanges')
      ? [{ label: 'Exchanges', href: links.section(id, 'exchanges'), icon: Split, key: 'x' }]
      : []),
    ...(capabilities.includes('connections')
      ? [{ label: 'Connections', href: links.section(id, 'connections'), icon: Cable, key: 'w' }]
      : []),
    {
      label: 'Consumers',
      href: links.section(id, 'consumers'),
      icon: Users,
      key: 'c',
      count: totals?.consumers,
    },
    {
      label: `${capitalise(traits.nouns.node)}s`,
      href: links.section(id, 'nodes'),
      icon: Server,
      key: 'n',
      count: totals?.nodes,
    },
    ...(capabilities.includes('connect')
      ? [{ label: 'Connectors', href: links.section(id, 'connectors'), icon: Plug, key: 'k' }]
      : []),
    ...(capabilities.includes('schemas')
      ? [{ label: 'Schemas', href: links.section(id, 'schemas'), icon: Braces, key: 'm' }]
      : []),
    ...(capabilities.includes('transactions')
      ? [
          {
            label: 'Transactions',
            href: links.section(id, 'transactions'),
            icon: GitCommitHorizontal,
            key: 'i',
          },
        ]
      : []),
    ...(capabilities.includes('log')
      ? [{ label: 'Replays', href: links.section(id, 'jobs'), icon: Copy, key: 'r' }]
      : []),
    ...(capabilities.includes('acls')
      ? [{ label: 'ACLs', href: links.section(id, 'acls'), icon: ShieldCheck, key: 'l' }]
      : []),
    ...(capabilities.includes('quotas')
      ? [{ label: 'Quotas', href: links.section(id, 'quotas'), icon: CircleGauge, key: 'q' }]
      : []),
    ...(capabilities.includes('scramUsers')
      ? [{ label: 'SCRAM users', href: links.section(id, 'scram-users'), icon: Contact, key: 'p' }]
      : []),
  ];
}

export const consoleDestinations: Destination[] = [
  { label: 'Clusters', href: links.clusters, icon: Boxes, key: 'h' },
  { label: 'Incidents', href: links.incidents, icon: History, key: 'd' },
  { label: 'Alerts', href: links.alerts, icon: Bell, key: 'a' },
  { label: 'Approvals', href: links.approvals, icon: UserCheck, key: 'v' },
  { label: 'Audit', href: links.audit, icon: ScrollText, key: 'u' },
  { label: 'Access', href: links.access, icon: KeyRound, key: 's' },
];
