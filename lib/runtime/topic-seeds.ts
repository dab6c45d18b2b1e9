import { z } from 'zod';

const seed = z.strictObject({
  name: z.string(),
  partitions: z.int().optional(),
  replicas: z.int().optional(),
  config: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).optional(),
});

/** Topics for the bundled broker to create at its start. A name alone takes the defaults. */
export const topicSeeds = z
  .array(z.preprocess((entry) => (typeof entry === 'string' ? { name: entry } : entry), seed))
  .refine((seeds) => new Set(seeds.map(({ name }) => name)).size === seeds.length, 'Name each topic once.')
  .default([]);
