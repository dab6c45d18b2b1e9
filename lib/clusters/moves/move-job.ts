/** A plan under way. Each step can be taken twice, and saves what the next one needs. */
import { groupBy, isEqual } from 'es-toolkit';
import { z } from 'zod';
import { type Move, move, moveJob } from '@/lib/model/api/moves';
import type { Facets } from '../cluster';
import { bytesToCopy } from './planner';
import { applyThrottle, planThrottle, type ThrottleFacets, throttleSetting } from './throttle';

export const savedJob = moveJob.omit({ throttled: true }).extend({
  cluster: z.string(),
  /** Not yet begun. */
  waiting: z.array(move),
  batch: z
    .object({ moves: z.array(move), throttle: z.array(throttleSetting), begun: z.boolean() })
    .nullable(),
  /** How it ends, once it has cleaned up. */
  ending: z.enum(['cancelled', 'failed']).nullable(),
});
export type SavedJob = z.infer<typeof savedJob>;
type Batch = NonNullable<SavedJob['batch']>;

export type MoveFacets = ThrottleFacets & Pick<Facets, 'reassignments' | 'elections'>;

const keyOf = ({ topic, partition }: { topic: string; partition: number }): string => `${partition} ${topic}`;

/** Gives whether the job changed. Otherwise it waits for Kafka. */
export async function advance(job: SavedJob, facets: MoveFacets): Promise<boolean> {
  if (job.batch)
    return job.batch.begun || job.ending
      ? finishBatch(job, job.batch, facets)
      : beginBatch(job.batch, facets);
  if (job.ending || job.waiting.length === 0) {
    if (!job.ending && job.request.goal === 'balance') await facets.elections.electPreferred();
    Object.assign(job, { state: job.ending ?? 'done', endedAt: new Date().toISOString(), waiting: [] });
    return true;
  }
  const next = job.waiting.slice(0, job.request.batchSize);
  const { replicas, upNodes } = await facets.reassignments.locate(next);
  // A partition that somebody else has moved or deleted since the preview is no longer the plan's.
  const moves = next.filter(({ before }, index) => isEqual(replicas[index], before));
  const throttle = await planThrottle(facets, moves, {
    bytesPerSecond: job.request.throttleBytesPerSecond,
    isUp: (node) => upNodes.includes(node),
  });
  job.batch = { moves, throttle, begun: false };
  job.waiting = job.waiting.slice(next.length);
  job.skipped += next.length - moves.length;
  return true;
}

async function beginBatch(batch: Batch, facets: MoveFacets): Promise<boolean> {
  await applyThrottle(facets, batch.throttle, 'during');
  await assign(facets, batch.moves, ({ after }) => after);
  return (batch.begun = true);
}

async function finishBatch(job: SavedJob, { moves, throttle }: Batch, facets: MoveFacets): Promise<boolean> {
  const underWay = new Set(
    (await facets.reassignments.list().catch((error: unknown) => whenEnding(job, error))).map(keyOf),
  );
  const moving = moves.filter((each) => underWay.has(keyOf(each)));
  if (moving.length > 0) {
    if (job.ending) await assign(facets, moving, () => null);
    return false;
  }
  await applyThrottle(facets, throttle, 'after').catch((error: unknown) => whenEnding(job, error));
  const { replicas } = await facets.reassignments.locate(moves);
  const arrived = moves.filter(({ after }, index) => isEqual(replicas[index], after));
  job.moved += arrived.length;
  job.copiedBytes += bytesToCopy(arrived);
  if (!job.ending) job.skipped += moves.length - arrived.length;
  job.batch = null;
  return true;
}

/** A login that could not begin a batch has left nothing behind, and cannot clean up either. */
function whenEnding(job: SavedJob, error: unknown): never[] {
  if (job.ending === 'failed' && !job.batch?.begun && (error as { code?: string }).code === 'forbidden')
    return [];
  throw error;
}

async function assign(
  { reassignments }: MoveFacets,
  moves: Move[],
  replicasOf: (move: Move) => number[] | null,
): Promise<void> {
  for (const own of Object.values(groupBy(moves, ({ topic }) => `:${topic}`)))
    await reassignments.assign(
      own[0]!.topic,
      own.map((each) => ({ partition: each.partition, replicas: replicasOf(each) })),
    );
}
