/** What name servers and brokers answer, as far as the console uses it. */
import { z } from 'zod';

const table = <Value extends z.ZodType>(value: Value): z.ZodDefault<z.ZodRecord<z.ZodString, Value>> =>
  z.record(z.string(), value).default({});

export const clusterInfo = z.object({
  /** A broker's id is 0 if it is the master. */
  brokerAddrTable: table(z.object({ cluster: z.string(), brokerAddrs: table(z.string()) })),
});

const topicConfig = z.looseObject({
  readQueueNums: z.number(),
  writeQueueNums: z.number(),
  perm: z.number(),
});
export type TopicConfig = z.infer<typeof topicConfig>;
export const topicConfigs = z.object({ topicConfigTable: table(topicConfig) });

const groupConfig = z.looseObject({ consumeEnable: z.boolean() });
export type GroupConfig = z.infer<typeof groupConfig>;
export const groupConfigs = z.object({ subscriptionGroupTable: table(groupConfig) });

/** By `topic@group`, and then by queue. */
export const allCommits = z.object({ offsetTable: table(table(z.number())) });

/** By queue, as `queueOfKey` reads it. */
export const topicOffsets = z.object({
  offsetTable: table(z.object({ minOffset: z.number(), maxOffset: z.number() })),
});

export const groupClients = z.object({
  connectionSet: z.array(z.object({ clientId: z.string(), clientAddr: z.string() })).default([]),
  messageModel: z.string().optional(),
  consumeType: z.string().optional(),
  subscriptionTable: table(z.unknown()),
});

export const clientState = z.object({
  mqTable: table(z.object({ droped: z.boolean().default(false) })),
  properties: table(z.unknown()),
});

export const runtime = z.object({ table: table(z.string()) });

export const replication = z.object({
  haConnectionInfo: z.array(z.object({ addr: z.string(), inSync: z.boolean() })).default([]),
});

const queueKey = z.object({ topic: z.string(), brokerName: z.string(), queueId: z.number() });

export function queueOfKey(key: string): z.infer<typeof queueKey> {
  return queueKey.parse(JSON.parse(key));
}
