'use client';

import { Eye, MoveRight, RotateCw, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { ActionButton, DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { Permitted } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { useFetched } from '@/components/live/use-api';
import { MaskNotice } from '@/components/messages/mask-notice';
import { MessagePanel } from '@/components/messages/message-panel';
import { MessageTable } from '@/components/messages/message-table';
import { filterOf, useMessageParams } from '@/components/messages/params';
import { SearchForm } from '@/components/messages/search-form';
import { Select } from '@/components/ui/field';
import { Exact } from '@/components/ui/figures';
import { formatExact } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { Panel, Toolbar } from '@/components/ui/page';
import { Empty, Notice } from '@/components/ui/states';
import { Table } from '@/components/ui/table/table';
import type { Message } from '@/lib/model/api/messages';
import type { Peek as Seen, QueueDetail } from '@/lib/model/api/queues';
import { counted } from '@/lib/support/words';
import { MoveDialog } from './move-dialog';
import type { QueueTarget } from './params';

const LIMITS = [20, 1000, 10_000].map((limit) => [String(limit), `The first ${formatExact(limit)}`] as const);
const REASONS: Partial<Record<string, string>> = {
  rejected: 'Rejected by a consumer',
  expired: 'Expired',
  maxlen: 'Over the length limit',
  delivery_limit: 'Over the delivery limit',
};

interface PeekProps {
  target: QueueTarget;
  queue: QueueDetail;
}

/** A queue gives up what it shows, so nothing is read until the user asks. */
export function Peek(props: PeekProps): ReactNode {
  const settings = useFetched('queue.settings', props.target);
  return (
    <Permitted name="message.tail">
      <Loaded answer={settings}>
        {({ closedBecause, returnRisk }) =>
          closedBecause ? <Notice>{closedBecause}</Notice> : <Look {...props} risk={returnRisk} />
        }
      </Loaded>
    </Permitted>
  );
}

function Look({ target, queue, risk }: PeekProps & { risk: string | null }): ReactNode {
  const selection = filterOf(useMessageParams()[0]);
  const [limit, setLimit] = useState(queue.dead ? '1000' : '20');
  const [look, setLook] = useState<{ filter: string; seen: Seen }>();
  // What was seen through another filter says nothing about this one.
  const filter = JSON.stringify(selection);
  const seen = look?.filter === filter ? look.seen : undefined;
  const name = risk ? 'queue.rotate' : 'queue.peek';
  const take = async () =>
    setLook({
      filter,
      seen: await api.call(name, { ...target, body: { ...selection, limit: Number(limit) } }),
    });
  return (
    <>
      <MaskNotice topic={queue.name} />
      <SearchForm topic={queue.name} />
      <Notice tone={risk ? 'warning' : undefined}>
        {risk
          ? `${risk} So Sluice rotates it instead: each message that you look at is copied to the back of the queue, and only then taken off the front. That changes their order, unless you look at all.`
          : 'A peek takes messages for a moment and puts them back. They come back marked as redelivered.'}
      </Notice>
      <Toolbar>
        <Select aria-label="How many" options={LIMITS} value={limit} onChange={setLimit} />
        <ActionButton name={name} variant="primary" icon={risk ? RotateCw : Eye} task={take}>
          {risk ? 'Rotate and look' : 'Peek'}
        </ActionButton>
        <DialogButton
          name="queue.move"
          icon={MoveRight}
          dialog={(props) => <MoveDialog target={target} queue={queue} selection={selection} {...props} />}
        >
          {queue.dead ? 'Replay dead letters' : 'Move messages'}
        </DialogButton>
      </Toolbar>
      {seen?.problems.map((problem) => (
        <Notice key={problem} tone="warning">
          {problem}
        </Notice>
      ))}
      {seen && seen.deadLetters.length > 0 && (
        <Panel title="Dead letters by cause" note={`Of the ${formatExact(seen.looked)} that were looked at`}>
          <Table
            label="Dead letters by cause"
            height="max-h-64"
            rows={seen.deadLetters}
            idOf={({ reason, origin }) => `${reason} ${origin}`}
            columns={[
              {
                header: 'Died in',
                phone: 'auto',
                cell: ({ origin }) => (
                  <NameLink href={links.topic(target.cluster, origin)}>{origin}</NameLink>
                ),
              },
              { header: 'Cause', phone: 'auto', cell: ({ reason }) => REASONS[reason] ?? reason },
              {
                header: 'Messages',
                phone: 56,
                width: 100,
                numeric: true,
                cell: ({ count }) => <Exact value={count} />,
              },
              {
                header: 'Replay',
                unlabelled: true,
                phone: 92,
                width: 112,
                cell: ({ reason, origin }) => (
                  <DialogButton
                    small
                    name="queue.move"
                    icon={Undo2}
                    dialog={(props) => (
                      <MoveDialog
                        target={target}
                        queue={queue}
                        selection={selection}
                        death={{ reason, origin }}
                        {...props}
                      />
                    )}
                  >
                    Replay
                  </DialogButton>
                ),
              },
            ]}
          />
        </Panel>
      )}
      {seen && <Messages topic={queue.name} seen={seen} />}
    </>
  );
}

function Messages({
  topic,
  seen: { messages, matched, looked, ready },
}: {
  topic: string;
  seen: Seen;
}): ReactNode {
  const [opened, setOpened] = useState<Message>();
  const extent =
    looked === ready
      ? 'That is all that was ready.'
      : `The other ${ready === null ? 'messages' : formatExact(Math.max(0, ready - looked))} were not looked at.`;
  return (
    <div className="card overflow-clip">
      <p role="status" className="border-b px-3 py-2 text-muted">
        {counted(matched, 'match', 'matches')} in {counted(looked, 'message')}
        {matched > messages.length && `, of which ${messages.length} are shown`}. {extent}
      </p>
      <MessageTable
        label="Messages"
        rows={messages}
        idOf={(message) => String(messages.indexOf(message))}
        isMarked={(message) => message === opened}
        empty={<Empty title={looked > 0 ? 'None of them matches' : 'No message is ready'} />}
        onOpen={setOpened}
      />
      {opened && <MessagePanel topic={topic} message={opened} onClose={() => setOpened(undefined)} />}
    </div>
  );
}
