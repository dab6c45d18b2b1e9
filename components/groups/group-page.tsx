'use client';

import { Copy, Eraser, RotateCcw, Trash2 } from 'lucide-react';
import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { DialogButton } from '@/components/live/actions';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { LoadedPage } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { useOnward } from '@/components/live/use-onward';
import { LossDialog } from '@/components/actions/confirmation';
import { CHARTS, HistoryCharts } from '@/components/charts/history-charts';
import { LagFacts, VerdictNotice } from '@/components/consumers/lag';
import { PauseButton } from '@/components/actions/pause-button';
import { SubjectFindings } from '@/components/health/subject-findings';
import { CopyButton } from '@/components/ui/copy';
import { useDialog } from '@/components/ui/dialog';
import { Exact } from '@/components/ui/figures';
import { Menu } from '@/components/ui/menu';
import { Fact, Facts, Page } from '@/components/ui/page';
import { Tag } from '@/components/ui/status';
import type { GroupDetail } from '@/lib/model/api/groups';
import { FailedMessages } from './failed-messages';
import { GroupHeatmap } from './group-heatmap';
import { GroupPartitions } from './group-partitions';
import { Members } from './members';
import { groupParams, groupQuery } from './params';
import { ResetDialog } from './reset-dialog';
import { CopyOffsetsDialog, ForgetTopicDialog } from './repair-dialogs';
import { ArmedNotice } from './resetting';

const PAUSE_LIMITS =
  'Its members have given up their partitions. Consumers that assign their own partitions are not stopped.';

export function GroupPage({ id }: { id: string }): ReactNode {
  const { id: cluster, can, traits } = useCluster();
  const [params] = useQueryStates(groupParams);
  const answer = useLive('group.get', { cluster, group: id, query: groupQuery(params) });
  return (
    <LoadedPage
      title={id}
      parent={{ href: links.section(cluster, 'consumers'), label: 'consumers' }}
      answer={answer}
    >
      {(group) => (
        <Page title={id} badges={<Badges group={group} />} actions={<GroupActions group={group} />}>
          <VerdictNotice
            consumer={
              group.paused && !traits.has.liveResets ? { ...group, explanation: PAUSE_LIMITS } : group
            }
          />
          <ArmedNotice group={group} />
          <SubjectFindings
            subject={{ kind: 'group', name: id }}
            health={group.health}
            blockedOn={group.verdict === 'blocked' ? group.topics : undefined}
          />
          <Facts>
            <LagFacts consumer={group} label="Lag" />
            <Fact label="Members" note={group.protocol && `${group.protocol} strategy`}>
              <Exact value={group.clientCount} />
            </Fact>
          </Facts>
          {can('groupDeadLetters') && <FailedMessages id={id} />}
          <GroupHeatmap group={group} />
          <GroupPartitions group={group} view={answer.view} />
          <HistoryCharts
            subject={{ kind: 'group', name: id }}
            charts={[{ ...CHARTS.backlog, title: 'Lag' }, CHARTS.throughput, CHARTS.age]}
          />
          <Members group={group} />
        </Page>
      )}
    </LoadedPage>
  );
}

function Badges({ group }: { group: GroupDetail }): ReactNode {
  return (
    <>
      <CopyButton text={group.id} what="the id" />
      <Tag>{group.type === 'consumer' ? 'group' : `${group.type} group`}</Tag>
      <Tag title="The cluster’s word for its state">{group.state}</Tag>
      {group.paused && <Tag>paused</Tag>}
      {group.pausing && <Tag title="Some members still read">pausing</Tag>}
    </>
  );
}

function GroupActions({ group }: { group: GroupDetail }): ReactNode {
  const { id: cluster, can } = useCluster();
  const goOn = useOnward();
  const [dialog, open] = useDialog();
  const refusalOf = useRefusals();
  const hasCommits = group.type !== 'share';
  const target = { cluster, group: group.id };
  const remove = () =>
    open((props) => (
      <LossDialog
        name="group.delete"
        call={target}
        act="Delete group"
        object={group.id}
        done={`Deleted ${group.id}.`}
        onDone={() => goOn(links.section(cluster, 'consumers'))}
        {...props}
      />
    ));
  return (
    <>
      <DialogButton
        name="group.reset"
        icon={RotateCcw}
        refusal={!hasCommits && 'A share group has no commits.'}
        dialog={(props) => <ResetDialog group={group} {...props} />}
      >
        Reset offsets
      </DialogButton>
      {can('groupPausing') && (
        <PauseButton kind="group" target={target} paused={group.paused || group.pausing} />
      )}
      <Menu
        items={[
          hasCommits && {
            label: 'Copy offsets to another group',
            icon: Copy,
            refusal: refusalOf('group.copyOffsets'),
            run: () => open((props) => <CopyOffsetsDialog group={group.id} {...props} />),
          },
          hasCommits &&
            can('groupRepairs') && {
              label: 'Delete the offsets of one topic',
              icon: Eraser,
              danger: true,
              refusal: refusalOf('group.forgetTopic'),
              run: () => open((props) => <ForgetTopicDialog group={group} {...props} />),
            },
          {
            label: 'Delete group',
            icon: Trash2,
            danger: true,
            refusal: refusalOf('group.delete'),
            run: remove,
          },
        ]}
      />
      {dialog}
    </>
  );
}
