import { z } from 'zod';
import { tls } from './tls';

/** Where the schemas of a cluster's messages come from. */
export const formatSettings = z.strictObject({
  schemaRegistry: z
    .strictObject({
      url: z
        .url({ protocol: /^https?$/, error: 'Use an http or https URL.' })
        .refine((url) => !url.includes('@'), 'Give credentials as username and password.'),
      username: z.string().optional(),
      password: z.string().optional(),
      token: z.string().optional(),
      tls,
    })
    .refine(({ url, tls }) => !tls || url.startsWith('https:'), {
      path: ['url'],
      error: 'With TLS settings, use an https URL.',
    })
    .optional(),
  protobuf: z
    .strictObject({
      files: z.array(z.string()).min(1),
      topics: z
        .record(z.string(), z.string())
        .default({})
        .describe('Topic names, with `*` for any text, to the full names of message types.'),
    })
    .optional(),
});
export type FormatSettings = z.infer<typeof formatSettings>;
