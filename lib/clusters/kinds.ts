import { kafkaKind } from './kafka/kind';
import type { ClusterKind } from './kind';
import { nsqKind } from './nsq/kind';
import { rabbitKind } from './rabbitmq/kind';
import { rocketKind } from './rocketmq/kind';

/** Every kind that can be attached, by the key that its settings have in the configuration. */
export const kinds = {
  kafka: kafkaKind,
  nsq: nsqKind,
  rabbitmq: rabbitKind,
  rocketmq: rocketKind,
} satisfies Record<string, ClusterKind>;

export type KindId = keyof typeof kinds;
export const kindIds = Object.keys(kinds) as KindId[];
