import { dehydrate, HydrationBoundary, QueryClient } from '@tanstack/react-query';
import { headers } from 'next/headers';
import type { ReactNode } from 'react';
import { apiPath } from '@/lib/model/api/client';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import { getHost } from '@/lib/model/api/host';

/** Answers API calls on the server, for a first paint with data. The browser repeats any that fail, and shows why. */
export async function Preload({
  paths,
  children,
}: {
  paths: string[];
  children: ReactNode;
}): Promise<ReactNode> {
  const client = new QueryClient();
  const asker = await headers();
  await Promise.all(
    paths.map(async (path) => {
      const response = await getHost().fetch(path, { headers: asker });
      if (response.ok) client.setQueryData([path], await response.json());
    }),
  );
  return <HydrationBoundary state={dehydrate(client)}>{children}</HydrationBoundary>;
}

/** Whether a cluster's topics are queues that stand alone, which have pages of their own. */
export async function hasQueues(cluster: string): Promise<boolean> {
  const response = await getHost().fetch(apiPath('cluster.get', { cluster }), { headers: await headers() });
  return response.ok && ((await response.json()) as ClusterSummary).capabilities.includes('queues');
}
