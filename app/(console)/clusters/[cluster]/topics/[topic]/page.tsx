import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { WITHOUT_PARTITIONS } from '@/components/live/list-params';
import { hasQueues, Preload } from '@/components/live/preload';
import { routeNames, type RouteProps } from '@/components/live/route-names';
import { Browser } from '@/components/messages/browser';
import { PublishButton } from '@/components/messages/publish-dialog';
import { Tail } from '@/components/messages/tail';
import { queueTarget } from '@/components/queues/params';
import { QueuePage } from '@/components/queues/queue-page';
import { TopicPage } from '@/components/topics/topic-page';
import { apiPath } from '@/lib/model/api/client';

type Props = RouteProps<'cluster' | 'topic'>;

export async function generateMetadata(props: Props): Promise<Metadata> {
  const { topic } = await routeNames(props);
  return { title: topic };
}

export default async function Route(props: Props): Promise<ReactNode> {
  const names = await routeNames(props);
  const [Page, path] = (await hasQueues(names.cluster))
    ? [QueuePage, apiPath('queue.get', queueTarget(names.cluster, names.topic))]
    : [TopicPage, apiPath('topic.get', { ...names, query: WITHOUT_PARTITIONS })];
  return (
    <Preload paths={[path]}>
      <Page
        name={names.topic}
        publish={<PublishButton topic={names.topic} />}
        browse={<Browser topic={names.topic} />}
        tail={<Tail topic={names.topic} />}
      />
    </Preload>
  );
}
