import { duration } from '@/lib/support/words';
import type { Notice } from '../saved-alerts';

export function titleOf({ status, cluster, finding }: Notice): string {
  const label = status === 'firing' ? finding.severity : status;
  return `[${label.toUpperCase()}] ${cluster}, ${finding.subject}: ${finding.message}`;
}

export function ownersOf(
  { finding: { topics = [] } }: Notice,
  part: 'owner' | 'runbook' | 'description',
): string[] {
  return [...new Set(topics.flatMap((topic) => topic[part] ?? []))];
}

/** What follows the title, a line each. */
export function detailsOf(notice: Notice): string[] {
  const { status, at, finding, related = [] } = notice;
  if (status === 'resolved') return [`It lasted ${duration(Date.parse(at) - Date.parse(finding.since))}.`];
  if (status === 'test') return [];
  return [
    ...related.map(({ message }) => message),
    finding.advice,
    ...ownersOf(notice, 'description').map((description) => `About the topic: ${description}`),
    ...ownersOf(notice, 'owner').map((owner) => `Owner: ${owner}`),
    ...ownersOf(notice, 'runbook').map((runbook) => `Runbook: ${runbook}`),
  ];
}

export function textOf(notice: Notice): string {
  return [titleOf(notice), ...detailsOf(notice), ...(notice.url ? [notice.url] : [])].join('\n');
}
