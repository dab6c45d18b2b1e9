import { FINDING_TITLES } from '@/components/health/finding-titles';
import { capitalise } from '@/components/ui/format';
import { formatClock, formatTime, zoneName, type Zone } from '@/components/ui/zoned-time';
import type { Incident } from '@/lib/model/api/incidents';
import type { Finding } from '@/lib/model/api/monitoring';
import { summarize } from '@/lib/model/incident-summary';

export function titleOf({ rule, target, subject }: Finding): string {
  return target.kind === 'cluster'
    ? FINDING_TITLES[rule]
    : `${capitalise(subject)} · ${FINDING_TITLES[rule]}`;
}

export const summaryOf = ({ sides }: Incident, zone: Zone): string =>
  summarize(sides, (at) => formatClock(Date.parse(at), zone, 'minute'));

export interface Moment {
  at: string;
  kind: Incident['changes'][number]['kind'] | Finding['severity'] | 'cleared';
  message: string;
}

/** The changes, and among them the start and the end of each finding. */
export function timelineOf({ changes, findings }: Incident): Moment[] {
  const own = findings.flatMap((finding): Moment[] => [
    { at: finding.since, kind: finding.severity, message: titleOf(finding) },
    ...(finding.until === null
      ? []
      : [
          {
            at: finding.until,
            kind: 'cleared',
            message: `${capitalise(finding.subject)}: ${finding.recovery}`,
          } as const,
        ]),
  ]);
  return [...changes, ...own].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

/** Names come from clients, and must not become markup, links or mentions where this is pasted. */
const plain = (text: string): string => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>|~#&@!$]/g, '\\$&');

export function asMarkdown(
  incident: Incident,
  context: { cluster: string; url: string; zone: Zone },
): string {
  const { finding, findings, since, until } = incident;
  const { cluster, url, zone } = context;
  const time = (at: string): string => formatTime(Date.parse(at), zone);
  return [
    `# ${plain(titleOf(finding))}`,
    `On ${plain(cluster)}, from ${time(since)} ${until === null ? 'and still open' : `to ${time(until)}`} (${zoneName(Date.parse(since), zone)}).`,
    `**${summaryOf(incident, zone)}**`,
    '## Findings',
    findings.map((each) => `- ${plain(titleOf(each))} (${each.severity}). ${plain(each.message)}`).join('\n'),
    '## Timeline',
    timelineOf(incident)
      .map(({ at, message }) => `- ${time(at)} ${plain(message)}`)
      .join('\n'),
    `[Open it in Sluice](<${url}>)\n`,
  ].join('\n\n');
}
