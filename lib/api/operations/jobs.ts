import { randomUUID } from 'node:crypto';
import { whatIsLeftBehind } from '@/lib/messages/jobs/carry-over';
import type { GroupPlace } from '@/lib/messages/jobs/job-record';
import { previewCopy, selectWhole } from '@/lib/messages/jobs/preview';
import type { TopicReader } from '@/lib/messages/reader';
import type { CopyRequest, Job } from '@/lib/model/api/jobs';
import type { Partitioning } from '@/lib/model/api/messages';
import { unmaskingOf } from '@/lib/model/grants';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { invalidField, Refusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';
import { facet, findCluster, findTopic, findTopicNow } from '../lookup';
import type { Call, Operations } from '../operation';
import { withoutSought } from '../read-trail';
import { choosePartitioner, connectCopy, readerFor } from '../readers';

function groupPlaces(topic: TopicTracker, spans: { partition: number }[]): GroupPlace[] {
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

/** The destination's own keys decide. One that is empty will hold the same keys as the source, from the same producers. */
async function partitioningOf(
  call: Call<'job.copy'>,
  target: ManagedCluster,
  isEmpty: boolean,
): Promise<Partitioning | null> {
  const { keepPartitions, destination, partitioner } = call.body;
  if (keepPartitions) return null;
  const own = await choosePartitioner({ ...call, managed: target, params: destination }, partitioner);
  const inherited =
    own && isEmpty && !partitioner && !own.detected ? await choosePartitioner(call, undefined) : null;
  return inherited?.detected
    ? { ...inherited, reason: 'The destination is empty, and the source’s keys agree with it.' }
    : own;
}

function maskNote({ topic, isMasked }: TopicReader, { destination }: CopyRequest): string {
  return isMasked
    ? `${destination.topic} lacks the masks of ${topic}, so it gets masked JSON in place of the original bytes.`
    : `${destination.topic} lacks the masks of ${topic}, so its readers will see the masked fields.`;
}

function shownTo({ services, identity }: Pick<Call<'job.get'>, 'services' | 'identity'>, job: Job): Job {
  const { source, request, user } = job;
  const seesAll = user === identity.user || unmaskingOf(identity.grants, source) === 'always';
  if (seesAll || !services.masks.of(source)) return job;
  return { ...job, request: { ...request, selection: withoutSought(request.selection) } };
}

export const jobOperations = {
  'job.copy': async (call) => {
    const { managed, params, body: request, services, identity, binding, change } = call;
    const source = { cluster: managed.id, topic: params.topic };
    const reader = readerFor(call, request.selection, 'bulk');
    const unmasked = !reader.isMasked && services.masks.of(source) !== undefined;
    const { isMaskedAlike } = connectCopy(services, { source, request, user: identity.user, unmasked });
    const target = findCluster(services, request.destination.cluster);
    const from = findTopic(managed, params);
    await target.collector.settle({ eager: true });
    const to = await findTopicNow(target, request.destination);
    const repeated = services.jobs.list(managed.id).some(({ id }) => id === request.id);
    if (!repeated) checkFit(request, from, to);
    if (request.moveGroups) facet(target, 'groups');

    // After a preview, the copy takes the offsets that the preview read, whatever has been published since.
    const sourceId = await reader.log.identify(params.topic);
    if ((await binding.pin(() => sourceId)) !== sourceId)
      throw new Refusal('conflict', `${params.topic} was created again after the preview. Take a new one.`);
    const selected = await binding.pin(() => selectWhole(reader, request.selection));
    const partitioning = await binding.pin(() => partitioningOf(call, target, to.messages === 0));
    const { spans, heldBack } = selected;
    const places = request.moveGroups ? groupPlaces(from, spans) : [];
    const maskNotes = isMaskedAlike?.() ? [] : [maskNote(reader, request)];
    const leftBehind = whatIsLeftBehind(managed.traits, target.traits, request);
    change.before = null;
    return {
      preview: async () => {
        const preview = await previewCopy(reader, selected, request, call.signal);
        return {
          ...preview,
          summary: [preview.summary, ...leftBehind, ...maskNotes].join(' '),
          groups: [...new Set(places.map(({ group }) => group))],
          partitioning,
        };
      },
      apply: () => {
        const id = request.id ?? randomUUID();
        const { partitions } = to.snapshot;
        change.after = { ...request, id, ...(unmasked && { selection: withoutSought(request.selection) }) };
        return services.jobs.start({
          id,
          source,
          request,
          user: identity.user,
          unmasked,
          spans,
          places,
          copiedUpTo: Object.fromEntries(partitions.map(({ id, endOffset }) => [id, endOffset ?? 0])),
          placing: partitioning
            ? { partitioner: partitioning.partitioner, partitions: partitions.length }
            : undefined,
          problems: [
            ...heldBack.map((problem) => `${problem} Those are not copied.`),
            ...(reader.isMasked ? maskNotes : []),
          ],
        });
      },
    };
  },

  'job.list': (call) => ({ jobs: call.services.jobs.list(call.managed.id).map((job) => shownTo(call, job)) }),

  'job.get': (call) => shownTo(call, call.services.jobs.get(call.managed.id, call.params.job)),

  'job.cancel': async (call) =>
    shownTo(call, await call.services.jobs.cancel(call.managed.id, call.params.job)),

  'job.resume': async (call) => {
    const { managed, params, query, services, change } = call;
    if (query.skip) change.after = { skip: query.skip };
    return shownTo(call, await services.jobs.resume(managed.id, params.job, query.skip));
  },
} satisfies Partial<Operations>;
