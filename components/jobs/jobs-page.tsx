'use client';

import { ArrowRight, Copy, Play, SkipForward, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { Permitted, useCluster, useClusterNames } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import Link from 'next/link';
import { buttonClass } from '@/components/ui/button';
import { formatExact, formatRate } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { Page } from '@/components/ui/page';
import { Empty, Notice } from '@/components/ui/states';
import { Bar, Status, Tag, type Tone } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import type { Job } from '@/lib/model/api/jobs';

const STATES: Record<Job['state'], [Tone, string]> = {
  running: ['info', 'Running'],
  paused: ['paused', 'Waiting for you'],
  done: ['ok', 'Done'],
  cancelled: ['paused', 'Cancelled'],
  failed: ['critical', 'Failed'],
};

export function JobsPage(): ReactNode {
  return (
    <Page
      title="Replays"
      description="Copies and moves of messages. They run in the background, and go on after a restart."
    >
      <Permitted name="job.list">
        <Jobs />
      </Permitted>
    </Page>
  );
}

function Jobs(): ReactNode {
  return (
    <Loaded answer={useLive('job.list', { cluster: useCluster().id })}>
      {({ jobs }) =>
        jobs.length === 0 ? (
          <div className="card">
            <Empty icon={Copy} title="No replays yet">
              Search a topic’s messages, then choose “Replay or export”.
            </Empty>
          </div>
        ) : (
          <ul aria-label="Replays" className="flex flex-col gap-3">
            {jobs.map((job) => (
              <JobCard key={job.id} job={job} />
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}

function JobCard({ job }: { job: Job }): ReactNode {
  const { source, state, request } = job;
  const { destination, selection, ratePerSecond, limit } = request;
  const target = { cluster: source.cluster, job: job.id };
  const nameOf = useClusterNames();
  const [tone, words] = STATES[state];
  const terms = Object.entries({
    ...selection,
    reason: request.move?.reason,
    origin: request.move?.origin,
    limit,
    partitioner: job.partitioner ?? undefined,
    rate: ratePerSecond && formatRate(ratePerSecond),
  }).filter(([, value]) => value !== undefined);
  return (
    <li className="card flex flex-col gap-2 p-4">
      <div className="flex flex-wrap items-center gap-2">
        <NameLink href={links.topic(source.cluster, source.topic)}>{source.topic}</NameLink>
        <ArrowRight role="img" aria-label="to" className="text-muted" />
        {request.move?.toOrigin && !request.move.origin ? (
          'where they died'
        ) : (
          <NameLink href={links.topic(destination.cluster, destination.topic)}>{destination.topic}</NameLink>
        )}
        {destination.cluster !== source.cluster && <Tag>on {nameOf(destination.cluster)}</Tag>}
        <span className="ml-auto">
          <Status tone={tone}>{words}</Status>
        </span>
        {(state === 'running' || state === 'paused') && (
          <ActionButton small name="job.cancel" icon={Square} task={() => api.call('job.cancel', target)}>
            Cancel
          </ActionButton>
        )}
        {state !== 'running' && state !== 'done' && (
          <ActionButton small name="job.resume" icon={Play} task={() => api.call('job.resume', target)}>
            {state === 'paused' ? 'Send the rest' : 'Resume'}
          </ActionButton>
        )}
      </div>
      {state !== 'done' && (
        <div className="flex items-center gap-3 text-label whitespace-nowrap text-muted tabular-nums">
          <Bar share={job.scanned / job.total} /> {formatExact(job.scanned)} of {formatExact(job.total)} read
        </div>
      )}
      <p className="wrap-anywhere">{job.receipt}</p>
      {job.waiting && <Notice>{job.waiting}</Notice>}
      {job.error && (
        <Notice tone="critical" action={job.refused && <RefusedActions job={job} refused={job.refused} />}>
          {job.error}
        </Notice>
      )}
      {job.problems.map((problem) => (
        <Notice key={problem} tone="warning">
          {problem}
        </Notice>
      ))}
      <p className="text-label text-muted wrap-anywhere">
        Started by {job.user} at <Time at={job.startedAt} /> ·{' '}
        {terms.map(([name, value]) => `${name}: ${value}`).join(' · ')}
      </p>
    </li>
  );
}

/** What can be done about a message that the destination will not take. */
function RefusedActions({
  job: { id, source },
  refused,
}: {
  job: Job;
  refused: NonNullable<Job['refused']>;
}): ReactNode {
  const resume = (skip: 'message' | 'all') => () =>
    api.call('job.resume', { cluster: source.cluster, job: id, query: { skip } });
  return (
    <>
      <Link
        className={buttonClass({ small: true })}
        href={links.message(source.cluster, { topic: source.topic, ...refused })}
      >
        Open it
      </Link>
      <ActionButton small name="job.resume" icon={SkipForward} task={resume('message')}>
        Skip it and go on
      </ActionButton>
      <ActionButton small name="job.resume" task={resume('all')}>
        Skip all that are refused
      </ActionButton>
    </>
  );
}
