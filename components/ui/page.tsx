import clsx from 'clsx';
import { useId, type ReactNode } from 'react';
import { toneText, type Tone } from './status';

interface PageProps {
  title: string;
  /** Status and tags, beside the title. */
  badges?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badges, description, actions, children }: PageProps): ReactNode {
  return (
    <div className="mx-auto flex max-w-[110rem] flex-col gap-4 p-4 md:px-6 md:py-5">
      <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
        <div className="min-w-0">
          <div className="flex min-h-8 flex-wrap items-center gap-x-2.5 gap-y-1">
            <h1 className="text-title font-semibold wrap-anywhere">{title}</h1>
            {badges}
          </div>
          {description && <p className="text-muted wrap-anywhere">{description}</p>}
        </div>
        {actions && <Toolbar>{actions}</Toolbar>}
      </div>
      {children}
    </div>
  );
}

export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex min-w-0 flex-wrap items-center gap-2">{children}</div>;
}

interface PanelProps {
  title: string;
  note?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Panel({ title, note, actions, className, children }: PanelProps): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className={clsx('card overflow-clip', className)}>
      <div className="flex min-h-10 flex-wrap items-center gap-x-2 gap-y-1 border-b px-3 py-1.5">
        <h2 id={id} className="font-semibold">
          {title}
        </h2>
        <div className="mr-auto text-label text-muted">{note}</div>
        {actions}
      </div>
      {children}
    </section>
  );
}

export function Facts({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="card overflow-clip">
      <dl className="-mr-px -mb-px flex flex-wrap">{children}</dl>
    </div>
  );
}

interface FactProps {
  label: string;
  note?: ReactNode;
  tone?: Tone | false;
  children: ReactNode;
}

export function Fact({ label, note, tone, children }: FactProps): ReactNode {
  return (
    <div className="min-w-0 grow basis-36 border-r border-b px-3 py-2 sm:px-4 sm:py-3">
      <dt className="text-label text-muted">{label}</dt>
      <dd
        className={clsx(
          'truncate text-title sm:mt-1 sm:text-figure font-semibold tabular-nums',
          toneText(tone),
        )}
      >
        {children}
      </dd>
      <dd className="mt-0.5 min-h-4 text-label text-muted">{note}</dd>
    </div>
  );
}

/** Labelled values, one a line. Falsy entries are left out. */
export function Properties({
  entries,
}: {
  entries: (readonly [string, ReactNode] | false | null)[];
}): ReactNode {
  return (
    <dl className="grid grid-cols-[fit-content(45%)_minmax(0,1fr)] items-baseline gap-x-6 gap-y-1.5">
      {entries.map(
        (entry) =>
          entry && (
            <div key={entry[0]} className="contents">
              <dt className="text-muted wrap-anywhere">{entry[0]}</dt>
              <dd className="wrap-anywhere">{entry[1]}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
