'use client';

import { ChevronLeft, ChevronRight, Inbox, SearchX, Tags } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Permitted, useCluster } from '@/components/live/cluster';
import { PublishCommands } from '@/components/overview/first-steps';
import { Button } from '@/components/ui/button';
import { formatBytes, formatExact } from '@/components/ui/format';
import { Empty, Failure, Notice, Skeleton } from '@/components/ui/states';
import { Bar } from '@/components/ui/status';
import { counted } from '@/lib/support/words';
import { BulkMenu } from './bulk-menu';
import { HeaderTally } from './header-tally';
import { StoredMessagePanel } from './message-panel';
import { MessageTable, positionOf } from './message-table';
import { filterOf, isFiltered, isWholeTopic, LIST_VALUE_BYTES, noFilter, useMessageParams } from './params';
import { useOnPublished } from './published';
import { SearchForm } from './search-form';
import { useScan, type Scan } from './use-scan';

export function Browser({ topic }: { topic: string }): ReactNode {
  return (
    <Permitted name="message.search">
      <Results topic={topic} />
    </Permitted>
  );
}

function Results({ topic }: { topic: string }): ReactNode {
  const [params, setParams] = useMessageParams();
  const range = { from: params.from, until: params.until || undefined, cursor: params.cursor || undefined };
  const scan = useScan({
    cluster: useCluster().id,
    topic,
    query: { ...filterOf(params), ...range, maxValueBytes: LIST_VALUE_BYTES },
  });
  const filtered = isFiltered(params);
  const [tallied, setTallied] = useState(false);
  // A search may have taken long, so only a plain list is read again.
  useOnPublished(topic, () => !filtered && scan.again());
  const { next = null, previous = null, problems = [] } = scan.end ?? {};

  function nothingFound(): ReactNode {
    if (scan.state !== 'done') return scan.state === 'running' && <Skeleton className="h-40 rounded-none" />;
    if (filtered)
      return (
        <Empty
          icon={SearchX}
          title="No message matches"
          action={
            <Button onClick={() => void setParams({ ...noFilter, cursor: '' })}>Clear the filter</Button>
          }
        />
      );
    if (problems.length > 0 || !isWholeTopic(params))
      return <Empty icon={Inbox} title="No messages in this part of the topic" />;
    return <Empty icon={Inbox} title="No messages here" action={<PublishCommands topic={topic} />} />;
  }

  return (
    <>
      <SearchForm ranged topic={topic} onSearch={scan.again}>
        <BulkMenu topic={topic} onImported={scan.again} />
      </SearchForm>
      {scan.error && <Failure error={scan.error} onRetry={scan.again} />}
      {problems.map((problem) => (
        <Notice key={problem} tone="warning">
          {problem}
        </Notice>
      ))}
      <div className="card overflow-clip">
        <div className="flex min-h-10 flex-wrap items-center gap-2 border-b py-1.5 pr-2 pl-3">
          <p role="status" aria-busy={scan.state === 'running'} className="mr-auto text-muted tabular-nums">
            {describe(scan, filtered, params.cursor !== '')}
          </p>
          {scan.state === 'running' && filtered && (
            <>
              <span className="w-32">
                {scan.progress && <Bar share={scan.progress.scanned / scan.progress.total} />}
              </span>
              <Button small onClick={scan.cancel}>
                Cancel
              </Button>
            </>
          )}
          {scan.messages.some(({ headers }) => headers.length > 0) && (
            <Button small icon={Tags} aria-pressed={tallied} onClick={() => setTallied(!tallied)}>
              By header
            </Button>
          )}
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
        </div>
        {tallied && (
          <HeaderTally
            messages={scan.messages}
            onChoose={(header) => void setParams({ header, cursor: '' })}
          />
        )}
        <MessageTable
          label="Messages"
          rows={scan.messages}
          idOf={positionOf}
          isMarked={(message) => positionOf(message) === params.message}
          empty={nothingFound()}
          onOpen={(message) => void setParams({ message: positionOf(message) })}
        />
      </div>
      <StoredMessagePanel topic={topic} />
    </>
  );
}

/** Says plainly how much was read, so that "no match" is never taken for more than it is. */
function describe({ state, messages, progress, end }: Scan, filtered: boolean, paged: boolean): string {
  if (state === 'failed') return 'The search failed.';
  if (!filtered) return state === 'running' ? 'Reading…' : counted(messages.length, 'message');
  const found = counted(messages.length, 'match', 'matches');
  const read = progress
    ? `${found} in ${formatExact(progress.scanned)} of ${counted(progress.total, 'message')} (${formatBytes(progress.scannedBytes)}).`
    : `${found}.`;
  if (state === 'running') return `Searching… ${read}`;
  if (state === 'cancelled') return `${read} Cancelled, so there may be more.`;
  if (end?.complete) return `${read} ${paged ? 'That is the end of the range.' : 'The search is complete.'}`;
  return `${read} Not complete${end?.next ? ': the next page goes on from here.' : '.'}`;
}
