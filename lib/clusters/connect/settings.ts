import { z } from 'zod';
import { httpService } from '@/lib/model/http-service';

export const MOST_CONNECT_CLUSTERS = 8;

const connectCluster = httpService.safeExtend({
  name: z
    .string()
    .regex(/^[a-z\d][\w-]{0,63}$/i, 'Use 1 to 64 letters, digits, dashes or underscores.')
    .default('default'),
});

export const connectSettings = z
  .array(connectCluster, 'Use a list, with a url for each Connect cluster.')
  .max(MOST_CONNECT_CLUSTERS)
  .refine(
    (all) => new Set(all.map(({ name }) => name)).size === all.length,
    'Give each Connect cluster a name of its own.',
  );
export type ConnectSettings = z.infer<typeof connectSettings>;
