import type { ConfigChanges, ConfigEntry } from '@/lib/model/topic';
import {
  configOperations,
  DescribeConfigs,
  IncrementalAlterConfigs,
  resourceTypes,
} from '@/lib/wire/kafka/schemas/topics';
import { checked } from './broker-errors';
import type { Brokers } from './brokers';
import type { Link } from './link';

/** Where a value comes from, when it was set for that very resource: on the topic, or on the broker or in its file. */
const ownSources = { topic: [1], broker: [2, 4] };

export async function describeConfig(
  link: Link,
  kind: keyof typeof resourceTypes,
  name: string,
): Promise<ConfigEntry[]> {
  const resources = [{ type: resourceTypes[kind], name, keys: null }];
  const response = await link.call(DescribeConfigs, {
    resources,
    includeDocumentation: true,
    includeSynonyms: true,
  });
  return checked(response.resources[0])
    .configs.map(({ name, value, source, readOnly, isSensitive, documentation, synonyms }) => ({
      name,
      value: isSensitive ? null : value,
      overridden: ownSources[kind].includes(source),
      inherited:
        synonyms.find((other) => !ownSources[kind].includes(other.source) && other.name.endsWith(name))
          ?.value ?? undefined,
      readOnly,
      description: firstSentence(documentation),
    }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

export async function alterTopicConfig(
  brokers: Brokers,
  name: string,
  changes: ConfigChanges,
): Promise<void> {
  const configs = Object.entries(changes).map(([name, value]) => ({
    name,
    value,
    operation: value === null ? configOperations.delete : configOperations.set,
  }));
  const link = await brokers.controller();
  checked(
    (await link.call(IncrementalAlterConfigs, { resources: [{ type: resourceTypes.topic, name, configs }] }))
      .resources[0],
  );
  await brokers.untilAll(async (other) =>
    (await describeConfig(other, 'topic', name)).every(({ name, value, overridden }) =>
      Object.hasOwn(changes, name)
        ? changes[name] === null
          ? !overridden
          : overridden && value === changes[name]
        : true,
    ),
  );
}

/** Kafka's descriptions are paragraphs of HTML. */
function firstSentence(html: string | null): string | null {
  return (
    html
      ?.slice(0, 2000)
      .replace(/<\/?\w[^<>]*>/g, '')
      .split(/(?<=\.)\s/, 1)[0] || null
  );
}
