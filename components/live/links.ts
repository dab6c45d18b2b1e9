import type { MessageLocation } from '@/lib/model/api/monitoring';
import { incidentPath, pagePath, subjectPath } from '@/lib/model/page-paths';

type Query = Record<string, string>;

export type Section =
  | 'flow'
  | 'topics'
  | 'exchanges'
  | 'connections'
  | 'consumers'
  | 'nodes'
  | 'jobs'
  | 'acls'
  | 'connectors'
  | 'schemas'
  | 'transactions'
  | 'quotas'
  | 'scram-users'
  | 'unused-topics';

/** Every page's address. They mirror the API's paths. */
export const links = {
  clusters: '/clusters',
  incidents: '/incidents',
  alerts: '/alerts',
  approvals: '/approvals',
  audit: '/audit',
  /** Opens the newest entry that the search finds. */
  auditEntry: (cluster: string, search: string): string =>
    pagePath(['audit'], { cluster, search, newest: 'true' }),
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
  connector: (cluster: string, id: string): string => pagePath(['clusters', cluster, 'connectors', id]),
  schema: (cluster: string, subject: string, query?: Query): string =>
    pagePath(['clusters', cluster, 'schemas', subject], query),
  message: (cluster: string, { topic, partition, offset }: MessageLocation): string =>
    links.topic(cluster, topic, {
      tab: 'messages',
      at: `${partition}-${offset}`,
      message: `${partition}-${offset}`,
    }),
  incident: incidentPath,
  subject: subjectPath,
};
