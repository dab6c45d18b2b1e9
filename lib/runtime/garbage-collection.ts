import { Session } from 'node:inspector';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

/**
 * V8 counts buffers against a heap's limit. While the heap is small, so is that limit, and a stream of
 * messages keeps full collections running all the time, which costs the broker half as much CPU again.
 */
export const HEAP_FLOOR_FLAG = '--initial-old-space-size';
const HEAP_FLOOR_MB = 128;

/** Each sample of a cluster outlives a few collections, so V8 grows the young generation to its 32 MiB, and keeps it. */
export const YOUNG_GROWTH_FLAG = '--semi-space-growth-factor';
const USUAL_YOUNG_GROWTH = 2;

export const HEAP_GROWTH_FLAG = '--heap-growing-percent';
const LARGE_HEAP = { bytes: 250 * 1024 ** 2, growthPercent: 25 };

const CHECK_MS = 1000;
/** Of one core, between two checks. */
const BUSY_SHARE = 0.25;
/** By then the workers that scans started have ended. */
const CALM_CHECKS = 18;
const DEAD_BUFFER_BYTES = 32 * 1024 ** 2;

/** Call it before the broker's worker starts. A worker's `resourceLimits` can only set a ceiling. */
export function raiseHeapFloor(): void {
  setFlagsFromString(`${HEAP_FLOOR_FLAG}=${HEAP_FLOOR_MB}`);
}

/** Once the process has been calm for a while, it gives back what a start or a search took, and stays small. */
export function shrinkWhenCalm(): void {
  let before = process.cpuUsage();
  let calmChecks = 0;
  setInterval(() => {
    const { user, system } = process.cpuUsage(before);
    if ((user + system) / 1000 > BUSY_SHARE * CHECK_MS) {
      if (calmChecks >= CALM_CHECKS) setFlagsFromString(`${YOUNG_GROWTH_FLAG}=${USUAL_YOUNG_GROWTH}`);
      calmChecks = 0;
    } else if (++calmChecks === CALM_CHECKS) {
      setFlagsFromString(`${YOUNG_GROWTH_FLAG}=1`);
      collectEverything();
    }
    before = process.cpuUsage();
  }, CHECK_MS).unref();
}

/**
 * What slow scans have read outlives the young generation, and V8 lets twice as much of it pile up as is in use.
 * A collection takes as long as the heap is large, so a larger heap is allowed more.
 */
export function limitDeadBuffers(): void {
  let leastBytes = Infinity;
  setInterval(() => {
    const { external_memory: bytes, used_heap_size: heapBytes } = getHeapStatistics();
    leastBytes = Math.min(leastBytes, bytes);
    if (bytes - leastBytes < Math.max(DEAD_BUFFER_BYTES, heapBytes / 2)) return;
    leastBytes = Infinity;
    collectEverything();
  }, CHECK_MS).unref();
}

/** Only the samples of a very large cluster fill the heap so far, and V8 would keep three times as much garbage. */
export function limitLargeHeap(): void {
  const watch = setInterval(() => {
    if (getHeapStatistics().used_heap_size < LARGE_HEAP.bytes) return;
    setFlagsFromString(`${HEAP_GROWTH_FLAG}=${LARGE_HEAP.growthPercent}`);
    clearInterval(watch);
  }, CHECK_MS).unref();
}

/** Unlike `gc()`, this also hands the emptied pages back. The session is within the process, and opens no port. */
function collectEverything(): void {
  const session = new Session();
  session.connect();
  // Disconnecting from within the answer would hang.
  session.post('HeapProfiler.collectGarbage', () => setImmediate(() => session.disconnect()));
}
