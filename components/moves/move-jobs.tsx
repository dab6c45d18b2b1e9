'use client';

import type { ReactNode } from 'react';
import { ActionButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { useLive } from '@/components/live/use-api';
import { capitalise, formatBytes, formatExact } from '@/components/ui/format';
import { Panel } from '@/components/ui/page';
import { Bar, Status, type Tone } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import { RelativeTime } from '@/components/ui/time';
import type { MoveJob } from '@/lib/model/api/moves';
import { counted } from '@/lib/support/words';
import { goalInWords } from './move-dialog';

const TONES: Record<MoveJob['state'], Tone> = {
  running: 'info',
  stopping: 'paused',
  done: 'ok',
  cancelled: 'paused',
  failed: 'critical',
};

function noteOn({ problem, skipped, throttled, request }: MoveJob): string {
  return [
    problem,
    skipped > 0 && `${counted(skipped, 'partition')} changed meanwhile and stayed out. Plan again.`,
    throttled && `Throttled to ${formatBytes(request.throttleBytesPerSecond)}/s.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function MoveJobs(): ReactNode {
  const cluster = useCluster().id;
  const jobs = useLive('move.list', { cluster }).data?.jobs ?? [];
  if (jobs.length === 0) return null;
  return (
    <Panel title="Planned moves">
      <Table
        label="Planned moves"
        height="max-h-64"
        rows={jobs}
        idOf={({ id }) => id}
        columns={[
          { header: 'Goal', phone: 'auto', wraps: true, cell: ({ request }) => goalInWords(request) },
          {
            header: 'State',
            phone: 104,
            width: 120,
            cell: ({ state, skipped, problem }) => (
              <Status tone={state !== 'failed' && (skipped > 0 || problem) ? 'warning' : TONES[state]}>
                {capitalise(state)}
              </Status>
            ),
          },
          { header: 'Progress', width: 120, cell: (job) => <Bar share={job.moved / job.partitions} /> },
          {
            header: 'Partitions',
            width: 120,
            numeric: true,
            cell: (job) => `${formatExact(job.moved)} of ${formatExact(job.partitions)}`,
          },
          {
            header: 'Copied',
            width: 176,
            numeric: true,
            cell: (job) => `${formatBytes(job.copiedBytes)} of ${formatBytes(job.bytes)}`,
          },
          { header: 'Note', wraps: true, cell: noteOn },
          { header: 'Started', width: 110, cell: ({ startedAt }) => <RelativeTime at={startedAt} /> },
          {
            header: 'Cancel',
            unlabelled: true,
            phone: 84,
            width: 92,
            cell: ({ id: job, state }) =>
              state === 'running' && (
                <ActionButton small name="move.cancel" task={() => api.call('move.cancel', { cluster, job })}>
                  Cancel
                </ActionButton>
              ),
          },
        ]}
      />
    </Panel>
  );
}
