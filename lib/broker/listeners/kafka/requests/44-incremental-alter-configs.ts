import type { Topic } from '@/lib/broker/engine/topics/topic';
import type { RequestOf } from '@/lib/wire/kafka/codec/api';
import { alterResource, asChanges } from '../configs';
import { KafkaError } from '../errors';
import { handler } from '../handler';
import { configOperations, IncrementalAlterConfigs, resourceTypes } from '@/lib/wire/kafka/schemas/topics';

type Change = RequestOf<typeof IncrementalAlterConfigs>['resources'][number]['configs'][number];

export const incrementalAlterConfigs = handler(
  IncrementalAlterConfigs,
  async ({ resources, validateOnly }, context) => ({
    resources: await Promise.all(
      resources.map(async (resource) =>
        clearsBrokerSettings(resource)
          ? { type: resource.type, name: resource.name }
          : alterResource(
              context,
              resource,
              (topic) =>
                asChanges(
                  resource.configs.map((change) => ({ name: change.name, value: valueAfter(topic, change) })),
                ),
              { dryRun: validateOnly, replace: false },
            ),
      ),
    ),
  }),
);

/** Kafka's reassignment tool ends by clearing each broker's throttles. There are none, so that is done. */
function clearsBrokerSettings({ type, configs }: { type: number; configs: Change[] }): boolean {
  return (
    type === resourceTypes.broker && configs.every(({ operation }) => operation === configOperations.delete)
  );
}

function valueAfter(topic: Topic, { name, operation, value }: Change): string | null {
  if (operation === configOperations.delete) return null;
  if (value === null) throw new KafkaError('INVALID_REQUEST', `${name} needs a value.`);
  if (operation === configOperations.set) return value;
  const current =
    topic
      .describeConfig()
      .find((entry) => entry.name === name)
      ?.value?.split(',') ?? [];
  const given = value.split(',').map((item) => item.trim());
  if (operation === configOperations.append) return [...new Set([...current, ...given])].join();
  if (operation === configOperations.subtract) return current.filter((item) => !given.includes(item)).join();
  throw new KafkaError('INVALID_REQUEST', `Operation ${operation} on ${name} is unknown.`);
}
