import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { fromTheStart, isFiltered, useMessageParams } from '../params';
import { useOnPublished } from '../published';
import { Histogram } from './histogram';
import { useAggregate } from './use-aggregate';

/** The histogram above the list. Its height is fixed, so that no row moves when it arrives. */
export function MatchesOverTime({ topic }: { topic: string }): ReactNode {
  const [params, setParams] = useMessageParams();
  const counting = useAggregate(topic, { sample: true });
  useOnPublished(topic, () => !isFiltered(params) && counting.again());
  const setRange = (from: string, until: string) =>
    void setParams({ from, until, ...fromTheStart }, { history: 'push' });
  return (
    <section
      aria-label="Matches over time"
      aria-busy={counting.state === 'running'}
      className="border-b px-3 pt-1.5 pb-1"
    >
      <div className="flex h-6 items-center gap-2 text-label text-muted tabular-nums">
        <p className="mr-auto truncate" title={counting.status}>
          {counting.status}
        </p>
        {counting.state === 'running' && (counting.data?.scanned ?? 0) > 0 && (
          <Button small onClick={counting.cancel}>
            Stop counting
          </Button>
        )}
        {counting.state !== 'running' && counting.countAll && (
          <Button small onClick={counting.countAll}>
            Count all
          </Button>
        )}
        {params.until && (
          <Button small onClick={() => setRange('latest', '')}>
            Any time
          </Button>
        )}
      </div>
      <Histogram histogram={counting.data?.histogram} onNarrow={setRange} />
    </section>
  );
}
