import { setTimeout as sleep } from 'node:timers/promises';
import { chunk } from 'es-toolkit';
import { z } from 'zod';
import { newChannel } from '@/lib/model/api/channels';
import type { ConsumerRow } from '@/lib/model/api/consumers';
import { newTopic, type TopicDetail, type TopicRow } from '@/lib/model/api/topics';
import { isEphemeral } from '@/lib/model/names';
import { Failure } from '../failure';
import { progress } from '../terminal';
import { callOf, type Change, differences, type Live, type Resource } from './resource';

const AT_ONCE = 16;
const TRIES = 10;

async function describeTopics({ api, cluster }: Live, names: string[]): Promise<Map<string, TopicDetail>> {
  const details = new Map<string, TopicDetail>();
  async function describe(topic: string): Promise<unknown> {
    for (let tries = 1; ; tries++) {
      const detail = await api.call('topic.get', { cluster: cluster.id, topic, query: { limit: 0 } });
      // Without its settings, a topic would seem to have none.
      if (detail.configProblem === null) return details.set(topic, detail);
      if (tries === TRIES)
        throw new Failure('failed', `Cannot read the settings of ${topic}. ${detail.configProblem}`);
      await sleep(500);
    }
  }
  for (const some of chunk(names, AT_ONCE)) {
    progress(`Reading topic ${details.size + 1} of ${names.length}`);
    await Promise.all(some.map(describe));
  }
  return details;
}

/** Kafka gives `0.50` back as `0.5`, and `compact, delete` without the space. */
function normal(value: string): string {
  return /^\d+\.\d+$/.test(value)
    ? String(Number(value))
    : value
        .trim()
        .replace(/\s*,\s*/g, ',')
        .replace(/^(true|false)$/i, (word) => word.toLowerCase());
}

type Topic = z.infer<typeof newTopic>;

function configChange(
  { config: current = {} }: Topic,
  { name: topic, config: wanted = {} }: Topic,
  prune: boolean,
): Change[] {
  const changed = Object.entries(wanted).filter(
    ([key, value]) => normal(current[key] ?? '\0') !== normal(value),
  );
  const dropped = prune
    ? Object.keys(current)
        .filter((key) => !(key in wanted))
        .map((key) => [key, null] as const)
    : [];
  const entries = [...changed, ...dropped];
  if (entries.length === 0) return [];
  const detail = entries
    .map(([key, value]) => `${key}: ${current[key] ?? 'default'} → ${value ?? 'default'}`)
    .join(', ');
  return [
    {
      action: 'update',
      detail,
      call: callOf('topic.configure', { topic, body: { config: Object.fromEntries(entries) } }),
    },
  ];
}

export const topics: Resource<Topic> = {
  noun: 'topic',
  needs: null,
  unless: 'queues',
  schema: newTopic,
  idOf: ({ name }) => name,

  async read(live, wanted) {
    const rows = (await live.list<TopicRow>('topic.list', 'topics')).filter(({ name }) => !isEphemeral(name));
    const asked = new Map(wanted?.map((topic) => [topic.name, topic]));
    const details = await describeTopics(
      live,
      rows.map(({ name }) => name).filter((name) => !wanted || asked.has(name)),
    );
    return rows.map(({ name, partitionCount, replicas }) => {
      // A value that the file gives is in order even when the topic has it by default.
      const settings = (details.get(name)?.config ?? [])
        .filter(
          (entry) =>
            entry.value !== null &&
            ((entry.overridden && !entry.readOnly) || asked.get(name)?.config?.[entry.name] !== undefined),
        )
        .map((entry) => [entry.name, entry.value!] as const);
      return {
        name,
        partitions: partitionCount || undefined,
        replicas: replicas || undefined,
        config: settings.length > 0 ? Object.fromEntries(settings) : undefined,
      };
    });
  },

  create: (body) => ({ action: 'create', call: callOf('topic.create', { body }) }),

  update(current, wanted, { prune }) {
    const { name: topic, partitions: total = 0 } = wanted;
    const grows = current.partitions !== undefined && total > current.partitions;
    return [
      ...differences(current, wanted, ['partitions']).map((detail): Change =>
        grows
          ? { action: 'update', detail, call: callOf('topic.grow', { topic, body: { total } }) }
          : { action: 'impossible', detail: `${detail}. Partitions can only be added.` },
      ),
      ...differences(current, wanted, ['replicas']).map((detail): Change => ({
        action: 'impossible',
        detail: `${detail}. Move its partitions to change that.`,
      })),
      ...configChange(current, wanted, prune),
    ];
  },

  remove: ({ name }) => ({ action: 'delete', call: callOf('topic.delete', { topic: name }) }),
};

const channel = z.strictObject({ topic: z.string('Name its topic.'), ...newChannel.shape });

export const channels: Resource<z.infer<typeof channel>> = {
  noun: 'channel',
  needs: 'channels',
  schema: channel,
  idOf: ({ topic, name }) => `${topic}/${name}`,

  async read(live) {
    const rows = (await live.list<ConsumerRow>('consumer.list', 'consumers')).filter(
      ({ kind }) => kind === 'channel',
    );
    const details = await describeTopics(live, [...new Set(rows.map(({ topic }) => topic!))].sort());
    return [...details.values()]
      .flatMap(({ name: topic, channels }) =>
        channels.map(({ name, settings }) => ({ topic, name, ...settings })),
      )
      .filter(({ topic, name }) => !isEphemeral(topic) && !isEphemeral(name));
  },

  create: ({ topic, ...body }) => ({ action: 'create', call: callOf('channel.create', { topic, body }) }),

  update(current, wanted) {
    const { topic, name, maxAttempts, backoffMs } = wanted;
    const retries = differences(current, wanted, ['maxAttempts', 'backoffMs']).join(', ');
    const call = callOf('channel.update', { topic, channel: name, body: { maxAttempts, backoffMs } });
    return [
      ...differences(current, wanted, ['order', 'route']).map((detail): Change => ({
        action: 'impossible',
        detail: `${detail}. That is fixed when a channel is created.`,
      })),
      ...(retries ? [{ action: 'update', detail: retries, call } as const] : []),
    ];
  },

  remove: ({ topic, name }) => ({
    action: 'delete',
    call: callOf('channel.delete', { topic, channel: name }),
  }),
};
