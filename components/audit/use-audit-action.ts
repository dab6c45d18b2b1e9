import { useRouter } from 'next/navigation';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import type { ToastAction } from '@/components/ui/toast';

/** For the toast of an action: the way to its entry in the audit trail, unless this user may not read that. */
export function useAuditAction(action: string, ...names: string[]): ToastAction[] {
  const router = useRouter();
  const entry = links.auditEntry(useCluster().id, [action, ...names].join(' '));
  return useRefusals()('audit.list') ? [] : [{ label: 'Show in Audit', run: () => router.push(entry) }];
}
