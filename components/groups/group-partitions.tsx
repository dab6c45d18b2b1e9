'use client';

import { FileSearch, StepForward } from 'lucide-react';
import Link from 'next/link';
import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { NoMatch, Pager } from '@/components/live/pager';
import { AgeFigure } from '@/components/consumers/lag';
import { Button, buttonClass } from '@/components/ui/button';
import { useDialog } from '@/components/ui/dialog';
import { Exact, Literal, Unknown } from '@/components/ui/figures';
import { formatCount } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Bar, Status } from '@/components/ui/status';
import { LiveTable } from '@/components/ui/table/live-table';
import type { GroupDetail, GroupPartition } from '@/lib/model/api/groups';
import { groupParams } from './params';
import { SkipDialog } from './skip-dialog';

export function GroupPartitions({ group, view }: { group: GroupDetail; view: string }): ReactNode {
  const cluster = useCluster().id;
  const [{ page, sort }, setParams] = useQueryStates(groupParams);
  const [dialog, open] = useDialog();
  const refusal = useRefusals()('group.reset');
  const owners = new Map(group.members.map((member) => [member.id, `${member.clientId} on ${member.host}`]));

  const nextMessage = ({ topic, partition, next, blocked }: GroupPartition) =>
    next !== null &&
    !blocked && (
      <span className="flex gap-1">
        <Link
          href={links.message(cluster, { topic, partition, offset: next })}
          prefetch={false}
          title="Open the next unread message"
          aria-label={`Open the next unread message of partition ${partition}`}
          className={buttonClass({ small: true, variant: 'ghost' }, true)}
        >
          <FileSearch />
        </Link>
        <Button
          small
          icon={StepForward}
          aria-label={`Skip one message of partition ${partition}`}
          refusal={refusal}
          onClick={() =>
            open((props) => (
              <SkipDialog group={group.id} at={{ topic, partition, offset: next }} {...props} />
            ))
          }
        >
          Skip
        </Button>
      </span>
    );

  return (
    <Panel title="Partitions">
      <LiveTable
        label="Partitions of this group"
        height="max-h-96"
        rows={group.partitions}
        idOf={({ topic, partition }) => `${topic}/${partition}`}
        sorting={{ by: sort, onChange: (by) => void setParams({ sort: by as typeof sort, page: 1 }) }}
        view={view}
        empty={
          group.partitionCount > 0 ? (
            <NoMatch what="partitions" search="" onClear={() => void setParams({ page: 1 })} />
          ) : (
            <Empty title="This group has no commits and no assignments" />
          )
        }
        footer={
          <Pager
            noun="partition"
            total={group.partitionCount}
            page={page}
            onChange={(chosen) => void setParams({ page: chosen })}
          />
        }
        columns={[
          {
            header: 'Topic',
            phone: 'auto',
            sort: 'topic',
            cell: (row) => <NameLink href={links.topic(cluster, row.topic)}>{row.topic}</NameLink>,
          },
          { header: 'Partition', phone: 68, width: 80, numeric: true, cell: (row) => row.partition },
          {
            header: 'Owner',
            cell: ({ owner }) =>
              owner === null ? (
                <Unknown why="No member reads it" />
              ) : (
                <span title={owner}>{owners.get(owner) ?? owner}</span>
              ),
          },
          {
            header: 'Committed',
            width: 108,
            numeric: true,
            cell: (row) => <Literal value={row.committed} why="No commit" />,
          },
          { header: 'End', width: 108, numeric: true, cell: (row) => <Literal value={row.endOffset} /> },
          {
            header: 'Lag',
            phone: 76,
            width: 96,
            numeric: true,
            sort: 'lag',
            cell: (row) => <Exact value={row.lag} />,
          },
          {
            header: 'State',
            unlabelled: true,
            width: 148,
            cell: (row) => remark(row) ?? <Bar share={(row.lag ?? 0) / (group.lag ?? 0)} />,
          },
          {
            header: 'Oldest',
            width: 92,
            numeric: true,
            sort: 'age',
            cell: (row) => <AgeFigure age={row.age} />,
          },
          { header: 'Next message', phone: 104, unlabelled: true, width: 116, cell: nextMessage },
        ]}
      />
      {dialog}
    </Panel>
  );
}

function remark({ stuck, blocked, abandoned, beyondEnd, expired, committed }: GroupPartition): ReactNode {
  if (abandoned)
    return (
      <Status tone="info" title="Its lag is not in the total">
        No longer read
      </Status>
    );
  if (blocked) return <Status tone="critical">Open transaction</Status>;
  if (stuck) return <Status tone="critical">Stuck</Status>;
  if (beyondEnd) return <Status tone="warning">Past the end</Status>;
  if (expired > 0)
    return (
      <Status tone="warning" title="Retention deleted these before the group read them">
        {formatCount(expired)} expired
      </Status>
    );
  return committed === null ? <Status tone="unknown">No commit</Status> : null;
}
