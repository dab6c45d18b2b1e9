/** What Connect's REST API answers. */
import { z } from 'zod';

export const config = z.record(z.string(), z.string().nullable());
export type Config = z.infer<typeof config>;

const running = z.object({ state: z.string(), worker_id: z.string().nullish(), trace: z.string().nullish() });

export const status = z.object({
  type: z.string().default('unknown'),
  connector: running,
  tasks: z.array(running.extend({ id: z.int() })),
});
export type Status = z.infer<typeof status>;

/** Either part is missing for a moment while a connector comes or goes. */
export const expanded = z.record(
  z.string(),
  z.object({ status: status.optional(), info: z.object({ config }).optional() }),
);

export const activeTopics = z.record(z.string(), z.object({ topics: z.array(z.string()) }));

export const plugins = z.array(
  z.object({ class: z.string(), type: z.string(), version: z.string().nullish() }),
);

const definition = z.object({
  name: z.string(),
  type: z.string(),
  required: z.boolean(),
  default_value: z.string().nullish(),
  importance: z.string().nullish(),
  documentation: z.string().nullish(),
  group: z.string().nullish(),
  display_name: z.string().nullish(),
});

export const definitions = z.array(definition);

export const validation = z.object({
  configs: z.array(
    z.object({
      definition: definition.nullish(),
      value: z
        .object({
          name: z.string(),
          recommended_values: z.array(z.string()),
          errors: z.array(z.string()),
          visible: z.boolean(),
        })
        .nullish(),
    }),
  ),
});

const fields = z.record(z.string(), z.unknown());
export const offsets = z.object({
  offsets: z.array(z.object({ partition: fields, offset: fields.nullable() })),
});
export type ConnectorOffsets = z.infer<typeof offsets>['offsets'];
