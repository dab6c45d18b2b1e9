import type { MessageLocation, Subject } from '@/lib/model/api/monitoring';
import { encodeSegment } from '@/lib/model/api/segment';

type Query = Record<string, string>;

function pagePath(segments: (string | number)[], query?: Query): string {
  const path = segments.map((segment) => encodeSegment(String(segment))).join('/');
  return query ? `/${path}?${new URLSearchParams(query)}` : `/${path}`;
}

export type Section = 'topics' | 'consumers' | 'nodes' | 'jobs' | 'acls';

/** Every page's address. They mirror the API's paths. */
export const links = {
  clusters: '/clusters',
  alerts: '/alerts',
  approvals: '/approvals',
  audit: '/audit',
  access: '/access',
  login: (next?: string): string => pagePath(['login'], next ? { next } : undefined),
  cluster: (cluster: string): string => pagePath(['clusters', cluster]),
  section: (cluster: string, section: Section, query?: Query): string =>
    pagePath(['clusters', cluster, section], query),
  topic: (cluster: string, topic: string, query?: Query): string =>
    pagePath(['clusters', cluster, 'topics', topic], query),
  channel: (cluster: string, topic: string, channel: string): string =>
    pagePath(['clusters', cluster, 'topics', topic, 'channels', channel]),
  group: (cluster: string, group: string): string => pagePath(['clusters', cluster, 'groups', group]),
  node: (cluster: string, node: string | number): string => pagePath(['clusters', cluster, 'nodes', node]),
  message: (cluster: string, { topic, partition, offset }: MessageLocation): string =>
    links.topic(cluster, topic, {
      tab: 'messages',
      at: `${partition}-${offset}`,
      message: `${partition}-${offset}`,
    }),
  subject(
    cluster: string,
    { kind, name, topic }: Omit<Subject, 'topic'> & { topic?: string | null },
  ): string {
    if (kind === 'cluster') return links.cluster(cluster);
    if (kind === 'queue') return links.topic(cluster, name);
    return kind === 'channel' ? links.channel(cluster, topic ?? '', name) : links[kind](cluster, name);
  },
};
