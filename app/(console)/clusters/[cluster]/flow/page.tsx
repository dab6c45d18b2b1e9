import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { FlowPage } from '@/components/flow/flow-page';
import { Preload } from '@/components/live/preload';
import { routeNames, type RouteProps } from '@/components/live/route-names';
import { apiPath } from '@/lib/model/api/client';

export const metadata: Metadata = { title: 'Flow' };

export default async function Route(props: RouteProps<'cluster'>): Promise<ReactNode> {
  const path = apiPath('flow.get', { ...(await routeNames(props)), query: { prefix: '' } });
  return (
    <Preload paths={[path]}>
      <FlowPage />
    </Preload>
  );
}
