import { incidentPath } from '@/lib/model/page-paths';
import type { Notice } from './saved-alerts';

/** Where a notice sends its reader: the page that shows the incident's findings, and their repairs. */
export function incidentUrl(consoleUrl: string, { status, cluster, finding }: Notice): string {
  return consoleUrl + (status === 'test' ? '/alerts' : incidentPath(cluster, finding));
}
