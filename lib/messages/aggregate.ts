/** Counts a selection of messages: by a field, over time, by size and by partition, all in one pass. */
import type { EventOf } from '@/lib/model/api/client';
import type { Aggregate, AggregateQuery } from '@/lib/model/api/explorer';
import { type FieldPath, parseFieldPath } from '@/lib/model/field-path';
import { Refusal } from '@/lib/support/refusal';
import { Count } from './explorer/count';
import type { TopicReader } from './reader';
import { countOffsets, type Span } from './scans/partition-reader';
import { progressTimer } from './scans/progress-timer';
import { newestOf, select, type Selected, TRANSACTION_WAIT_MS } from './scans/selection';

const PROGRESS_EVERY_MS = 400;
const SAMPLE = { messages: 250_000, bytes: 64 * 1024 ** 2 };
/** Each may fill a table of groups. */
const MAX_GROUPINGS = 4;

let groupings = 0;

export async function* aggregate(
  reader: TopicReader,
  query: AggregateQuery,
  signal: AbortSignal,
): AsyncIterable<EventOf<'message.aggregate'>> {
  const grouping = { by: pathIn('by', query.by), of: pathIn('of', query.of) };
  const selected = await select(reader, query, TRANSACTION_WAIT_MS.page);
  const spans = query.sample ? await sampleOf(reader, query, selected) : selected.spans;
  const count = new Count(reader, spans, selected, grouping);
  yield { event: 'progress', data: count.result(query) };

  // The count runs at its own pace, so that a client which stalls keeps no table of groups alive.
  if (grouping.by && groupings >= MAX_GROUPINGS)
    throw new Refusal(
      'limit_reached',
      `${MAX_GROUPINGS} groupings are already running. Try again when one has ended.`,
    );
  const leaving = new AbortController();
  groupings += Number(Boolean(grouping.by));
  const done = count
    .run(AbortSignal.any([signal, leaving.signal]))
    .then(() => count.finish(query))
    .finally(() => (groupings -= Number(Boolean(grouping.by))));
  try {
    const isProgressDue = progressTimer(PROGRESS_EVERY_MS);
    let result: Aggregate | undefined;
    while (!(result = await Promise.race([done, count.nextStep()]))) {
      if (isProgressDue()) yield { event: 'progress', data: count.result(query) };
    }
    yield { event: 'done', data: result };
  } finally {
    leaving.abort();
  }
}

function pathIn(field: string, text: string | undefined): FieldPath | undefined {
  const path = text ? parseFieldPath(text) : undefined;
  if (path || !text) return path;
  throw new Refusal(
    'invalid_request',
    `${field}: Name a field, such as key, partition, headers.error or value.customer.country.`,
  );
}

/** The newest part of a selection that is too large for a quick look. */
async function sampleOf(reader: TopicReader, query: AggregateQuery, { spans }: Selected): Promise<Span[]> {
  const most = Math.ceil(
    Math.min(SAMPLE.messages, SAMPLE.bytes / (reader.outline().bytesPerMessage ?? 1024)),
  );
  if (countOffsets(spans) <= most) return spans;
  return newestOf(
    query.until ? (await select(reader, { ...query, assumeOrdered: true }, 0)).spans : spans,
    most,
  );
}
