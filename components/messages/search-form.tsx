'use client';

import { CaseSensitive, ListFilter, Regex } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { WITHOUT_PARTITIONS } from '@/components/live/list-params';
import { useFetched, useLive } from '@/components/live/use-api';
import { Button } from '@/components/ui/button';
import {
  Checkbox,
  Field,
  FilterInput,
  Input,
  NumberInput,
  Select,
  TIME_RULE,
  TimeField,
  useTypedTime,
} from '@/components/ui/field';
import { Toolbar } from '@/components/ui/page';
import { useZone } from '@/components/ui/preferences';
import { useForm } from '@/components/ui/use-form';
import { formatTime, type Zone } from '@/components/ui/zoned-time';
import { toast } from '@/components/ui/toast';
import { FieldSuggestions } from './explorer/field-suggestions';
import { fromTheStart, useMessageParams, type MessageParams } from './params';

const LISTED_PARTITIONS = 64;

/** Makes what is typed the search, and gives it. Where it cannot, it says why and gives nothing. */
export type ApplyTyped = () => MessageParams | undefined;

interface SearchFormProps {
  topic: string;
  /** The tail has no start or end. */
  ranged?: boolean;
  /** Called on each search, even one that changes nothing. */
  onSearch?: () => void;
  children?: (applyTyped: ApplyTyped) => ReactNode;
}

function draftOf(params: MessageParams, zone: Zone) {
  const { text, ignoreCase, regex, key, header, filter, decoder, partition, from, until, assumeOrdered } =
    params;
  const typed = (at: string) =>
    Number.isNaN(Date.parse(at)) ? '' : formatTime(Date.parse(at), zone, 'millisecond').replace(/\.000$/, '');
  const start = /^\d+$/.test(from) ? 'offset' : /^\d/.test(from) ? 'time' : from;
  const range = {
    start,
    offset: start === 'offset' ? from : '',
    time: start === 'time' ? typed(from) : '',
    until: typed(until),
    assumeOrdered,
  };
  return { text, ignoreCase, regex, key, header, filter, decoder, partition: `${partition ?? ''}`, ...range };
}

/** A scan is costly, so what is typed reaches the URL only when the form is sent. */
export function SearchForm({ topic, ranged, onSearch, children }: SearchFormProps): ReactNode {
  const [params, setParams] = useMessageParams();
  const applied = draftOf(params, useZone());
  const { values, bind, change } = useForm(applied);
  const extras = [params.key, params.header, params.filter, params.decoder, ranged && params.until].filter(
    Boolean,
  ).length;
  const [expanded, setExpanded] = useState(extras > 0);
  // A link, the Back button or a click on a field changed the search. No filter may work unseen.
  const [seen, setSeen] = useState(JSON.stringify(applied));
  if (seen !== JSON.stringify(applied)) {
    setSeen(JSON.stringify(applied));
    change(applied);
    if (extras > 0) setExpanded(true);
  }
  const [time, until] = [useTypedTime(values.time), useTypedTime(values.until)];
  const refusal =
    ranged && ((values.start === 'time' && !time) || (values.until !== '' && !until)) && TIME_RULE;

  const { id: cluster, can } = useCluster();
  const target = { cluster, topic };
  const suggestions = useId();
  const detail = useLive('topic.get', { ...target, query: WITHOUT_PARTITIONS }).data;
  const decoders = useFetched('format.list', target).data?.decoders ?? [];
  const partitionCount = detail?.partitionCount ?? 0;
  const consumers = [...(detail?.channels ?? []), ...(detail?.groups ?? [])];

  function search(changes: Partial<typeof values> = {}): MessageParams | undefined {
    const { start, offset, text, ignoreCase, regex, key, header, filter, decoder, partition, assumeOrdered } =
      { ...values, ...changes };
    const from = start === 'time' ? time : start === 'offset' ? offset : start;
    change(changes);
    if (!from && ranged) return undefined;
    const typed = {
      ...{ text, ignoreCase, regex, key, header, filter, decoder },
      partition: partition ? Number(partition) : null,
      ...(ranged && from && { from, until: until ?? '', assumeOrdered }),
    };
    void setParams({ ...typed, ...fromTheStart });
    return { ...params, ...typed };
  }

  const applyTyped: ApplyTyped = () => {
    if (JSON.stringify(values) === JSON.stringify(applied)) return params;
    const typed = refusal ? undefined : search();
    if (!typed) toast(refusal || 'Give the offset to start from.', { tone: 'info' });
    return typed;
  };

  return (
    <form
      role="search"
      aria-label="Messages"
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        if (refusal) return;
        search();
        onSearch?.();
      }}
    >
      <Toolbar>
        <FilterInput label="Text in a key, value or header" className="min-w-56 flex-1" {...bind('text')} />
        <Button
          icon={CaseSensitive}
          label="Ignore case"
          aria-pressed={values.ignoreCase}
          onClick={() => search({ ignoreCase: !values.ignoreCase })}
        />
        <Button
          icon={Regex}
          label="Regular expression"
          aria-pressed={values.regex}
          onClick={() => search({ regex: !values.regex })}
        />
        {ranged && (
          <Select
            aria-label="Start from"
            className="w-40"
            value={values.start}
            onChange={(start) => search({ start })}
            options={[
              ['latest', 'Newest first'],
              ['earliest', 'Oldest first'],
              ['time', 'From a time'],
              ['offset', 'From an offset'],
              ...consumers.map(({ kind, name }) => [`${kind}:${name}`, `Unread by ${kind} ${name}`] as const),
            ]}
          />
        )}
        {ranged && values.start === 'offset' && (
          <NumberInput
            required
            aria-label="Offset"
            placeholder="Offset"
            className="w-28"
            {...bind('offset')}
          />
        )}
        {partitionCount > LISTED_PARTITIONS && (
          <NumberInput
            aria-label="Partition"
            placeholder="Any partition"
            max={partitionCount - 1}
            className="w-32"
            {...bind('partition')}
          />
        )}
        {partitionCount > 1 && partitionCount <= LISTED_PARTITIONS && (
          <Select
            aria-label="Partition"
            value={values.partition}
            onChange={(partition) => search({ partition })}
            options={[
              ['', 'All partitions'],
              ...Array.from({ length: partitionCount }, (_, id) => [`${id}`, `Partition ${id}`] as const),
            ]}
          />
        )}
        <Button icon={ListFilter} aria-expanded={expanded} onClick={() => setExpanded(!expanded)}>
          Filters{extras > 0 && ` (${extras})`}
        </Button>
        <Button type="submit" variant="primary" refusal={refusal}>
          {ranged ? 'Search' : 'Apply'}
        </Button>
        {children?.(applyTyped)}
      </Toolbar>
      <div className="card grid gap-3 p-3 empty:hidden sm:grid-cols-2 lg:grid-cols-4">
        {ranged && values.start === 'time' && <TimeField required label="From" {...bind('time')} />}
        {ranged && (expanded || values.start === 'time') && (
          <TimeField label={values.start === 'latest' ? 'Back to' : 'Until'} {...bind('until')} />
        )}
        {expanded && (
          <>
            <Field label="Key is">
              <Input {...bind('key')} />
            </Field>
            <Field label="Has header">
              <Input placeholder="name, or name=value" {...bind('header')} />
            </Field>
            <Field label="Read values as">
              <Select
                options={[
                  ['', 'Whatever their bytes say'],
                  ...decoders.map(({ id, label }) => [id, label] as const),
                ]}
                {...bind('decoder')}
              />
            </Field>
            <div className="col-span-full">
              <Field label="Expression" hint="CEL over key, value, headers, partition, offset and timestamp.">
                <Input
                  className="mono"
                  placeholder={'value.total > 100 && key.startsWith("eu-")'}
                  list={suggestions}
                  {...bind('filter')}
                />
                {can('log') && <FieldSuggestions id={suggestions} topic={topic} typed={values.filter} />}
              </Field>
            </div>
          </>
        )}
        {ranged && values.until !== '' && values.start !== 'latest' && (
          <div className="col-span-full">
            <Checkbox {...bind('assumeOrdered')}>
              Stop at the first later message: faster, but it misses any whose time is out of order
            </Checkbox>
          </div>
        )}
      </div>
    </form>
  );
}
