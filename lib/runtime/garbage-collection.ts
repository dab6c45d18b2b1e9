import { setFlagsFromString } from 'node:v8';

/**
 * V8 counts buffers against a heap's limit. While the heap is small, so is that limit, and a stream of
 * messages keeps full collections running all the time, which costs half as much CPU again.
 */
export const HEAP_FLOOR_FLAG = '--initial-old-space-size';
const HEAP_FLOOR_MB = 128;

/** Call it before any worker starts. A worker's `resourceLimits` can only set a ceiling. */
export function tuneGarbageCollection(): void {
  setFlagsFromString(`${HEAP_FLOOR_FLAG}=${HEAP_FLOOR_MB}`);
}
