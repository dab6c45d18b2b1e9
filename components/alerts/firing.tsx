'use client';

import { BellOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useClusterNames, useRefusals } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { FINDING_TITLES } from '@/components/health/finding-titles';
import { HealthIcon } from '@/components/health/health';
import { Button } from '@/components/ui/button';
import { useDialog } from '@/components/ui/dialog';
import { capitalise } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Status } from '@/components/ui/status';
import { LiveTable } from '@/components/ui/table/live-table';
import { RelativeTime } from '@/components/ui/time';
import type { AlertOverview } from '@/lib/model/api/alerts';
import { counted } from '@/lib/support/words';
import { SilenceDialog, silenceFor } from './silences';

export function Firing({ firing }: Pick<AlertOverview, 'firing'>): ReactNode {
  const [dialog, open] = useDialog();
  const nameOf = useClusterNames();
  const refusal = useRefusals()('silence.create');
  return (
    <Panel title="Firing">
      <LiveTable
        label="Firing alerts"
        height="max-h-80"
        rows={firing}
        idOf={({ cluster, id }) => `${cluster}/${id}`}
        empty={<Empty title="Nothing is firing" />}
        footer={counted(firing.length, 'alert')}
        columns={[
          {
            header: 'Subject',
            phone: 'auto',
            width: 260,
            cell: (alert) => (
              <span className="flex items-center gap-1.5">
                <span className="flex sm:hidden">
                  <HealthIcon health={alert.severity} />
                </span>
                <NameLink href={links.subject(alert.cluster, alert.target)}>
                  {alert.target.kind === 'cluster' ? FINDING_TITLES[alert.rule] : capitalise(alert.subject)}
                </NameLink>
              </span>
            ),
          },
          {
            header: 'Severity',
            width: 120,
            cell: ({ severity, unconfirmed }) =>
              unconfirmed ? (
                <Status tone="unknown" title="It no longer shows, but its all-clear has not been sent">
                  Not cleared
                </Status>
              ) : (
                <Status tone={severity}>{capitalise(severity)}</Status>
              ),
          },
          { header: 'Cluster', phone: 96, width: 140, cell: (alert) => nameOf(alert.cluster) },
          { header: 'Finding', cell: ({ message }) => <span title={message}>{message}</span> },
          { header: 'Began', width: 112, numeric: true, cell: (alert) => <RelativeTime at={alert.since} /> },
          {
            header: 'Silence',
            phone: 104,
            unlabelled: true,
            width: 116,
            // The button stays when it has done its work, so that focus does too.
            cell: ({ silenced, ...alert }) => (
              <Button
                small
                icon={BellOff}
                variant={silenced ? 'ghost' : 'plain'}
                refusal={silenced ? 'It is silenced already. End that under Silences.' : refusal}
                onClick={() => open((props) => <SilenceDialog scope={silenceFor(alert)} {...props} />)}
              >
                {silenced ? 'Silenced' : 'Silence'}
              </Button>
            ),
          },
        ]}
      />
      {dialog}
    </Panel>
  );
}
