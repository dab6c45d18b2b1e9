import type { Metadata } from 'next';
import { createLoader } from 'nuqs/server';
import type { ReactNode } from 'react';
import { hasQueues, Preload } from '@/components/live/preload';
import { routeNames, type RouteProps } from '@/components/live/route-names';
import { queuesParams, queuesQuery } from '@/components/queues/params';
import { QueuesPage } from '@/components/queues/queues-page';
import { topicsParams, topicsQuery } from '@/components/topics/params';
import { TopicsPage } from '@/components/topics/topics-page';
import { apiPath } from '@/lib/model/api/client';

type Props = RouteProps<'cluster'>;

export async function generateMetadata(props: Props): Promise<Metadata> {
  return { title: (await hasQueues((await routeNames(props)).cluster)) ? 'Queues' : 'Topics' };
}

export default async function Route(props: Props): Promise<ReactNode> {
  const names = await routeNames(props);
  if (await hasQueues(names.cluster)) {
    const query = queuesQuery(await createLoader(queuesParams)(props.searchParams));
    return (
      <Preload paths={[apiPath('queue.list', { ...names, query })]}>
        <QueuesPage />
      </Preload>
    );
  }
  const query = topicsQuery(await createLoader(topicsParams)(props.searchParams));
  return (
    <Preload paths={[apiPath('topic.list', { ...names, query })]}>
      <TopicsPage />
    </Preload>
  );
}
