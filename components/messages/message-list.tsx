'use client';

import { ChevronLeft, ChevronRight, Inbox, SearchX } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { PublishCommands } from '@/components/overview/first-steps';
import { Button } from '@/components/ui/button';
import { formatBytes, formatExact } from '@/components/ui/format';
import { useZone } from '@/components/ui/preferences';
import { Empty, Notice, Skeleton } from '@/components/ui/states';
import type { EventOf, QueryOf } from '@/lib/model/api/client';
import type { Message, PageEnd, ScanProgress } from '@/lib/model/api/messages';
import { counted } from '@/lib/support/words';
import { MatchesOverTime } from './explorer/matches-over-time';
import { MessageTable, positionOf } from './message-table';
import {
  COLUMN_VALUE_BYTES,
  filterOf,
  fromTheStart,
  isFiltered,
  isWholeTopic,
  LIST_VALUE_BYTES,
  type MessageParams,
  noFilter,
  parsePosition,
  selectionOf,
  useMessageParams,
} from './params';
import { useOnPublished } from './published';
import { ScanBar, ScanProblems } from './scan-bar';
import { describeRange } from './selection-words';
import { type Stream, useStream } from './use-stream';

interface Found {
  messages: Message[];
  progress?: ScanProgress;
  end?: PageEnd;
}

function gather(found: Found, { event, data }: EventOf<'message.search'>): Found {
  if (event === 'messages') return { ...found, messages: [...found.messages, ...data] };
  return event === 'progress' ? { ...found, progress: data } : { ...found, progress: data, end: data };
}

function queryOf(params: MessageParams): QueryOf<'message.search'> {
  const at = parsePosition(params.at);
  return {
    ...filterOf(params),
    from: params.from,
    until: params.until || undefined,
    assumeOrdered: params.assumeOrdered || undefined,
    ...(at && { partition: at.partition, from: at.offset }),
    cursor: params.cursor || undefined,
    maxValueBytes: params.column.length > 0 ? COLUMN_VALUE_BYTES : LIST_VALUE_BYTES,
  };
}

export function MessageList({
  topic,
  onHeldBack,
}: {
  topic: string;
  onHeldBack: (held: boolean) => void;
}): ReactNode {
  const [params, setParams] = useMessageParams();
  const query = queryOf(params);
  const search = useStream(
    'message.search',
    { cluster: useCluster().id, topic, query },
    { messages: [] },
    gather,
  );
  const { messages, progress, end } = search.data;
  const { next = null, previous = null, openTransaction = false } = end ?? {};
  const filtered = isFiltered(params);
  const at = parsePosition(params.at);
  const range = describeRange(
    at ? { partition: at.partition, from: at.offset } : selectionOf(params),
    useZone(),
  );
  // A search may have taken long, so only a plain list is read again.
  useOnPublished(topic, () => !filtered && search.again());
  useEffect(() => onHeldBack(openTransaction), [onHeldBack, openTransaction]);

  return (
    <>
      <ScanProblems stream={search} problems={end?.problems} />
      {at && (
        <Notice
          action={
            <Button small onClick={() => void setParams(fromTheStart)}>
              List the whole topic
            </Button>
          }
        >
          The link starts this list in {range}. A search covers the whole topic.
        </Notice>
      )}
      <div className="card overflow-clip">
        {!at && <MatchesOverTime topic={topic} />}
        <ScanBar
          stream={search}
          progress={progress}
          brief={!filtered && !params.until}
          status={describe(search, params, range)}
        >
          <Button
            small
            icon={ChevronLeft}
            label="Previous page"
            refusal={!previous && 'There is no page before this one.'}
            onClick={() => void setParams({ cursor: previous })}
          />
          <Button
            small
            icon={ChevronRight}
            label="Next page"
            refusal={!next && 'There is no page after this one.'}
            onClick={() => void setParams({ cursor: next })}
          />
        </ScanBar>
        <MessageTable
          label="Messages"
          rows={messages}
          idOf={positionOf}
          isMarked={(message) => positionOf(message) === params.message}
          empty={
            end ? (
              <NothingFound topic={topic} end={end} />
            ) : (
              search.state === 'running' && <Skeleton className="h-40 rounded-none" />
            )
          }
          onOpen={(message) => void setParams({ message: positionOf(message) })}
        />
      </div>
    </>
  );
}

function NothingFound({ topic, end: { nearMiss, problems } }: { topic: string; end: PageEnd }): ReactNode {
  const [params, setParams] = useMessageParams();
  if (isFiltered(params)) {
    const actions = (
      <span className="flex flex-wrap justify-center gap-2">
        {nearMiss?.fix && (
          <Button variant="primary" onClick={() => void setParams({ ...nearMiss.fix, ...fromTheStart })}>
            Correct it and search
          </Button>
        )}
        <Button onClick={() => void setParams({ ...noFilter, ...fromTheStart })}>Clear the filter</Button>
      </span>
    );
    return (
      <Empty
        icon={SearchX}
        title={problems.length > 0 ? 'No match in what could be read' : 'No message matches'}
        action={actions}
      >
        {nearMiss?.message}
      </Empty>
    );
  }
  if (problems.length > 0 || !isWholeTopic(params))
    return <Empty icon={Inbox} title="No messages in this part of the topic" />;
  return <Empty icon={Inbox} title="No messages here" action={<PublishCommands topic={topic} />} />;
}

/** Says plainly how much was read, so that "no match" is never taken for more than it is. */
function describe(
  { state, data: { messages, progress, end } }: Stream<Found>,
  params: MessageParams,
  range: string,
): string {
  if (state === 'failed') return 'The search failed.';
  if (!isFiltered(params)) {
    if (state === 'running') return 'Reading…';
    return (
      counted(messages.length, 'message') +
      (state === 'cancelled' ? '. Cancelled, so there may be more.' : '')
    );
  }
  const found = counted(messages.length, 'match', 'matches');
  const read = progress
    ? `${found} in ${formatExact(progress.scanned)} of ${counted(progress.total, 'message')} (${formatBytes(progress.scannedBytes)}).`
    : `${found}.`;
  if (state === 'running') return `Searching… ${read}`;
  if (state === 'cancelled') return `${read} Cancelled, so there may be more.`;
  if (!end?.complete) return `${read} Not complete${end?.next ? ': the next page goes on from here.' : '.'}`;
  if (params.cursor) return `${read} That is the end of the range.`;
  return `${read} ${range ? `Only this was searched: ${range}.` : 'The search is complete.'}`;
}
