import { useState } from 'react';
import { useCluster } from '@/components/live/cluster';
import { formatExact } from '@/components/ui/format';
import { useZone } from '@/components/ui/preferences';
import type { QueryOf } from '@/lib/model/api/client';
import type { Aggregate } from '@/lib/model/api/explorer';
import { counted } from '@/lib/support/words';
import { isFiltered, selectionOf, useMessageParams } from '../params';
import { describeRange } from '../selection-words';
import { type Stream, useStream } from '../use-stream';

export interface Counting extends Stream<Aggregate | undefined> {
  /** How much was counted, in words. */
  status: string;
  /** Present while only a sample of the selection has been counted. */
  countAll: (() => void) | undefined;
}

/** Counts the messages that the URL selects. With `sample`, it reads all of a large topic only when asked to. */
export function useAggregate(topic: string, options: QueryOf<'message.aggregate'>): Counting {
  const [params] = useMessageParams();
  const selection = selectionOf(params);
  const [wholeOf, setWholeOf] = useState<string>();
  const sample = (options.sample && wholeOf !== JSON.stringify(selection)) || undefined;
  const stream = useStream<'message.aggregate', Aggregate | undefined>(
    'message.aggregate',
    { cluster: useCluster().id, topic, query: { ...selection, ...options, sample } },
    undefined,
    (_, { data }) => data,
  );
  const isSample = stream.data !== undefined && stream.data.total < stream.data.inRange;
  return {
    ...stream,
    status: describe(stream, isFiltered(params), describeRange(selection, useZone())),
    countAll: isSample ? () => setWholeOf(JSON.stringify(selection)) : undefined,
  };
}

function describe({ state, data }: Stream<Aggregate | undefined>, filtered: boolean, range: string): string {
  if (state === 'failed') return 'The count failed.';
  if (!data) return state === 'running' ? 'Counting…' : 'Cancelled.';
  const { matched, scanned, total, inRange, complete } = data;
  const found = filtered ? counted(matched, 'match', 'matches') : counted(matched, 'message');
  if (complete && state === 'done') return `Counted all: ${found}${range && ` (${range})`}.`;
  if (state === 'running') return `Counting… ${found} in ${formatExact(scanned)} of ${formatExact(total)}.`;
  if (state === 'cancelled')
    return `Cancelled, with ${found} in ${formatExact(scanned)} of ${formatExact(total)}.`;
  return total < inRange
    ? `A sample: ${found} in the newest ${formatExact(total)} of ${formatExact(inRange)}.`
    : `Not complete: ${found} in what could be read.`;
}
