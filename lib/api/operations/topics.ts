import { partitionStates } from '@/lib/model/api/choices';
import { storedIn } from '@/lib/model/api/stored';
import type { PartitionRow } from '@/lib/model/api/topics';
import { counted } from '@/lib/support/words';
import { rank } from '@/lib/monitor/diagnosis/findings';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';
import { invalidField, Refusal } from '@/lib/support/refusal';
import { checkName } from '../errors';
import { paged, searchFor, sorted } from '../listing';
import { facet, findTopic, findTopicNow } from '../lookup';
import type { Call, Operations } from '../operation';
import { pinBound, pinIdentity } from './bounds';
import { topicLoss } from './losses';
import { retentionLoss } from './retention-loss';
import { topicConfig } from './topic-config';

const sortKeys = {
  name: ({ subject }: TopicTracker) => subject.name,
  health: ({ health }: TopicTracker) => -rank(health),
  partitionCount: ({ snapshot }: TopicTracker) => snapshot.partitions.length,
  inRate: ({ inRate }: TopicTracker) => inRate,
  sizeBytes: ({ snapshot }: TopicTracker) => snapshot.sizeBytes,
  messages: ({ messages }: TopicTracker) => messages,
  consumerCount: ({ consumerCount }: TopicTracker) => consumerCount,
  backlog: ({ backlog }: TopicTracker) => backlog,
  dead: ({ dead }: TopicTracker) => dead,
};

const partitionSortKeys = {
  id: ({ id }: PartitionRow) => id,
  state: ({ state }: PartitionRow) => partitionStates.indexOf(state),
  leader: ({ leader }: PartitionRow) => leader,
  inRate: ({ inRate }: PartitionRow) => inRate,
  messages: storedIn,
};

function partitionPage(
  topic: TopicTracker,
  { sort, cursor, limit = Infinity }: Call<'topic.get'>['query'],
): PartitionRow[] {
  if (limit === 0) return [];
  const rows = topic.snapshot.partitions.map((partition) => topic.partitionRow(partition));
  return paged(sorted(rows, sort, partitionSortKeys), { cursor, limit }).page;
}

function setPaused({ managed, params, change }: Call<'topic.pause'>, paused: boolean): Promise<void> {
  const pausing = facet(managed, 'pausing');
  change.before = { paused: findTopic(managed, params).snapshot.paused };
  change.after = { paused };
  return pausing.setPaused(params.topic, paused);
}

export const topicOperations = {
  'topic.list': ({ managed, query }) => {
    const matches = searchFor(query.search);
    const all = [...managed.collector.requireView().topics.values()].filter(
      (topic) => matches(topic.subject.name) && (!query.dead || Boolean(topic.dead)),
    );
    const ordinary = all.filter(({ snapshot }) => !snapshot.internal);
    const { page, ...rest } = paged(sorted(query.internal ? all : ordinary, query.sort, sortKeys), query);
    return { topics: page.map((topic) => topic.row()), internalCount: all.length - ordinary.length, ...rest };
  },

  'topic.get': async ({ managed, params, query }) => {
    const topic = findTopic(managed, params);
    const config = await topicConfig(managed, topic);
    const {
      published,
      dropped,
      held,
      minInSyncReplicas,
      retentionMs,
      byNode = null,
      silentNodes = [],
      latency = [],
    } = topic.snapshot;
    return {
      ...topic.row(),
      ...config,
      published,
      dueRate: topic.dueRate,
      dropped,
      held,
      minInSyncReplicas,
      retentionMs,
      byNode,
      silentNodes,
      latency,
      partitions: partitionPage(topic, query),
      channels: [...topic.channels.values()].map((channel) => channel.row()),
      groups: topic.groups.map((group) => group.rowFor(topic)),
    };
  },

  'topic.create': ({ managed, body, change }) => {
    checkName(body.name, managed.traits.names.topic);
    change.target = { topic: body.name };
    change.after = body;
    return managed.cluster.topics.create(body);
  },

  'topic.delete': async (call) => {
    const { managed, params } = call;
    const topic = findTopic(managed, params);
    await pinIdentity(call, topic);
    return {
      preview: topicLoss(topic, 'Deleting', managed.cluster),
      apply: () => managed.cluster.topics.delete(params.topic),
    };
  },

  'topic.empty': async (call) => {
    const { managed, params } = call;
    const topic = findTopic(managed, params);
    const bound = await pinBound(call, topic);
    return {
      preview: topicLoss(topic, 'Emptying', managed.cluster),
      apply: () => facet(managed, 'emptying').empty(params.topic, bound),
    };
  },

  'topic.pause': (call) => setPaused(call, true),

  'topic.resume': (call) => setPaused(call, false),

  'topic.configure': async ({ managed, params, body, change }) => {
    const settings = facet(managed, 'topicConfig');
    const topic = await findTopicNow(managed, params);
    const entries = await settings.describe(params.topic);
    const changed = entries.filter(({ name }) => Object.hasOwn(body.config, name));
    change.before = Object.fromEntries(changed.map(({ name, value }) => [name, value]));
    change.after = body.config;
    const preview = await retentionLoss(topic, facet(managed, 'log'), entries, body.config);
    return {
      preview,
      harmless: preview.messages === 0,
      apply: () => settings.alter(params.topic, body.config),
    };
  },

  'topic.grow': ({ managed, params, body: { total } }) => {
    const partitions = facet(managed, 'partitions');
    const before = findTopic(managed, params).snapshot.partitions.length;
    if (total <= before)
      throw invalidField('total', `Use more than the ${before} that it has. Partitions cannot be removed.`);
    const summary = `This adds ${counted(total - before, 'partition')} for good. Most keys will go to another partition than before.`;
    return { preview: { before, after: total, summary }, apply: () => partitions.grow(params.topic, total) };
  },

  'topic.tombstone': ({ managed, params }) => {
    const tombstones = facet(managed, 'tombstones');
    const { byNode = [], channels } = findTopic(managed, params).snapshot;
    const own = byNode.find(({ node }) => node === params.node);
    if (!own) throw new Refusal('not_found', `That node does not have the topic ${params.topic}.`);
    const messages = channels
      .flatMap((channel) => channel.byNode?.filter(({ node }) => node === params.node) ?? [])
      .reduce((sum, { depth, inFlight, deferred }) => sum + depth + inFlight + deferred, own.depth);
    const summary = `This deletes ${params.topic} on ${params.node}, and drops the ${counted(messages, 'message')} that it holds there.`;
    return { preview: { summary, messages }, apply: () => tombstones.tombstone(params.topic, params.node) };
  },
} satisfies Partial<Operations>;
