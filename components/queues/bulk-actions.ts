import { type BulkAction, previewed } from '@/components/bulk/bulk-action';
import type { QueueRow } from '@/lib/model/api/queues';
import { queueTarget } from './params';

export function queueBulkActions(cluster: string): BulkAction<QueueRow>[] {
  return [
    {
      verb: 'Purge',
      needs: 'queue.purge',
      irreversible: true,
      plan: ({ name }) => previewed('queue.purge', queueTarget(cluster, name)),
    },
    {
      verb: 'Delete',
      needs: 'queue.delete',
      irreversible: true,
      plan: ({ name }) => previewed('queue.delete', queueTarget(cluster, name)),
    },
  ];
}
