'use client';

import { useQuery } from '@tanstack/react-query';
import { sumBy } from 'es-toolkit';
import { useState, type ReactNode } from 'react';
import { Confirmation } from '@/components/actions/confirmation';
import { Dialog, type Closable } from '@/components/ui/dialog';
import { Notice, Skeleton } from '@/components/ui/states';
import { StatusIcon, type Tone } from '@/components/ui/status';
import { ApiError } from '@/lib/model/api/client';
import { sideBySide } from '@/lib/support/side-by-side';
import { counted, messageOf } from '@/lib/support/words';
import type { BulkAction, Planned } from './bulk-action';

/** A browser opens six connections to a host, and the live stream holds one. */
const AT_ONCE = { atOnce: 5 };

interface Line {
  name: string;
  tone: Tone;
  text: string;
  planned?: Planned;
}

interface BulkDialogProps<Row> extends Closable {
  action: BulkAction<Row>;
  noun: string;
  rows: Row[];
  nameOf: (row: Row) => string;
  onDone: () => void;
}

/** One preview and one confirmation for many rows, and then a result for each. */
export function BulkDialog<Row>({
  action,
  noun,
  rows,
  nameOf,
  onDone,
  onClose,
}: BulkDialogProps<Row>): ReactNode {
  const [values, setValues] = useState(action.form?.initial ?? []);
  const [results, setResults] = useState<Line[]>();
  const isComplete = !values.includes('');
  const { data: lines } = useQuery({
    queryKey: ['preview', action.needs, rows.map(nameOf), values],
    enabled: isComplete && !results,
    gcTime: 0,
    staleTime: Infinity,
    queryFn: ({ signal }) =>
      sideBySide(rows, AT_ONCE, async (row): Promise<Line> => {
        signal.throwIfAborted();
        try {
          const planned = await action.plan(row, values);
          return { name: nameOf(row), tone: 'info', text: planned.summary, planned };
        } catch (error) {
          return { name: nameOf(row), tone: 'warning', text: `Left out. ${messageOf(error)}` };
        }
      }),
  });
  const ready = lines?.flatMap(({ planned }) => planned ?? []) ?? [];
  const title = `${action.verb} ${counted(rows.length, noun)}`;

  async function run(reason: string | undefined): Promise<void> {
    setResults(await sideBySide(lines!, AT_ONCE, (line) => carryOut(line, reason)));
    onDone();
  }

  if (results) {
    const done = results.filter(({ tone }) => tone === 'ok').length;
    return (
      <Dialog wide title={title} onClose={onClose}>
        <Notice tone={done === results.length ? 'ok' : 'warning'}>
          Done for {done} of {counted(results.length, noun)}.
        </Notice>
        <Lines label="Results" lines={results} />
      </Dialog>
    );
  }
  const messages = sumBy(ready, (each) => each.messages ?? 0);
  const isPartial = ready.some((each) => each.messages === null);
  const loses = action.irreversible === true || messages > 0;
  return (
    <Confirmation
      wide
      staysOpen
      title={title}
      submit={action.verb}
      danger={loses}
      typed={loses ? counted(ready.length, noun) : undefined}
      refusal={
        !isComplete
          ? 'Complete the form first.'
          : !lines
            ? 'Waiting for the preview.'
            : ready.length === 0 && 'Nothing can be done.'
      }
      onSubmit={run}
      onClose={onClose}
    >
      {action.form?.fields(values, setValues)}
      {(messages > 0 || isPartial) && (
        <Notice tone="critical">
          In all, this concerns {isPartial && 'at least '}
          {counted(messages, 'message')}.
        </Notice>
      )}
      {lines ? <Lines label="Preview" lines={lines} /> : isComplete && <Skeleton className="h-16" />}
    </Confirmation>
  );
}

async function carryOut(line: Line, reason: string | undefined): Promise<Line> {
  if (!line.planned) return line;
  try {
    await line.planned.run(reason);
    return { ...line, tone: 'ok', text: 'Done.' };
  } catch (error) {
    const isHeld = error instanceof ApiError && error.code === 'approval_required';
    return {
      ...line,
      tone: isHeld ? 'paused' : 'critical',
      text: isHeld ? 'It waits for a second person.' : messageOf(error),
    };
  }
}

function Lines({ label, lines }: { label: string; lines: Line[] }): ReactNode {
  return (
    <ul aria-label={label} tabIndex={0} className="card max-h-72 divide-y overflow-y-auto">
      {lines.map(({ name, tone, text }) => (
        <li key={name} className="flex gap-2 px-3 py-1.5 wrap-anywhere">
          <StatusIcon tone={tone} />
          <p>
            <strong className="block font-semibold">{name}</strong> {text}
          </p>
        </li>
      ))}
    </ul>
  );
}
