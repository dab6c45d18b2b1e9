import type { WebhookSettings } from '@/lib/model/api/alerts';
import type { Finding } from '@/lib/model/api/monitoring';
import { matchesPattern } from '@/lib/model/names';

/** Whether a finding passes each limit that a webhook has, other than its severity. */
export function isRouted(
  { clusters, match, owners }: Pick<WebhookSettings, 'clusters' | 'match' | 'owners'>,
  cluster: string,
  { target, topics = [] }: Finding,
): boolean {
  const own = target.topic === undefined ? target.name : `${target.topic}/${target.name}`;
  const names = [own, ...topics.map(({ name }) => name)];
  const isOwner = (wanted: string): boolean =>
    topics.some(({ owner }) => owner?.toLowerCase() === wanted.toLowerCase());
  return (
    (clusters?.includes(cluster) ?? true) &&
    (match?.some((pattern) => names.some((name) => matchesPattern(pattern, name))) ?? true) &&
    (owners?.some(isOwner) ?? true)
  );
}
