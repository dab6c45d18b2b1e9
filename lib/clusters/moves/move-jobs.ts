import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { omit } from 'es-toolkit';
import { z } from 'zod';
import type { Move, MoveJob } from '@/lib/model/api/moves';
import { isRefusal, Refusal, type RefusalCode } from '@/lib/support/refusal';
import { StateFile } from '@/lib/support/state-file';
import { messageOf } from '@/lib/support/words';
import type { Cluster } from '../cluster';
import { advance, type MoveFacets, savedJob, type SavedJob } from './move-job';
import { bytesToCopy } from './planner';

const POLL_MS = 500;
const RETRY_MS = 2000;
const ENDED_JOBS_KEPT = 50;
/** Trying again would not help. */
const FATAL: RefusalCode[] = [
  'forbidden',
  'invalid_replicas',
  'invalid_config',
  'invalid_request',
  'unsupported',
  'not_found',
];

type Clusters = ReadonlyMap<string, { cluster: Cluster; readOnly: boolean }>;

/** Carries out plans, one at a time on each cluster, and takes them up again after a restart. */
export class MoveJobs {
  private readonly closing = new AbortController();

  private constructor(
    private readonly file: StateFile<SavedJob[]>,
    private jobs: SavedJob[],
    private readonly clusters: Clusters,
  ) {}

  static async open(path: string, clusters: Clusters): Promise<MoveJobs> {
    const file = new StateFile(path, { shape: z.array(savedJob) });
    const moves = new MoveJobs(file, (await file.load()) ?? [], clusters);
    for (const job of moves.jobs) void moves.run(job);
    return moves;
  }

  /** Newest first. */
  list(cluster: string): MoveJob[] {
    return this.jobs.filter((job) => job.cluster === cluster).map(shown);
  }

  requireIdle(cluster: string): void {
    if (this.jobs.some((job) => job.cluster === cluster && job.endedAt === null))
      throw new Refusal(
        'conflict',
        'Partitions of this cluster are being moved. Wait for that, or cancel it.',
      );
  }

  async start(order: Pick<SavedJob, 'cluster' | 'user' | 'request'>, moves: Move[]): Promise<MoveJob> {
    this.requireIdle(order.cluster);
    const job: SavedJob = {
      ...order,
      id: randomUUID(),
      state: 'running',
      problem: null,
      startedAt: new Date().toISOString(),
      endedAt: null,
      partitions: moves.length,
      bytes: bytesToCopy(moves),
      moved: 0,
      skipped: 0,
      copiedBytes: 0,
      waiting: moves,
      batch: null,
      ending: null,
    };
    const earlier = this.jobs;
    this.jobs = [job, ...earlier.filter(({ endedAt }, index) => endedAt === null || index < ENDED_JOBS_KEPT)];
    await this.file.save(this.jobs).catch((error: unknown) => {
      this.jobs = this.jobs.filter((each) => each !== job);
      throw error;
    });
    void this.run(job);
    return shown(job);
  }

  /** What has arrived stays, and what is on its way goes back. */
  async cancel(cluster: string, id: string): Promise<void> {
    const job = this.jobs.find((each) => each.cluster === cluster && each.id === id);
    if (!job) throw new Refusal('not_found', `There is no move "${id.slice(0, 100)}".`);
    if (job.endedAt !== null) throw new Refusal('conflict', 'That move has ended.');
    end(job, 'cancelled');
    await this.file.save(this.jobs);
  }

  close(): void {
    this.closing.abort();
  }

  private async run(job: SavedJob): Promise<void> {
    const { signal } = this.closing;
    // No step is taken until the one before is on disk, or a crash could forget a throttle.
    for (let unsaved = false; (job.endedAt === null || unsaved) && !signal.aborted;) {
      let restMs = 0;
      try {
        if (unsaved) await this.file.save(this.jobs);
        unsaved = false;
        if (job.endedAt !== null) return;
        unsaved = await advance(job, this.facetsFor(job));
        if (job.ending !== 'failed') job.problem = null;
        if (!unsaved) restMs = POLL_MS;
      } catch (error) {
        if (job.ending !== 'failed') job.problem = messageOf(error);
        if (isRefusal(error) && FATAL.includes(error.code)) end(job, 'failed');
        restMs = RETRY_MS;
      }
      await sleep(restMs, null, { signal }).catch(() => null);
    }
  }

  private facetsFor(job: SavedJob): MoveFacets {
    const managed = this.clusters.get(job.cluster);
    if (!managed?.cluster.reassignments) throw new Refusal('unavailable', 'Its cluster is not attached.');
    if (managed.readOnly) end(job, 'cancelled');
    return managed.cluster as MoveFacets;
  }
}

function end(job: SavedJob, ending: NonNullable<SavedJob['ending']>): void {
  if (job.endedAt === null) Object.assign(job, { ending: job.ending ?? ending, state: 'stopping' });
}

function shown(job: SavedJob): MoveJob {
  return {
    ...omit(job, ['cluster', 'waiting', 'batch', 'ending']),
    throttled: Boolean(job.batch?.throttle.length),
  };
}
