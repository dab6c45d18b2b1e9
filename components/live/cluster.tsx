'use client';

import { useParams } from 'next/navigation';
import { createContext, use, type ReactNode } from 'react';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import type { EndpointName } from '@/lib/model/api/endpoints';
import { whyForbidden, whyReadOnly } from '@/lib/model/api/permission';
import { decodeSegment } from '@/lib/model/api/segment';
import type { Capability } from '@/lib/model/capabilities';
import { allows } from '@/lib/model/grants';
import { useFeed } from './feed';
import { useLive } from './use-api';

export const ClusterContext = createContext<ClusterSummary | null>(null);

export interface OpenCluster extends ClusterSummary {
  can: (capability: Capability) => boolean;
}

/** The cluster that the page is about. */
export function useCluster(): OpenCluster {
  const cluster = use(ClusterContext);
  if (!cluster) throw new Error('This component belongs on a page under /clusters.');
  return { ...cluster, can: (capability) => cluster.capabilities.includes(capability) };
}

/** Gives a cluster's name, or the id of one that is no longer attached. */
export function useClusterNames(): (id: string) => string {
  const clusters = useLive('cluster.list', {}).data?.clusters;
  return (id) => clusters?.find((cluster) => cluster.id === id)?.name ?? id;
}

/** Whether the page's figures are too old for anything to be called healthy. */
export function useStale(): boolean {
  const cluster = use(ClusterContext);
  return useFeed().lostAt !== null || cluster?.stale === true;
}

/** Gives why this user may not make a call, or null. The server decides; this only saves a wasted try. */
export function useRefusals(): (name: EndpointName) => string | null {
  const session = useLive('session.get', {}).data;
  const cluster = use(ClusterContext);
  const { topic } = useParams<{ topic?: string }>();
  const scope = { cluster: cluster?.id, topic: topic && decodeSegment(topic) };
  const readOnly = {
    console: session?.readOnly === true,
    cluster: cluster?.readOnly ? cluster.name : undefined,
    signedIn: session?.via !== 'local',
  };
  return (name) => (session && whyForbidden(session.grants, name, scope)) ?? whyReadOnly(name, readOnly);
}

/** Whether this user sees every topic of the open cluster, or outside one, of every cluster. */
export function useSeesAll(): boolean {
  const session = useLive('session.get', {}).data;
  const cluster = use(ClusterContext);
  return !session || allows(session.grants, 'viewer', { cluster: cluster?.id });
}

export function Permitted({ name, children }: { name: EndpointName; children: ReactNode }): ReactNode {
  const refusal = useRefusals()(name);
  return refusal ? <p className="card p-8 text-center text-muted">{refusal}</p> : children;
}
