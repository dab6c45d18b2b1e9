import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Job } from '@/lib/model/api/jobs';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import { StateFile } from '@/lib/support/state-file';
import { countOffsets } from '../scans/partition-reader';
import { copy, type CopyEnds } from './copy';
import { describeJob, type JobRecord, jobRecord } from './job-record';
import { move } from './move';
import { skipRefused } from './send-batch';

export type NewJob = Pick<
  JobRecord,
  | 'unmasked'
  | 'id'
  | 'source'
  | 'request'
  | 'user'
  | 'spans'
  | 'places'
  | 'copiedUpTo'
  | 'placing'
  | 'problems'
  | 'skipsAll'
>;

interface JobOptions {
  /** Refuses when a cluster is gone, or may not be written to. */
  connect(job: Pick<JobRecord, 'source' | 'request' | 'user'>): CopyEnds;
  onError(this: void, error: unknown): void;
}

interface Entry {
  record: JobRecord;
  file: StateFile<JobRecord>;
  running?: { stop: AbortController; ended: Promise<void> };
}

const MAX_RUNNING = 8;
const RECEIPTS_KEPT = 200;

const fileAt = (path: string): StateFile<JobRecord> => new StateFile(path, { shape: jobRecord });

/** Copies that run in the background, and go on after a restart. */
export class Jobs {
  /** Oldest first. */
  private readonly entries = new Map<string, Entry>();
  private closing = false;

  private constructor(
    private readonly directory: string,
    private readonly options: JobOptions,
  ) {}

  static async open(directory: string, options: JobOptions): Promise<Jobs> {
    await mkdir(directory, { recursive: true });
    const jobs = new Jobs(directory, options);
    const files = (await readdir(directory))
      .filter((name) => name.endsWith('.json'))
      .map((name) => fileAt(join(directory, name)));
    const entries = await Promise.all(files.map(async (file) => ({ file, record: (await file.load())! })));
    for (const entry of entries.sort((a, b) => a.record.startedAt.localeCompare(b.record.startedAt))) {
      jobs.entries.set(entry.record.id, entry);
      if (entry.record.state === 'running') jobs.launch(entry);
    }
    return jobs;
  }

  list(cluster: string): Job[] {
    return [...this.entries.values()]
      .filter(({ record }) => record.source.cluster === cluster)
      .map(({ record }) => describeJob(record))
      .reverse();
  }

  get(cluster: string, id: string): Job {
    return describeJob(this.find(cluster, id).record);
  }

  /** A repeat of a request, by its id or while its twin is running, answers with the job that is already there. */
  async start(job: NewJob): Promise<Job> {
    const isTwin = ({ source, request }: JobRecord): boolean =>
      isDeepStrictEqual([source, { ...request, id: '' }], [job.source, { ...job.request, id: '' }]);
    const all = [...this.entries.values()];
    const earlier =
      this.entries.get(job.id) ?? all.find(({ record }) => record.state === 'running' && isTwin(record));
    if (earlier && !isTwin(earlier.record))
      throw new Refusal('conflict', `Another copy already has the id ${job.id}.`);
    if (earlier) return describeJob(earlier.record);
    this.requireRoom();

    const total = countOffsets(job.spans);
    const progress = {
      total,
      copied: 0,
      unconfirmed: 0,
      possiblyRepeated: 0,
      movedGroups: [],
      error: null,
    };
    const record: JobRecord = {
      ...job,
      ...progress,
      state: 'running',
      startedAt: new Date().toISOString(),
      endedAt: null,
    };
    const entry = { record, file: fileAt(this.pathOf(job.id)) };
    this.entries.set(job.id, entry);
    this.launch(entry);
    await entry.file.save(record);
    for (const old of all.filter(({ running }) => !running).slice(0, -RECEIPTS_KEPT)) {
      this.entries.delete(old.record.id);
      await rm(this.pathOf(old.record.id), { force: true });
    }
    return describeJob(record);
  }

  /** Resolves once the batch under way has landed, so that the receipt is exact. */
  async cancel(cluster: string, id: string): Promise<Job> {
    const { record, file, running } = this.find(cluster, id);
    running?.stop.abort();
    await running?.ended;
    if (record.state === 'paused' && !this.closing) {
      record.state = 'cancelled';
      await file.save(record);
    }
    return describeJob(record);
  }

  /** `skip` leaves out the message that the destination refused, or that and all that it refuses later. */
  async resume(cluster: string, id: string, skip?: 'message' | 'all'): Promise<Job> {
    const entry = this.find(cluster, id);
    // It shows as stopped while that is still being saved.
    if (entry.record.state !== 'running') await entry.running?.ended;
    if (!entry.running && entry.record.state !== 'done') {
      this.options.connect(entry.record);
      this.requireRoom();
      if (skip) skipRefused(entry.record);
      if (skip === 'all') entry.record.skipsAll = true;
      this.launch(entry);
    }
    return describeJob(entry.record);
  }

  async close(): Promise<void> {
    this.closing = true;
    await Promise.all(
      [...this.entries.values()].map(({ record }) => this.cancel(record.source.cluster, record.id)),
    );
  }

  private launch(entry: Entry): void {
    const stop = new AbortController();
    const ended = this.work(entry, stop.signal)
      .catch(this.options.onError)
      .finally(() => (entry.running = undefined));
    entry.running = { stop, ended };
  }

  private async work({ record, file }: Entry, signal: AbortSignal): Promise<void> {
    Object.assign(record, {
      state: 'running',
      endedAt: null,
      error: null,
      refused: null,
      possiblyRepeated: record.possiblyRepeated + record.unconfirmed,
      unconfirmed: 0,
    });
    try {
      record.state = await (record.request.move ? move : copy)(
        record,
        this.options.connect(record),
        () => file.save(record),
        signal,
      );
    } catch (error) {
      const stopped = (error as Error).name === 'AbortError';
      if (!stopped && !isRefusal(error)) this.options.onError(error);
      if (!stopped) record.error = messageOf(error);
      if (!(stopped && this.closing)) record.state = stopped ? 'cancelled' : 'failed';
    }
    if (record.state !== 'running') record.endedAt = new Date().toISOString();
    await file.save(record);
  }

  private requireRoom(): void {
    if ([...this.entries.values()].filter(({ running }) => running).length < MAX_RUNNING) return;
    throw new Refusal(
      'limit_reached',
      `${MAX_RUNNING} copies are already running. Wait for one, or cancel it.`,
    );
  }

  private find(cluster: string, id: string): Entry {
    const entry = this.entries.get(id);
    if (entry?.record.source.cluster !== cluster) throw new Refusal('not_found', `There is no job "${id}".`);
    return entry;
  }

  /** In hex, since some file systems ignore case. */
  private pathOf(id: string): string {
    return join(this.directory, `${Buffer.from(id).toString('hex')}.json`);
  }
}
