import type { Topic } from '@/lib/broker/engine/topics/topic';
import type { ConfigChanges, ConfigEntry } from '@/lib/model/topic';
import { attemptAsync, KafkaError } from './errors';
import type { Context } from './handler';
import { namedTwice, repeatedIn, topicNamed } from './lookups';
import { resourceTypes } from '@/lib/wire/kafka/schemas/topics';

const sources = { topic: 1, default: 5 } as const;

interface Resource {
  type: number;
  name: string;
}

export function withSource(entry: ConfigEntry): ConfigEntry & { source: number } {
  return { ...entry, source: entry.overridden ? sources.topic : sources.default };
}

export function asChanges(configs: { name: string; value: string | null }[]): ConfigChanges {
  if (repeatedIn(configs.map(({ name }) => name)).size > 0) throw namedTwice();
  return Object.fromEntries(configs.map(({ name, value }) => [name, value]));
}

/** What AlterConfigs and IncrementalAlterConfigs share. */
export function alterResource(
  context: Context,
  { type, name }: Resource,
  changesFor: (topic: Topic) => ConfigChanges,
  options: { dryRun: boolean; replace: boolean },
): Promise<Resource> {
  return attemptAsync({ type, name }, async () => {
    if (type !== resourceTypes.topic)
      throw new KafkaError('INVALID_REQUEST', 'Only the settings of topics can be changed.');
    const alter = (): Promise<void> => {
      const topic = topicNamed(context, name);
      return topic.alterConfig(changesFor(topic), options);
    };
    await (options.dryRun ? alter() : context.audited({ action: 'topic.configure', topic: name }, alter));
  });
}
