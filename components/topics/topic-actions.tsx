'use client';

import { CopyPlus, Eraser, Plus, RotateCcw, Scissors, Trash2 } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { ActionButton, Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { useOnward } from '@/components/live/use-onward';
import { Confirmation, LossDialog } from '@/components/actions/confirmation';
import { mixedPause } from '@/components/health/health';
import { PauseButton } from '@/components/actions/pause-button';
import { MoveDialog } from '@/components/moves/move-dialog';
import { buttonClass } from '@/components/ui/button';
import { useDialog, type Closable } from '@/components/ui/dialog';
import { Field, NumberInput } from '@/components/ui/field';
import { Menu } from '@/components/ui/menu';
import { Notice } from '@/components/ui/states';
import { toast } from '@/components/ui/toast';
import type { TopicDetail } from '@/lib/model/api/topics';
import { looksLikeDeadLetters } from '@/lib/model/names';
import { counted, few } from '@/lib/support/words';
import { DeleteRecordsDialog } from './delete-records-dialog';

export function TopicActions({ topic, publish }: { topic: TopicDetail; publish: ReactNode }): ReactNode {
  const { id, can } = useCluster();
  const goOn = useOnward();
  const refusalOf = useRefusals();
  const [dialog, open] = useDialog();
  const target = { cluster: id, topic: topic.name };

  const grow = () => open((props) => <GrowDialog topic={topic} {...props} />);
  const empty = () =>
    open((props) => (
      <LossDialog
        name="topic.empty"
        call={target}
        act="Empty topic"
        object={topic.name}
        done={`Emptied ${topic.name}.`}
        {...props}
      />
    ));
  const remove = () =>
    open((props) => (
      <LossDialog
        name="topic.delete"
        call={target}
        act="Delete topic"
        object={topic.name}
        done={`Deleted ${topic.name}.`}
        onDone={() => goOn(links.section(id, 'topics'))}
        {...props}
      />
    ));

  return (
    <>
      {can('log') && looksLikeDeadLetters(topic.name) && (
        <Link
          href={links.topic(id, topic.name, { tab: 'messages', view: 'groups' })}
          prefetch={false}
          className={buttonClass()}
        >
          <RotateCcw /> Replay by cause
        </Link>
      )}
      {publish}
      {can('pausing') && (
        <PauseButton
          kind="topic"
          target={target}
          paused={topic.paused}
          mixed={mixedPause(topic.byNode) !== null}
        />
      )}
      <Menu
        items={[
          can('partitions') && {
            label: 'Add partitions',
            icon: Plus,
            refusal: refusalOf('topic.grow'),
            run: grow,
          },
          can('reassignments') && {
            label: 'Change replica count',
            icon: CopyPlus,
            refusal: refusalOf('move.start'),
            run: () =>
              open((props) => (
                <MoveDialog
                  goal={{ goal: 'replicas', topic: topic.name, replicas: topic.replicas ?? 1 }}
                  {...props}
                />
              )),
          },
          can('trimming') && {
            label: 'Delete old messages',
            icon: Scissors,
            danger: true,
            refusal: refusalOf('topic.deleteRecords'),
            run: () => open((props) => <DeleteRecordsDialog topic={topic.name} {...props} />),
          },
          can('emptying') && {
            label: 'Empty topic',
            icon: Eraser,
            danger: true,
            refusal: refusalOf('topic.empty'),
            run: empty,
          },
          {
            label: 'Delete topic',
            icon: Trash2,
            danger: true,
            refusal: refusalOf('topic.delete'),
            run: remove,
          },
        ]}
      />
      {dialog}
    </>
  );
}

export function PausedNotice({ topic }: { topic: TopicDetail }): ReactNode {
  const { id: cluster, can } = useCluster();
  const channels = topic.channels.filter((channel) => !channel.paused);
  const groups = can('groupPausing') ? topic.groups.filter((group) => !group.paused) : [];
  const elsewhere = [...new Set(groups.flatMap(({ topics }) => topics))].filter(
    (name) => name !== topic.name,
  );
  const running = channels.length + groups.length;

  async function pauseConsumers(): Promise<void> {
    for (const { name } of channels)
      await api.call('channel.pause', { cluster, topic: topic.name, channel: name });
    for (const { id } of groups) await api.call('group.pause', { cluster, group: id });
    toast(`Paused ${counted(running, 'consumer')}. Resume each on its own page.`);
  }

  const action = running > 0 && (
    <ActionButton small name="channel.pause" task={pauseConsumers}>
      Pause {counted(running, 'consumer')} too
    </ActionButton>
  );
  return (
    <Notice tone="paused" action={action}>
      This topic holds back what is published from now on. Its consumers still get what came before the pause.
      {elsewhere.length > 0 &&
        ` Pausing a group stops it on all its topics, so ${few(elsewhere)} would go unread too.`}
    </Notice>
  );
}

function GrowDialog({ topic, onClose }: Closable & { topic: TopicDetail }): ReactNode {
  const [typed, setTyped] = useState(String(topic.partitionCount + 1));
  const total = Number(typed);
  const call = { cluster: useCluster().id, topic: topic.name, body: { total } };
  const preview = usePreview('topic.grow', typed ? call : null);
  async function grow(reason: string | undefined): Promise<void> {
    await api.call('topic.grow', { ...call, reason, seen: preview.data?.seen });
    toast(`${topic.name} now has ${counted(total, 'partition')}.`);
  }
  return (
    <Confirmation
      title={`Add partitions to ${topic.name}`}
      submit="Add partitions"
      refusal={preview.refusal}
      onSubmit={grow}
      onClose={onClose}
    >
      <Field
        label="Total partitions"
        hint={`It has ${topic.partitionCount} now. Partitions can’t be removed again.`}
      >
        <NumberInput required min={topic.partitionCount + 1} value={typed} onChange={setTyped} />
      </Field>
      {typed && <Previewed preview={preview}>{({ summary }) => <Notice>{summary}</Notice>}</Previewed>}
    </Confirmation>
  );
}
