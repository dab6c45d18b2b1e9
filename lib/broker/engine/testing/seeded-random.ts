import { murmur2 } from '@/lib/wire/records/partitioner';

/** Numbers in [0, 1) that depend on the seed alone. */
export function seededRandom(seed: number): () => number {
  const state = new Int32Array([seed, 0]);
  const bytes = new Uint8Array(state.buffer);
  return () => {
    state[1]!++;
    return (murmur2(bytes) >>> 0) / 2 ** 32;
  };
}
