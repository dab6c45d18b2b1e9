import { randomUUID } from 'node:crypto';
import type { GroupPlace } from '@/lib/messages/jobs/job-record';
import type { Span } from '@/lib/messages/partition-scan';
import { describeFilterFailure, isFiltered } from '@/lib/messages/matcher';
import { type LogReader, show } from '@/lib/messages/reader';
import { Scan } from '@/lib/messages/scan';
import { selectAll } from '@/lib/messages/selection';
import type { CopyPreview, CopyRequest } from '@/lib/model/api/jobs';
import type { StoredMessage } from '@/lib/model/message';
import { amount, counted } from '@/lib/support/words';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';
import { invalidField } from '@/lib/support/refusal';
import { facet, findCluster, findTopic, findTopicNow } from '../lookup';
import type { Operations } from '../operation';
import { connectCopy } from '../readers';

const DRY_RUN_MS = 10_000;
const SAMPLE_MESSAGES = 5;
const SAMPLE_BYTES = 1024;

function groupPlaces(topic: TopicTracker, spans: Span[]): GroupPlace[] {
  const copied = new Set(spans.map(({ partition }) => partition));
  return topic.groups.flatMap(({ snapshot }) =>
    snapshot.partitions.flatMap(({ topic: name, partition, committed }) =>
      name === topic.subject.name && committed !== null && copied.has(partition)
        ? [{ group: snapshot.id, partition, committed, copiedTo: null }]
        : [],
    ),
  );
}

function checkFit(
  { keepPartitions, moveGroups }: CopyRequest,
  source: TopicTracker,
  destination: TopicTracker,
): void {
  const [needed, present] = [source, destination].map(({ snapshot }) => snapshot.partitions.length) as [
    number,
    number,
  ];
  if (keepPartitions && present < needed)
    throw invalidField(
      'keepPartitions',
      `The destination needs ${counted(needed, 'partition')}, and has ${present}.`,
    );
  if (moveGroups && !keepPartitions)
    throw invalidField('moveGroups', 'Positions can only move with keepPartitions.');
  // Otherwise the groups would skip what the destination already holds.
  if (moveGroups && destination.messages !== 0)
    throw invalidField('moveGroups', 'Positions can only move to a topic that is empty.');
}

async function rehearse(
  reader: LogReader,
  spans: Span[],
  { destination, limit, selection }: CopyRequest,
  signal: AbortSignal,
): Promise<Omit<CopyPreview, 'groups'>> {
  const scan = new Scan(reader, spans);
  const sample: StoredMessage[] = [];
  for await (const found of scan.run({ signal, messages: limit, deadlineMs: Date.now() + DRY_RUN_MS })) {
    sample.push(...found.slice(0, SAMPLE_MESSAGES - sample.length));
  }
  const { matched, scanned, total } = scan.progress;
  const complete = (scan.exhausted || matched === limit) && scan.problems.length === 0;
  const rest = isFiltered(selection)
    ? `, in the first ${amount(scanned)} of ${amount(total)}`
    : `, and up to ${amount(Math.min(total, limit ?? total))}`;
  const count = complete ? counted(matched, 'message') : `at least ${counted(matched, 'message')}${rest},`;
  const summary = [
    `This copies ${count} to ${destination.topic} on ${destination.cluster}.`,
    ...scan.problems.slice(0, 1),
    ...describeFilterFailure(scan.filterFailure),
  ].join(' ');
  return { summary, matched, scanned, total, complete, sample: await show(reader, sample, SAMPLE_BYTES) };
}

export const jobOperations = {
  'job.copy': async ({ managed, params, body: request, services, identity, signal, change }) => {
    const source = { cluster: managed.id, topic: params.topic };
    const { reader } = connectCopy(services, { source, request });
    const target = findCluster(services, request.destination.cluster);
    const from = findTopic(managed, params);
    await target.collector.settle({ eager: true });
    const to = await findTopicNow(target, request.destination);
    const repeated = services.jobs.list(managed.id).some(({ id }) => id === request.id);
    if (!repeated) checkFit(request, from, to);
    if (request.moveGroups) facet(target, 'groups');
    const spans = await selectAll(reader, from, request.selection);
    const places = request.moveGroups ? groupPlaces(from, spans) : [];
    change.before = null;
    return {
      preview: async () => ({
        ...(await rehearse(reader, spans, request, signal)),
        groups: [...new Set(places.map(({ group }) => group))],
      }),
      apply: () => {
        const id = request.id ?? randomUUID();
        const copiedUpTo = Object.fromEntries(
          to.snapshot.partitions.map(({ id, endOffset }) => [id, endOffset ?? 0]),
        );
        change.after = { ...request, id };
        return services.jobs.start({ id, source, request, user: identity.user, spans, places, copiedUpTo });
      },
    };
  },

  'job.list': ({ managed, services }) => ({ jobs: services.jobs.list(managed.id) }),

  'job.get': ({ managed, params, services }) => services.jobs.get(managed.id, params.job),

  'job.cancel': ({ managed, params, services }) => services.jobs.cancel(managed.id, params.job),

  'job.resume': ({ managed, params, services }) => services.jobs.resume(managed.id, params.job),
} satisfies Partial<Operations>;
