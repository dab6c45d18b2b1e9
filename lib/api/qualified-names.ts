import { DEFAULT_NAMESPACE, qualify } from '@/lib/model/queue-names';

/**
 * A queue, an exchange or a connection is named by the path and `?vhost=` together. That name becomes the
 * call's `topic`, by which roles, masks and the audit trail know it.
 */
export function withQualifiedName(params: Record<string, string>, url: string): Record<string, string> {
  const name = params.queue ?? params.exchange ?? params.connection;
  if (name === undefined) return params;
  return {
    ...params,
    topic: qualify({ name, vhost: new URL(url).searchParams.get('vhost') ?? DEFAULT_NAMESPACE }),
  };
}
