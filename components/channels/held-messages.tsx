'use client';

import { ChevronRight, ChevronsLeft, RotateCcw, Trash2 } from 'lucide-react';
import { useQueryState } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { DialogButton, Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { Permitted } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { Confirmation, LossDialog } from '@/components/actions/confirmation';
import { MaskNotice } from '@/components/messages/mask-notice';
import { Payload } from '@/components/messages/payload';
import { Button } from '@/components/ui/button';
import type { Closable } from '@/components/ui/dialog';
import { Checkbox, Field, NumberInput, optionalNumber } from '@/components/ui/field';
import { Exact, Unknown } from '@/components/ui/figures';
import { formatExact } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { Panel } from '@/components/ui/page';
import { Empty, Notice } from '@/components/ui/states';
import type { Column, Columns } from '@/components/ui/table/column';
import { LiveTable } from '@/components/ui/table/live-table';
import { RelativeTime } from '@/components/ui/time';
import { toast } from '@/components/ui/toast';
import type { HeldMessageRow } from '@/lib/model/api/channels';
import type { HeldState } from '@/lib/model/channel';
import { counted } from '@/lib/support/words';
import type { ChannelTarget } from './channel-actions';

export const HELD_WORDS = {
  inFlight: {
    tab: 'In flight',
    noun: 'in-flight message',
    time: 'Times out',
    about: 'Sent to a client, and not yet finished.',
  },
  deferred: {
    tab: 'Deferred',
    noun: 'deferred message',
    time: 'Due',
    about: 'Published or requeued with a delay.',
  },
  dead: {
    tab: 'Dead letters',
    noun: 'dead letter',
    time: 'Died',
    about: 'Out of attempts. Requeueing reaches this channel only.',
  },
  blocked: {
    tab: 'Blocked',
    noun: 'blocking message',
    time: 'Next try',
    about: 'Others wait behind each of these. Discarding one lets the next of its key go.',
  },
} satisfies Record<HeldState, object>;

const CAUSES = { requeued: 'Requeued', timedOut: 'Timed out', disconnected: 'Client left' };

interface HeldProps {
  target: ChannelTarget;
  which: HeldState;
}

export function HeldMessages(props: HeldProps): ReactNode {
  return (
    <Permitted name="channel.held">
      <MaskNotice topic={props.target.topic} />
      <HeldPanel {...props} />
    </Permitted>
  );
}

function HeldPanel({ target, which }: HeldProps): ReactNode {
  const [cursor, setCursor] = useState<string>();
  const [ids, setIds] = useState<string[]>([]);
  const unmask = useQueryState('unmask')[0] ?? undefined;
  const answer = useLive('channel.held', { ...target, query: { which, cursor, unmask } });
  const words = HELD_WORDS[which];

  const actions = answer.data && (
    <HeldActions
      target={target}
      which={which}
      ids={ids}
      total={answer.data.total}
      onDone={() => setIds([])}
    />
  );
  const choice: Column<HeldMessageRow> = {
    header: 'Selected',
    phone: 32,
    unlabelled: true,
    width: 40,
    cell: ({ id, partition, offset }) => (
      <Checkbox
        value={ids.includes(id)}
        onChange={(on) => setIds(on ? [...ids, id] : ids.filter((each) => each !== id))}
      >
        <span className="sr-only">
          Select message {partition}:{offset}
        </span>
      </Checkbox>
    ),
  };
  const toStart = cursor !== undefined && (
    <Button small icon={ChevronsLeft} label="First page" onClick={() => setCursor(undefined)} />
  );

  return (
    <Panel title={words.tab} note={words.about} actions={actions}>
      <Loaded answer={answer}>
        {({ messages, total, next }) => (
          <LiveTable
            label={words.tab}
            view={answer.view}
            hold={ids.length > 0}
            height="max-h-[32rem]"
            rows={messages}
            idOf={(message) => message.id}
            isMarked={(message) => ids.includes(message.id)}
            columns={[choice, ...columns(target, which)]}
            empty={<Empty title={`No ${words.noun}s${cursor ? ' on this page' : ''}`} action={toStart} />}
            footer={
              <>
                {toStart}
                {next !== null && (
                  <Button small icon={ChevronRight} label="Next page" onClick={() => setCursor(next)} />
                )}
                {messages.length < total && `${formatExact(messages.length)} of `}
                {counted(total, words.noun)}
              </>
            }
          />
        )}
      </Loaded>
    </Panel>
  );
}

function columns({ cluster, topic }: ChannelTarget, which: HeldState): Columns<HeldMessageRow> {
  return [
    {
      header: 'Message',
      phone: 88,
      width: 130,
      cell: (row) => (
        <NameLink
          href={links.message(cluster, { topic, ...row })}
        >{`${row.partition}:${row.offset}`}</NameLink>
      ),
    },
    { header: 'Key', width: 150, cell: (row) => <Payload bytes={row.key} nullAs="no key" /> },
    { header: 'Value', phone: 'auto', cell: (row) => <Payload bytes={row.value} nullAs="unreadable" /> },
    which === 'blocked' && {
      header: 'Waiting behind',
      width: 124,
      numeric: true,
      cell: (row) => <Exact value={row.blocking} />,
    },
    {
      header: 'Attempts',
      phone: which === 'dead' ? undefined : 76,
      width: 88,
      numeric: true,
      cell: (row) => <Exact value={row.attempts} />,
    },
    {
      header: 'Last cause',
      phone: which === 'dead' ? 88 : undefined,
      width: 108,
      cell: (row) => (row.lastCause ? CAUSES[row.lastCause] : <Unknown why="It has not failed" />),
    },
    {
      header: HELD_WORDS[which].time,
      width: 120,
      numeric: true,
      cell: (row) => <RelativeTime at={row.at} />,
    },
  ];
}

interface SelectionProps extends HeldProps {
  /** With none chosen, actions take all. */
  ids: string[];
  total: number;
  onDone: () => void;
}

function HeldActions(props: SelectionProps): ReactNode {
  const { target, which, ids, total, onDone } = props;
  const scope = ids.length > 0 ? `${ids.length} selected` : 'all';
  const { noun } = HELD_WORDS[which];
  const refusal = total === 0 && `There are no ${noun}s.`;
  const discard = (dialog: Closable) => (
    <LossDialog
      name="channel.discard"
      call={{ ...target, body: { which, ids: ids.length > 0 ? ids : undefined } }}
      act="Discard"
      title={`Discard ${ids.length > 0 ? counted(ids.length, noun) : `all ${noun}s`} of ${target.channel}`}
      object={target.channel}
      done={({ discarded }) => `Discarded ${counted(discarded, 'message')}.`}
      onDone={onDone}
      {...dialog}
    />
  );
  return (
    <>
      {ids.length > 0 && (
        <Button small variant="ghost" onClick={onDone}>
          Clear selection
        </Button>
      )}
      <DialogButton
        small
        name="channel.requeue"
        icon={RotateCcw}
        refusal={refusal}
        dialog={(dialog) => <RequeueDialog {...props} {...dialog} />}
      >
        Requeue {scope}
      </DialogButton>
      <DialogButton small name="channel.discard" icon={Trash2} refusal={refusal} dialog={discard}>
        Discard {scope}
      </DialogButton>
    </>
  );
}

function RequeueDialog({ target, which, ids, onDone, onClose }: SelectionProps & Closable): ReactNode {
  const [delay, setDelay] = useState('');
  const call = {
    ...target,
    body: { which, ids: ids.length > 0 ? ids : undefined, delayMs: optionalNumber(delay, 1000) },
  };
  const preview = usePreview('channel.requeue', call);
  const { noun } = HELD_WORDS[which];
  async function requeue(reason: string | undefined): Promise<void> {
    const { requeued } = await api.call('channel.requeue', { ...call, reason, seen: preview.data?.seen });
    toast(`Requeued ${counted(requeued, 'message')}.`);
    onDone();
  }
  return (
    <Confirmation
      title={`Requeue ${preview.data ? counted(preview.data.messages, noun) : `${noun}s`}`}
      refusal={preview.refusal}
      submit="Requeue"
      onSubmit={requeue}
      onClose={onClose}
    >
      <Previewed preview={preview}>{({ summary }) => <Notice>{summary}</Notice>}</Previewed>
      {(which === 'inFlight' || which === 'blocked') && (
        <Notice tone="warning">
          A client may still be working on these, and then they are handled twice.
        </Notice>
      )}
      <Field label="Delay in seconds">
        <NumberInput step="any" placeholder="None" value={delay} onChange={setDelay} />
      </Field>
    </Confirmation>
  );
}
