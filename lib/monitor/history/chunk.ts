import { open } from 'node:fs/promises';

export const CHUNK_STEPS = 60;

/** Consecutive steps of every subject. A subject's values run step by step, each step holding all its metrics. */
export interface Chunk {
  readonly startMs: number;
  readonly stepMs: number;
  readonly steps: number;
  read(key: string): Promise<Float32Array | undefined>;
}

export function endOf({ startMs, stepMs, steps }: Chunk): number {
  return startMs + stepMs * steps;
}

/** The chunk that samples go into. Each step keeps the peak of its samples. */
export class OpenChunk implements Chunk {
  steps = 0;
  private readonly values = new Map<string, Float32Array>();

  constructor(
    readonly startMs: number,
    readonly stepMs: number,
  ) {}

  get limitMs(): number {
    return this.startMs + this.stepMs * CHUNK_STEPS;
  }

  /** The rows hold for the whole time from `fromMs` to `toMs`. */
  add(rows: Map<string, number[]>, fromMs: number, toMs: number): void {
    const first = Math.max(0, Math.floor((fromMs - this.startMs) / this.stepMs));
    const last = Math.min(CHUNK_STEPS - 1, Math.floor((toMs - this.startMs) / this.stepMs));
    if (last < first) return;
    this.steps = Math.max(this.steps, last + 1);
    for (const [key, row] of rows) {
      let values = this.values.get(key);
      if (!values) this.values.set(key, (values = new Float32Array(CHUNK_STEPS * row.length).fill(NaN)));
      for (let index = first * row.length; index < (last + 1) * row.length; index++) {
        values[index] = peak(values[index]!, row[index % row.length]!);
      }
    }
  }

  read(key: string): Promise<Float32Array | undefined> {
    const values = this.values.get(key);
    return Promise.resolve(values?.subarray(0, (values.length / CHUNK_STEPS) * this.steps));
  }

  /** The length of an index, the index as JSON (key to start and length, in floats), then the floats. */
  serialize(): Uint8Array {
    const index: Record<string, [number, number]> = {};
    const parts: Uint8Array[] = [];
    let start = 0;
    for (const [key, values] of this.values) {
      const length = (values.length / CHUNK_STEPS) * this.steps;
      index[key] = [start, length];
      parts.push(new Uint8Array(values.buffer, 0, length * 4));
      start += length;
    }
    const json = Buffer.from(JSON.stringify(index));
    return Buffer.concat([new Uint8Array(Uint32Array.of(json.length).buffer), json, ...parts]);
  }
}

/** NaN is a gap, and loses to any value. */
export function peak(a: number, b: number): number {
  return b > a || Number.isNaN(a) ? b : a;
}

const SUBJECTS_CACHED = 32;

export class StoredChunk implements Chunk {
  /** Open charts ask for the same subjects every second. */
  private readonly cache = new Map<string, Promise<Float32Array | undefined>>();

  constructor(
    readonly path: string,
    readonly startMs: number,
    readonly stepMs: number,
    readonly steps: number,
    readonly sizeBytes: number,
  ) {}

  read(key: string): Promise<Float32Array | undefined> {
    let values = this.cache.get(key);
    if (!values) {
      if (this.cache.size >= SUBJECTS_CACHED) this.cache.clear();
      // A damaged or expired file is a gap.
      this.cache.set(key, (values = this.load(key).catch(() => undefined)));
    }
    return values;
  }

  private async load(key: string): Promise<Float32Array | undefined> {
    const file = await open(this.path);
    try {
      const read = async (position: number, length: number): Promise<ArrayBuffer> => {
        if (position + length > this.sizeBytes) throw new RangeError(`${this.path} is cut short`);
        return (await file.read(new Uint8Array(length), 0, length, position)).buffer.buffer;
      };
      const [indexBytes = 0] = new Uint32Array(await read(0, 4));
      const index = JSON.parse(Buffer.from(await read(4, indexBytes)).toString()) as Record<
        string,
        [number, number]
      >;
      const place = index[key];
      return place && new Float32Array(await read(4 + indexBytes + place[0] * 4, place[1] * 4));
    } finally {
      await file.close();
    }
  }
}
