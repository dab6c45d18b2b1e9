'use client';

import { ArrowUp, Hand, Radio } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Permitted, useCluster } from '@/components/live/cluster';
import { useFeed } from '@/components/live/feed';
import { PublishCommands } from '@/components/overview/first-steps';
import { Button } from '@/components/ui/button';
import { formatExact } from '@/components/ui/format';
import { Empty, Failure, Notice } from '@/components/ui/states';
import { Status } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { ComparisonProvider } from './explorer/comparison';
import { MessagePanel, StoredMessagePanel } from './message-panel';
import { MessageTable, positionOf } from './message-table';
import { COLUMN_VALUE_BYTES, filterOf, isFiltered, LIST_VALUE_BYTES, useMessageParams } from './params';
import { SearchForm } from './search-form';
import { TAIL_ROWS, useTail, type TailedMessage, type TailState } from './use-tail';
import { MaskNotice } from './mask-notice';

/** Without a log, what the tail brought is all that can ever be shown of a message. */
const STREAMED_VALUE_BYTES = 32 * 1024;

export function Tail({ topic }: { topic: string }): ReactNode {
  return (
    <Permitted name="message.tail">
      <MaskNotice topic={topic} />
      <SearchForm topic={topic} />
      <ComparisonProvider>
        <Feed topic={topic} />
      </ComparisonProvider>
    </Permitted>
  );
}

function Feed({ topic }: { topic: string }): ReactNode {
  const { id: cluster, traits } = useCluster();
  const [params] = useMessageParams();
  // Fixed at the start, since a change would begin a new tail.
  const [listBytes] = useState(params.column.length > 0 ? COLUMN_VALUE_BYTES : LIST_VALUE_BYTES);
  const maxValueBytes = traits.messages.position ? listBytes : STREAMED_VALUE_BYTES;
  const tail = useTail({ cluster, topic, query: { ...filterOf(params), maxValueBytes } });
  return (
    <>
      {tail.error && <Failure error={tail.error} onRetry={tail.restart} />}
      {tail.lost && (
        <Notice tone="warning">The tail lost its connection, and is trying again. {tail.lost.reason}</Notice>
      )}
      {tail.gaps && !tail.lost && (
        <Notice>
          The tail was disconnected {tail.gaps.count > 1 ? `${tail.gaps.count} times` : 'once'} between{' '}
          <Time at={tail.gaps.from} /> and <Time at={tail.gaps.until} />. What was published meanwhile is not
          listed here{traits.messages.position && ', but is under Messages'}.
        </Notice>
      )}
      {tail.problem && <Notice tone="warning">{tail.problem}</Notice>}
      {tail.skipped.map(({ node, reason }) => (
        <Notice key={node} tone="warning">
          Not listening on {node}: {reason}
        </Notice>
      ))}
      <Rows key={tail.id} topic={topic} tail={tail} />
    </>
  );
}

function Rows({ topic, tail }: { topic: string; tail: TailState }): ReactNode {
  const [params, setParams] = useMessageParams();
  const [streamed, setStreamed] = useState<TailedMessage>();
  const [scrolled, setScrolled] = useState(false);
  const [pressing, setPressing] = useState(false);
  const [holdPressed, setHoldPressed] = useState(false);
  const [jumps, setJumps] = useState(0);
  const { pausedAt } = useFeed();

  // Rows follow the live edge only while the user isn't reading them.
  const holding =
    holdPressed ||
    scrolled ||
    pressing ||
    pausedAt !== null ||
    params.message !== '' ||
    streamed !== undefined;
  const [held, setHeld] = useState<TailState>();
  if (holding !== (held !== undefined)) setHeld(holding ? tail : undefined);
  const shown = held ?? tail;
  const waiting = tail.received - shown.received;

  function jumpToNewest(): void {
    setHeld(tail);
    setScrolled(false);
    setJumps(jumps + 1);
  }

  return (
    <div
      className="card overflow-clip"
      onPointerDown={() => setPressing(true)}
      onClick={() => setPressing(false)}
      onPointerLeave={() => setPressing(false)}
    >
      <div className="flex min-h-10 flex-wrap items-center gap-x-3 border-b py-1.5 pr-2 pl-3">
        {tail.listening ? (
          <Status tone={holding ? 'paused' : 'ok'}>{holding ? 'Holding' : 'Listening'}</Status>
        ) : (
          <Status tone="unknown">{tail.error ? 'Stopped' : tail.lost ? 'Reconnecting' : 'Connecting'}</Status>
        )}
        <p className="mr-auto text-muted tabular-nums">
          {formatExact(tail.received)} received
          {tail.received > TAIL_ROWS && `, the newest ${formatExact(TAIL_ROWS)} kept`}
          {tail.dropped > 0 && `, ${formatExact(tail.dropped)} skipped to keep up`}
        </p>
        {waiting > 0 && (
          <Button small icon={ArrowUp} className="tabular-nums" onClick={jumpToNewest}>
            {formatExact(waiting)} new
          </Button>
        )}
        <Button
          small
          icon={Hand}
          aria-pressed={holdPressed}
          title="Keeps this list still. Consumers are not affected."
          onClick={() => setHoldPressed(!holdPressed)}
        >
          Hold
        </Button>
      </div>
      <MessageTable
        key={jumps}
        label="Live messages"
        rows={shown.messages}
        idOf={(message) => String(message.arrival)}
        isMarked={(message) => message === streamed || positionOf(message) === params.message}
        onScroll={(topPx) => setScrolled(topPx > 0)}
        onOpen={(message) =>
          message.offset === null ? setStreamed(message) : void setParams({ message: positionOf(message) })
        }
        empty={
          tail.error ? (
            <Empty icon={Radio} title="The tail is not listening" />
          ) : (
            <Empty
              icon={Radio}
              title={isFiltered(params) ? 'Waiting for a message that matches' : 'Waiting for messages'}
              action={!isFiltered(params) && <PublishCommands topic={topic} />}
            >
              They appear here as they are published. Watching takes nothing from consumers.
            </Empty>
          )
        }
      />
      {streamed ? (
        <MessagePanel topic={topic} message={streamed} onClose={() => setStreamed(undefined)} />
      ) : (
        <StoredMessagePanel topic={topic} />
      )}
    </div>
  );
}
