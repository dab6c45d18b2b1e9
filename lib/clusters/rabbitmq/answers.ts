/** What the management API answers. A new or stopped object lacks most fields, and an empty table may come as `[]`. */
import { z } from 'zod';

const maybe = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const figure = maybe(z.number());
const text = maybe(z.string());
const table = z.record(z.string(), z.unknown()).catch({});
const rate = maybe(z.object({ rate: z.number() }));
const named = { name: z.string(), vhost: z.string() };

/** The `columns` that ask for just the fields of a schema, which spares the server most of its work. */
export function columnsOf({ shape }: z.ZodObject, nested: Record<string, z.ZodObject> = {}): string {
  return Object.keys(shape)
    .flatMap((name) =>
      nested[name] ? Object.keys(nested[name].shape).map((inner) => `${name}.${inner}`) : name,
    )
    .join();
}

export const overview = z.object({
  node: z.string(),
  rabbitmq_version: z.string(),
  disable_stats: maybe(z.boolean()),
  listeners: maybe(z.array(z.object({ node: z.string(), protocol: z.string(), port: z.number() }))),
  message_stats: maybe(z.object({ drop_unroutable: figure })),
});

export const node = z.object({
  name: z.string(),
  running: z.boolean(),
  mem_alarm: maybe(z.boolean()),
  disk_free_alarm: maybe(z.boolean()),
  being_drained: maybe(z.boolean()),
  partitions: maybe(z.array(z.string())),
  db_dir: text,
});

export const queueCounters = z.object({
  publish: figure,
  ack: figure,
  deliver: figure,
  deliver_no_ack: figure,
  get_no_ack: figure,
  redeliver: figure,
});

export const queue = z.object({
  ...named,
  type: z.string().catch('classic'),
  durable: z.boolean(),
  exclusive: z.boolean(),
  arguments: table,
  effective_policy_definition: table,
  policy: text,
  state: text,
  node: text,
  leader: text,
  members: maybe(z.array(z.string())),
  online: maybe(z.array(z.string())),
  messages_ready: figure,
  messages_unacknowledged: figure,
  message_bytes: figure,
  message_bytes_ready: figure,
  head_message_timestamp: figure,
  delivery_limit: maybe(z.union([z.number(), z.string()])),
  message_stats: maybe(queueCounters),
});
export type QueueAnswer = z.infer<typeof queue>;

export const consumer = z.object({
  queue: z.object(named),
  consumer_tag: z.string(),
  prefetch_count: z.number(),
  ack_required: z.boolean(),
  active: z.boolean().catch(true),
  channel_details: maybe(
    z.object({
      name: z.string(),
      connection_name: z.string(),
      node: z.string(),
      user: z.string(),
      peer_host: text,
      peer_port: figure,
    }),
  ),
});
export type ConsumerAnswer = z.infer<typeof consumer>;

export const channelCounters = z.object({ ack: figure, drop_unroutable: figure });

export const channel = z.object({
  name: z.string(),
  consumer_count: figure,
  messages_unacknowledged: figure,
  message_stats: maybe(channelCounters),
});
export type ChannelAnswer = z.infer<typeof channel>;

export const clientProperties = z.object({ connection_name: text });

export const connection = z.object({
  ...named,
  user: z.string(),
  node: z.string(),
  protocol: text,
  ssl: maybe(z.boolean()),
  state: text,
  channels: figure,
  connected_at: figure,
  client_properties: maybe(clientProperties),
});

export const exchange = z.object({
  ...named,
  type: z.string(),
  durable: z.boolean(),
  auto_delete: z.boolean(),
  internal: z.boolean(),
  arguments: table,
  policy: text,
  message_stats: maybe(z.object({ publish_in_details: rate, publish_out_details: rate })),
});

export const binding = z.object({
  vhost: z.string(),
  source: z.string(),
  destination: z.string(),
  destination_type: z.enum(['queue', 'exchange']),
  routing_key: z.string(),
  arguments: table,
  properties_key: z.string(),
});

export const policy = z.object({
  ...named,
  pattern: z.string(),
  'apply-to': z.string(),
  priority: z.number(),
  definition: table,
});

export const vhost = z.object({ name: z.string() });
export const whoami = z.object({
  tags: z.union([z.array(z.string()), z.string().transform((tags) => tags.split(','))]),
});
export const failure = z.object({ reason: z.string() });
