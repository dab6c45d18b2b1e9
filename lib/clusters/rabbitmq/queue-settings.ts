/** What a queue's arguments and policies come to. */
import type { QueueAnswer } from './answers';

/** An argument wins over a policy. */
export function settingOf(queue: QueueAnswer, name: string): string | undefined {
  const value = queue.arguments[`x-${name}`] ?? queue.effective_policy_definition[name];
  return typeof value === 'string' ? value : undefined;
}

/** Of an argument and a policy, the lower counts. */
export function limitOf(queue: QueueAnswer, name: string): number | null {
  const limits = [queue.arguments[`x-${name}`], queue.effective_policy_definition[name]].filter(
    (limit): limit is number => typeof limit === 'number' && limit >= 0,
  );
  return limits.length > 0 ? Math.min(...limits) : null;
}

const DEFAULT_DELIVERY_LIMIT = 20;

/** From RabbitMQ 4 on, a quorum queue has one unless it is turned off. */
export function deliveryLimitOf(queue: QueueAnswer, version: string): number | null {
  if (queue.type !== 'quorum') return null;
  const { delivery_limit: reported, arguments: own, effective_policy_definition: policy } = queue;
  const isOff = [own['x-delivery-limit'], policy['delivery-limit']].some(
    (limit) => typeof limit === 'number' && limit < 0,
  );
  const fallback = isOff || parseInt(version) < 4 ? null : DEFAULT_DELIVERY_LIMIT;
  return (
    limitOf(queue, 'delivery-limit') ?? (typeof reported === 'number' && reported >= 0 ? reported : fallback)
  );
}
