import clsx from 'clsx';
import { RotateCw, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';
import { CopyButton } from './copy';
import { StatusIcon, toneWash, type Tone } from './status';
import { withFieldInWords } from './field-words';

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="mx-auto flex max-w-xl flex-col items-center gap-1 px-4 py-8 text-center">
      {Icon && (
        <span className="mb-2 grid size-9 place-items-center rounded-lg border bg-page text-muted">
          <Icon className="size-4" />
        </span>
      )}
      <p className="font-medium wrap-anywhere">{title}</p>
      {children && <div className="text-muted wrap-anywhere">{children}</div>}
      {action && <div className="mt-3 max-w-full">{action}</div>}
    </div>
  );
}

export function Notice({
  tone = 'info',
  action,
  children,
}: {
  tone?: Tone;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div
      className={clsx(
        'flex flex-wrap items-center gap-x-3 gap-y-2 rounded-md border px-3 py-2',
        toneWash(tone),
      )}
    >
      <div className="flex min-w-0 grow basis-56 gap-2">
        <StatusIcon tone={tone} />
        <div className="min-w-0 wrap-anywhere">{children}</div>
      </div>
      {action && <div className="flex flex-wrap gap-2">{action}</div>}
    </div>
  );
}

export function Failure({ error, onRetry }: { error: Error; onRetry?: () => void }): ReactNode {
  const actions = onRetry && (
    <>
      <CopyButton text={error.message} what="the error" />
      <Button small icon={RotateCw} onClick={onRetry}>
        Retry
      </Button>
    </>
  );
  return (
    <div role="alert">
      <Notice tone="critical" action={actions}>
        {withFieldInWords(error)}
      </Notice>
    </div>
  );
}

/** Stays invisible for 200 ms, so that a quick load shows no flash. */
export function Skeleton({ className = 'h-32' }: { className?: string }): ReactNode {
  return (
    <div
      role="status"
      aria-label="Loading"
      className={clsx('animate-appear-late rounded-md bg-raised', className)}
    />
  );
}
