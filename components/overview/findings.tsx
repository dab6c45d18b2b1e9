'use client';

import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { useSeesAll } from '@/components/live/cluster';
import { useFeed } from '@/components/live/feed';
import { links } from '@/components/live/links';
import { FINDING_TITLES } from '@/components/health/finding-titles';
import { FindingOwners } from '@/components/health/owner-note';
import { FindingActions } from '@/components/health/finding-actions';
import { Button } from '@/components/ui/button';
import { capitalise } from '@/components/ui/format';
import { StatusIcon } from '@/components/ui/status';
import { useSteadyRows } from '@/components/ui/table/live-table';
import { RelativeTime } from '@/components/ui/time';
import type { Overview } from '@/lib/model/api/clusters';
import type { Finding } from '@/lib/model/api/monitoring';

/** The rest wait behind a button, so that the figures below stay in view. */
const FOLDED_TO = 3;

export function Findings({ overview, view }: { overview: Overview; view: string }): ReactNode {
  const { lostAt } = useFeed();
  const steady = useSteadyRows(overview.findings, (finding) => finding.id, view);
  const [unfolded, setUnfolded] = useState(false);
  const unlisted = overview.findingCount - overview.findings.length;
  return (
    <section aria-label="Findings" className="card overflow-clip">
      <div className="flex min-h-12 items-center gap-2.5 px-4 py-2">
        <StatusIcon tone={lostAt ? 'unknown' : overview.health} />
        <h2 className="mr-auto text-heading font-semibold">{overview.headline}</h2>
        {steady.behind && (
          <Button small onClick={steady.catchUp}>
            {steady.behind}
          </Button>
        )}
        {steady.rows.length > FOLDED_TO && (
          <Button small aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
            {unfolded ? 'Show fewer' : 'Show all'}
          </Button>
        )}
      </div>
      {steady.rows.length > 0 && (
        <ul className="border-t" {...steady.holders}>
          {steady.rows.slice(0, unfolded ? undefined : FOLDED_TO).map(({ id, row, gone }) => (
            <li
              key={id}
              inert={gone}
              className="flex gap-2.5 border-b px-4 py-2 last:border-0 inert:opacity-40"
            >
              <FindingRow cluster={overview.id} finding={row} />
            </li>
          ))}
          {unfolded && unlisted > 0 && (
            <li className="px-4 py-2 text-muted">And {unlisted} more, none of them worse than these.</li>
          )}
        </ul>
      )}
    </section>
  );
}

export function FindingRow({ cluster, finding }: { cluster: string; finding: Finding }): ReactNode {
  const { target } = finding;
  // What is kept of the whole cluster's trouble names other people's topics.
  const hasIncident = useSeesAll() || target.kind !== 'cluster';
  const began = (
    <>
      began <RelativeTime at={finding.since} />
    </>
  );
  return (
    <>
      <StatusIcon tone={finding.severity} label={capitalise(finding.severity)} />
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-4 gap-y-1">
        <div className="min-w-0 grow basis-80 wrap-anywhere">
          <p className="font-medium">
            {target.kind === 'cluster' ? (
              <Link href={links.section(cluster, 'nodes')} prefetch={false} className="link">
                {FINDING_TITLES[finding.rule]}
              </Link>
            ) : (
              <>
                <Link href={links.subject(cluster, target)} prefetch={false} className="link">
                  {capitalise(finding.subject)}
                </Link>{' '}
                · {FINDING_TITLES[finding.rule]}
              </>
            )}
          </p>
          <p>
            {finding.message} <span className="text-muted">{finding.advice}</span>
            <FindingOwners topics={finding.topics} />
          </p>
        </div>
        <FindingActions finding={finding} />
        <span className="text-label/6 text-muted md:w-32 md:text-right">
          {hasIncident ? (
            <Link
              href={links.incident(cluster, finding)}
              prefetch={false}
              title="What changed before it?"
              className="link"
            >
              {began}
            </Link>
          ) : (
            began
          )}
        </span>
      </div>
    </>
  );
}
