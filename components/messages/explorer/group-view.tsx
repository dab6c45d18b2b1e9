'use client';

import { Group, SearchX } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Field, Input } from '@/components/ui/field';
import { formatExact } from '@/components/ui/format';
import { Empty, Skeleton } from '@/components/ui/states';
import { useForm } from '@/components/ui/use-form';
import type { Aggregate, FieldSummary } from '@/lib/model/api/explorer';
import { looksLikeDeadLetters } from '@/lib/model/names';
import { counted } from '@/lib/support/words';
import { useMessageParams } from '../params';
import { ScanBar, ScanProblems } from '../scan-bar';
import { FieldSuggestions } from './field-suggestions';
import { formatFigure, GroupTable, type Measure } from './group-table';
import { useAggregate } from './use-aggregate';
import { useFields } from './use-fields';

const SUGGESTED = 8;
const ABOUT_FAILURE = /error|exception|reason|cause|status/i;

/** Fields with few values make good groups, and those that tell of failures are what people come for. */
function likelyGroupings(fields: FieldSummary[]): string[] {
  const rank = ({ path, distinct, messages }: FieldSummary) =>
    (ABOUT_FAILURE.test(path) ? 0 : 2) + (distinct === 1 ? 1 : distinct / messages);
  const ranked = fields.toSorted((a, b) => rank(a) - rank(b)).map(({ path }) => path);
  return [...ranked.slice(0, SUGGESTED), 'partition'];
}

export function GroupView({ topic }: { topic: string }): ReactNode {
  const [{ by: chosen, of }, setParams] = useMessageParams();
  const suggested = likelyGroupings(useFields(topic));
  const cause = looksLikeDeadLetters(topic) && !of && suggested.find((path) => ABOUT_FAILURE.test(path));
  const by = chosen || cause || '';
  return (
    <>
      <div className="card flex flex-col gap-3 p-3">
        <div role="group" aria-label="Fields to group by" className="flex min-h-6 flex-wrap gap-1.5">
          {suggested.map((path) => (
            <Button
              key={path}
              small
              aria-pressed={path === by}
              className="max-w-full"
              onClick={() => void setParams({ by: path })}
            >
              <span className="mono truncate">{path}</span>
            </Button>
          ))}
        </div>
        <GroupingForm key={`${by} ${of}`} topic={topic} by={by} />
      </div>
      {by || of ? (
        <Groups topic={topic} by={by} of={of} />
      ) : (
        <div className="card">
          <Empty icon={Group} title="Choose a field to group by">
            Every message that matches the search is counted.
          </Empty>
        </div>
      )}
    </>
  );
}

function GroupingForm({ topic, by }: { topic: string; by: string }): ReactNode {
  const [{ of }, setParams] = useMessageParams();
  const { values, bind } = useForm({ by, of });
  const id = useId();
  return (
    <form
      aria-label="Grouping"
      className="grid items-end gap-3 sm:grid-cols-[1fr_1fr_auto]"
      onSubmit={(event) => {
        event.preventDefault();
        void setParams({ by: values.by.trim(), of: values.of.trim() });
      }}
    >
      <Field label="Group by field">
        <Input className="mono" placeholder="value.country" list={`${id}-by`} {...bind('by')} />
        <FieldSuggestions id={`${id}-by`} topic={topic} typed={values.by} />
      </Field>
      <Field label="Sum, minimum and maximum of">
        <Input className="mono" placeholder="value.total" list={`${id}-of`} {...bind('of')} />
        <FieldSuggestions id={`${id}-of`} topic={topic} typed={values.of} />
      </Field>
      <Button type="submit">Count</Button>
    </form>
  );
}

function Groups({ topic, by, of }: { topic: string; by: string; of: string }): ReactNode {
  const [sort, setSort] = useState<Measure>('count');
  const counting = useAggregate(topic, {
    by: by || undefined,
    of: of || undefined,
    sort: of ? sort : undefined,
  });
  const { data } = counting;
  return (
    <>
      <ScanProblems stream={counting} problems={data?.problems} />
      <div className="card overflow-clip">
        <ScanBar stream={counting} progress={data} status={counting.status} />
        {data?.matched ? (
          <>
            <GroupTable
              topic={topic}
              field={by}
              aggregate={data}
              measure={of ? { value: sort, onChange: setSort } : undefined}
            />
            <p className="border-t px-3 py-2 text-muted tabular-nums first:border-0">
              {describeTotals(data, of)}
            </p>
          </>
        ) : counting.state === 'running' ? (
          <Skeleton className="h-40 rounded-none" />
        ) : (
          counting.state === 'done' && <Empty icon={SearchX} title="No messages to count" />
        )}
      </div>
    </>
  );
}

function describeTotals({ groups, groupCount, undercount, overall }: Aggregate, of: string): string {
  const { numbers, sum, min, max } = overall;
  return [
    groupCount === null
      ? `There are too many groups to keep, so the rarest were forgotten. A count may be short by ${formatExact(undercount)}, and the other figures may lack as many messages.`
      : groupCount > 0 &&
        `${groups.length < groupCount ? `The first ${groups.length} of ` : ''}${counted(groupCount, 'group')}.`,
    of &&
      (numbers === 0
        ? `No message has a number in ${of}.`
        : `Of ${counted(numbers, 'number')} in all, the sum is ${formatFigure(sum)}, the minimum ${formatFigure(min)} and the maximum ${formatFigure(max)}.`),
  ]
    .filter(Boolean)
    .join(' ');
}
