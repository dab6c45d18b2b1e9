import { setTimeout as sleep } from 'node:timers/promises';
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
  await alterConfig(await brokers.controller(), 'topic', name, changes, false);
  await brokers.untilAll(async (other) => shows(await describeConfig(other, 'topic', name), changes));
}

/** The link must be to that broker, which checks the change itself. */
export async function alterNodeConfig(
  link: Link,
  node: number,
  changes: ConfigChanges,
  validateOnly = false,
): Promise<void> {
  const describe = (): Promise<ConfigEntry[]> => describeConfig(link, 'broker', String(node));
  await alterConfig(link, 'broker', String(node), changes, validateOnly);
  // A secret never shows, so the wait is short.
  for (let tries = validateOnly ? 0 : 10; tries > 0 && !shows(await describe(), changes); tries--)
    await sleep(50);
}

async function alterConfig(
  link: Link,
  kind: keyof typeof resourceTypes,
  name: string,
  changes: ConfigChanges,
  validateOnly: boolean,
): Promise<void> {
  const configs = Object.entries(changes).map(([name, value]) => ({
    name,
    value,
    operation: value === null ? configOperations.delete : configOperations.set,
  }));
  const resources = [{ type: resourceTypes[kind], name, configs }];
  checked((await link.call(IncrementalAlterConfigs, { resources, validateOnly })).resources[0]);
}

function shows(entries: ConfigEntry[], changes: ConfigChanges): boolean {
  return entries
    .filter(({ name }) => Object.hasOwn(changes, name))
    .every(({ name, value, overridden }) =>
      changes[name] === null ? !overridden : overridden && value === changes[name],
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
