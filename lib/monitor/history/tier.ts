import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { diskSpace, usableBytes } from '@/lib/support/disk-space';
import { replaceFile } from '@/lib/support/state-file';
import { type Chunk, CHUNK_STEPS, endOf, OpenChunk, StoredChunk } from './chunk';

export interface TierPlan {
  spanMs: number;
  finestStepMs: number;
  budgetBytes: number;
}

/** History at one resolution: a directory of chunks, named `start-step-steps`. */
export class Tier {
  private open: OpenChunk | undefined;
  /** Full, and waiting for `save`. */
  private closed: OpenChunk[] = [];
  private readonly files = new WeakMap<OpenChunk, StoredChunk>();

  private constructor(
    private readonly directory: string,
    readonly plan: TierPlan,
    /** Oldest first. */
    private stored: StoredChunk[],
  ) {}

  static async open(directory: string, plan: TierPlan): Promise<Tier> {
    await mkdir(directory, { recursive: true });
    const stored: StoredChunk[] = [];
    for (const name of (await readdir(directory)).sort()) {
      const path = join(directory, name);
      const [startMs, stepMs, steps] = /^(\d+)-(\d+)-(\d+)$/.exec(name)?.slice(1).map(Number) ?? [];
      if (startMs !== undefined && stepMs && steps)
        stored.push(new StoredChunk(path, startMs, stepMs, steps, (await stat(path)).size));
      else if (name.endsWith('.new')) await rm(path);
    }
    return new Tier(directory, plan, stored);
  }

  get chunks(): Chunk[] {
    return [...this.stored, ...this.closed, ...(this.open ? [this.open] : [])];
  }

  get needsSaving(): boolean {
    return this.closed.length > 0;
  }

  add(rows: Map<string, number[]>, bytesPerStep: number, fromMs: number, toMs: number): void {
    const stepMs = this.stepFor(bytesPerStep);
    const { open } = this;
    open?.add(rows, fromMs, toMs);
    if (open && toMs >= open.startMs && toMs < open.limitMs && stepMs <= open.stepMs) return;
    // Chunks that cannot be saved are not allowed to pile up.
    if (open) this.closed = [...this.closed.slice(-1), open];
    const startMs = Math.max(fromMs, Math.min(open?.limitMs ?? 0, toMs), toMs - (CHUNK_STEPS - 1) * stepMs);
    this.open = new OpenChunk(startMs - (startMs % stepMs), stepMs);
    this.open.add(rows, fromMs, toMs);
  }

  /** Writes what is in memory, in place of any earlier copy of it, and removes what is too old or too much. */
  async save(nowMs: number): Promise<void> {
    // The last of the disk is the broker's. What is in memory is saved once there is room again.
    if (usableBytes(diskSpace(this.directory)) <= 0) return;
    const closed = [...this.closed];
    for (const chunk of this.open ? [...closed, this.open] : closed) {
      const { startMs, stepMs, steps } = chunk;
      const content = chunk.serialize();
      const file = new StoredChunk(
        join(this.directory, `${startMs}-${stepMs}-${steps}`),
        startMs,
        stepMs,
        steps,
        content.length,
      );
      await replaceFile(file.path, content);
      const earlier = this.files.get(chunk);
      this.files.set(chunk, file);
      this.stored = [...this.stored.filter((other) => other !== earlier && other.path !== file.path), file];
      if (earlier && earlier.path !== file.path) await rm(earlier.path, { force: true });
    }
    this.closed = this.closed.filter((chunk) => !closed.includes(chunk));

    let excessBytes = this.stored.reduce((sum, chunk) => sum + chunk.sizeBytes, -this.plan.budgetBytes);
    for (const chunk of [...this.stored]) {
      if (excessBytes <= 0 && endOf(chunk) >= nowMs - this.plan.spanMs) break;
      excessBytes -= this.stored.shift()!.sizeBytes;
      await rm(chunk.path, { force: true });
    }
  }

  /** The finest step at which the whole span, and the chunk that overhangs it, fit the budget. */
  private stepFor(bytesPerStep: number): number {
    const { spanMs, finestStepMs, budgetBytes } = this.plan;
    let stepMs = finestStepMs;
    while (stepMs < spanMs && (spanMs / stepMs + CHUNK_STEPS) * bytesPerStep > budgetBytes) stepMs *= 2;
    return stepMs;
  }
}
