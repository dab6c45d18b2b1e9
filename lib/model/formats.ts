import { z } from 'zod';
import { httpService } from './http-service';

/** Where the schemas of a cluster's messages come from. */
export const formatSettings = z.strictObject({
  schemaRegistry: httpService.optional(),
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
