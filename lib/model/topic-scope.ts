import { z } from 'zod';
import { matchesPattern } from './names';

export const clusterId = z.string().regex(/^[\w-]{1,64}$/, 'Use the id of a cluster.');
export const topicPattern = z.string().regex(/^[^\s,]{1,255}$/, 'Use a topic’s name, with * for any text.');

export const limitTo = (item: z.ZodString): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(item).min(1, 'Name at least one, or leave this out to mean all.').max(100).optional();

/** The part of a rule that says which topics it is for. */
export const topicScope = {
  clusters: limitTo(clusterId),
  topics: z.array(topicPattern).min(1, 'Name at least one topic, or *.').max(100),
};

export interface TopicAddress {
  cluster: string;
  topic: string;
}

export function coversTopic(
  { clusters, topics }: { clusters?: string[]; topics: string[] },
  { cluster, topic }: TopicAddress,
): boolean {
  return (clusters?.includes(cluster) ?? true) && topics.some((pattern) => matchesPattern(pattern, topic));
}
