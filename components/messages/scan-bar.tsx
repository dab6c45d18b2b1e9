import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Failure, Notice } from '@/components/ui/states';
import { Bar } from '@/components/ui/status';
import type { ScanProgress } from '@/lib/model/api/messages';
import type { Stream } from './use-stream';

interface ScanBarProps {
  stream: Stream<unknown>;
  progress: ScanProgress | undefined;
  /** How much was read, in words. */
  status: string;
  /** For reads that are over too soon for a bar and a button. */
  brief?: boolean;
  children?: ReactNode;
}

/** The top row of a card whose contents come from a scan. */
export function ScanBar({ stream, progress, status, brief, children }: ScanBarProps): ReactNode {
  const running = stream.state === 'running';
  return (
    <div className="flex min-h-10 flex-wrap items-center gap-2 border-b py-1.5 pr-2 pl-3">
      <p role="status" aria-busy={running} className="mr-auto text-muted tabular-nums">
        {status} {running && progress?.waiting}
      </p>
      {running && (!brief || progress?.waiting) && (
        <>
          <span className="w-32">{progress && <Bar share={progress.scanned / progress.total} />}</span>
          <Button small onClick={stream.cancel}>
            Cancel
          </Button>
        </>
      )}
      {children}
    </div>
  );
}

export function ScanProblems({
  stream,
  problems = [],
}: {
  stream: Stream<unknown>;
  problems?: string[];
}): ReactNode {
  return (
    <>
      {stream.error && <Failure error={stream.error} onRetry={stream.again} />}
      {problems.map((problem) => (
        <Notice key={problem} tone="warning">
          {problem}
        </Notice>
      ))}
    </>
  );
}
