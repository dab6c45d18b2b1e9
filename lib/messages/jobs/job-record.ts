import { capitalize } from 'es-toolkit';
import { z } from 'zod';
import { type Job, job } from '@/lib/model/api/jobs';
import { partitioner } from '@/lib/model/api/messages';
import { amount, counted, few } from '@/lib/support/words';
import { countOffsets } from '../scans/partition-reader';

/** Where a group stood in the source, and, once the copy has come that far, where that is in the destination. */
const groupPlace = z.object({
  group: z.string(),
  partition: z.number(),
  committed: z.number(),
  copiedTo: z.number().nullable(),
});
export type GroupPlace = z.infer<typeof groupPlace>;

/** All that is needed to go on with a job after a restart. */
export const jobRecord = job
  .omit({ receipt: true, scanned: true, partitioner: true })
  .partial({ refused: true, skipped: true, waiting: true })
  .extend({
    /** Of the topic that the spans are in, once the copy has begun. */
    sourceId: z.string().optional(),
    /** What is left to copy. */
    spans: z.array(z.object({ partition: z.number(), low: z.number(), high: z.number() })),
    /** The size of the batch that was sent and not yet acknowledged. */
    unconfirmed: z.number(),
    /** As `partition:offset`: the messages within `spans` that were acknowledged or skipped, and must not be sent. */
    settled: z.array(z.string()).optional(),
    /** Whether to skip each message that the destination refuses, without stopping. */
    skipsAll: z.boolean().optional(),
    /** Whether it was started by someone who saw behind the source's masks. */
    unmasked: z.boolean().optional(),
    /** How keys choose their partitions in the destination. */
    placing: z.object({ partitioner, partitions: z.number() }).optional(),
    places: z.array(groupPlace),
    /** By partition: the destination's offset after the last copy. */
    copiedUpTo: z.record(z.string(), z.number()),
  });
export type JobRecord = z.infer<typeof jobRecord>;

export function describeJob(record: JobRecord): Job {
  const { source, request, state, copied, possiblyRepeated, movedGroups, problems } = record;
  const { refused = null, skipped = 0, placing } = record;
  const scanned = record.total - countOffsets(record.spans);
  const { cluster, topic } = request.destination;
  const [done, doing] = request.move ? ['moved', 'moving'] : ['copied', 'copying'];
  const opening = {
    running: `So far ${done}`,
    paused: `Paused after ${doing}, as a test,`,
    done: capitalize(done),
    cancelled: `Cancelled after ${doing}`,
    failed: `Failed after ${doing}`,
  }[state];
  const whither = request.move?.toOrigin
    ? `back to ${request.move.origin ?? 'where they died'}`
    : `to ${topic} on ${cluster}`;
  const receipt = [
    `${opening} ${counted(copied, 'message')} from ${source.topic} ${whither}, of ${amount(scanned)} scanned.`,
    skipped > 0 &&
      `Skipped ${counted(skipped, 'message')} that the destination refused${request.move ? `, which stay in ${source.topic}` : ''}.`,
    possiblyRepeated > 0 &&
      `Up to ${amount(possiblyRepeated)} may have arrived twice, because a batch was under way when the job was interrupted.`,
    state === 'failed' &&
      record.unconfirmed > 0 &&
      `Up to ${amount(record.unconfirmed)} more may have arrived.`,
    movedGroups.length > 0 && `Set the positions of ${few(movedGroups)}.`,
    problems.length > 0 && `It had ${counted(problems.length, 'problem')}.`,
  ];
  // Parsing leaves out what only a restart needs.
  return job.parse({
    ...record,
    scanned,
    refused,
    skipped,
    partitioner: placing?.partitioner ?? null,
    waiting: (state === 'running' && record.waiting) || null,
    receipt: receipt.filter(Boolean).join(' '),
  });
}
