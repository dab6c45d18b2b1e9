import type { CopyEnds } from '@/lib/messages/jobs/copy';
import type { LogReader, Reader } from '@/lib/messages/reader';
import type { RunTask } from '@/lib/messages/tasks';
import type { Job } from '@/lib/model/api/jobs';
import type { MessageFilter } from '@/lib/model/api/messages';
import { Refusal } from '@/lib/support/refusal';
import { facet, findCluster } from './lookup';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import type { Services } from './services';

export function readerOf(
  { formats }: ManagedCluster,
  topic: string,
  filter: MessageFilter,
  run: RunTask,
): Reader {
  return { lens: { formats, topic, filter }, run };
}

export function logReaderOf(
  managed: ManagedCluster,
  topic: string,
  filter: MessageFilter,
  run: RunTask,
): LogReader {
  return { ...readerOf(managed, topic, filter, run), log: facet(managed, 'log') };
}

export function connectCopy(
  services: Pick<Services, 'clusters' | 'workers'>,
  { source, request }: Pick<Job, 'source' | 'request'>,
): CopyEnds {
  const destination = findCluster(services, request.destination.cluster);
  if (destination.readOnly) throw new Refusal('forbidden', `The cluster ${destination.name} is read-only.`);
  const reader = logReaderOf(
    findCluster(services, source.cluster),
    source.topic,
    request.selection,
    services.workers.bulk,
  );
  return { reader, destination: destination.cluster };
}
