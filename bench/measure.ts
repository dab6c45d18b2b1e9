import { readdirSync, readFileSync } from 'node:fs';
import { attempt, memoize } from 'es-toolkit';

/** Linux counts process time in hundredths of a second. */
const TICK_US = 10_000;

export interface Sample {
  /** Messages a second, unless the row says otherwise. */
  value: number;
  /** The server's processor time for each message. */
  cpuUs?: number;
  /** How much of one core the client used. Near 1, the client is the limit. */
  clientLoad?: number;
}

/** From its state on. */
const statOf = (pid: number): string[] =>
  readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ');
const parentOf = memoize((pid: number) => Number(attempt(() => statOf(pid)[1])[1]));

/** Of the processes and, with `children`, of the children that they have waited for. */
export function cpuUs(pids: number[], children = false): number {
  return pids
    .flatMap((pid) => statOf(pid).slice(11, children ? 15 : 13))
    .reduce((sum, ticks) => sum + Number(ticks) * TICK_US, 0);
}

export function residentMb(pids: number[], field: 'VmRSS' | 'VmHWM' = 'VmRSS'): number {
  const kilobytes = (pid: number): number =>
    parseInt(readFileSync(`/proc/${pid}/status`, 'utf8').split(`${field}:`)[1]!);
  return pids.reduce((sum, pid) => sum + kilobytes(pid) / 1024, 0);
}

/** A process and its children. */
export function family(pid: number): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((other) => other === pid || (other > 0 && parentOf(other) === pid));
}

/** Watches the processes' memory until the function that it gives is called, which tells the most that they held at once. */
export function peakMb(pids: () => number[]): () => number {
  let most = 0;
  // A child may end between the two looks.
  const timer = setInterval(() => attempt(() => (most = Math.max(most, residentMb(pids()) || 0))), 25);
  return () => (clearInterval(timer), most);
}

/** Times work that gives how many messages it handled. */
export async function throughput(serverPids: number[], work: () => Promise<number>): Promise<Sample> {
  const [serverBefore, clientBefore, startMs] = [
    cpuUs(serverPids),
    cpuUs([process.pid], true),
    performance.now(),
  ];
  const messages = await work();
  const elapsedMs = performance.now() - startMs;
  return {
    value: (messages / elapsedMs) * 1000,
    cpuUs: (cpuUs(serverPids) - serverBefore) / messages,
    clientLoad: (cpuUs([process.pid], true) - clientBefore) / 1000 / elapsedMs,
  };
}

export async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

export function quantile(values: ArrayLike<number>, share: number): number {
  return Float64Array.from(values).sort()[Math.min(values.length - 1, Math.floor(values.length * share))]!;
}

export const RUNS = Number(process.env.BENCH_RUNS ?? 3);

/** Runs the contenders in turn, once to warm up and then several times, and gives the median run of each. */
export async function alternate<Name extends string>(
  contenders: Record<Name, () => Promise<Sample>>,
  warmUps = 1,
): Promise<Record<Name, Sample>> {
  const runs = (Object.keys(contenders) as Name[]).map((name) => ({ name, samples: [] as Sample[] }));
  for (let run = -warmUps; run < RUNS; run++) {
    for (const { name, samples } of runs) {
      const sample = await contenders[name]();
      if (run >= 0) samples.push(sample);
    }
  }
  const medians = runs.map(({ name, samples }) => [
    name,
    samples.sort((a, b) => a.value - b.value)[samples.length >> 1],
  ]);
  return Object.fromEntries(medians) as Record<Name, Sample>;
}
