/** The addresses of pages that the server links to as well. They mirror the API's paths. */
import type { Finding, Subject } from './api/monitoring';
import { encodeSegment } from './api/segment';

export function pagePath(segments: (string | number)[], query?: Record<string, string>): string {
  const path = segments.map((segment) => encodeSegment(String(segment))).join('/');
  return query ? `/${path}?${new URLSearchParams(query)}` : `/${path}`;
}

export function subjectPath(
  cluster: string,
  { kind, name, topic }: Omit<Subject, 'topic'> & { topic?: string | null },
): string {
  const within = {
    cluster: [],
    node: ['nodes', name],
    topic: ['topics', name],
    queue: ['topics', name],
    channel: ['topics', topic ?? '', 'channels', name],
    connector: ['connectors', name],
    group: ['groups', name],
  };
  return pagePath(['clusters', cluster, ...within[kind]]);
}

export function incidentPath(cluster: string, { id, since }: Pick<Finding, 'id' | 'since'>): string {
  return pagePath(['clusters', cluster, 'incidents', id], { at: since });
}
