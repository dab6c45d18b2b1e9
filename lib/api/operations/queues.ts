import type { QueueRow } from '@/lib/model/api/queues';
import type { LossPreview } from '@/lib/model/api/values';
import { everyNameIn, unqualify } from '@/lib/model/queue-names';
import type { QueueTracker } from '@/lib/monitor/collecting/queue-tracker';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { Refusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';
import { checkName } from '../errors';
import { paged, searchFor, sorted } from '../listing';
import { facet, findTopic } from '../lookup';
import type { Operations } from '../operation';
import { mayView } from '../authorize';
import { consumerSortKeys } from './consumers';
import { messagesInWords } from './losses';

const CONSUMERS_SHOWN = 1000;

const sortKeys = {
  ...consumerSortKeys,
  ready: ({ queue }: QueueTracker) => queue.ready,
  unacknowledged: ({ queue }: QueueTracker) => queue.unacknowledged,
  inRate: ({ status }: QueueTracker) => status.inRate,
};

function findQueue(managed: ManagedCluster, params: { topic: string }): QueueTracker {
  return findTopic(managed, params).queue!;
}

function rowOf(tracker: QueueTracker): QueueRow {
  const { name: queue, vhost } = unqualify(tracker.subject.name);
  const { type, durable, exclusive, purpose, ready, unacknowledged } = tracker.queue;
  return { ...tracker.row(), queue, vhost, type, durable, exclusive, purpose, ready, unacknowledged };
}

/** With the count of this moment, since the server's own is seconds old. */
async function queueLoss(
  managed: ManagedCluster,
  name: string,
  verb: 'Purging' | 'Deleting',
): Promise<LossPreview> {
  const { type, unacknowledged, consumers } = findQueue(managed, { topic: name }).queue;
  if (type === 'stream' && verb === 'Purging')
    throw new Refusal('unsupported', 'A stream cannot be purged. Its retention removes its messages.');
  const { ready } = await facet(managed, 'queues').describe(name);
  const messages = ready === null ? null : ready + (verb === 'Deleting' ? (unacknowledged ?? 0) : 0);
  const rest =
    verb === 'Purging'
      ? unacknowledged
        ? ` The ${counted(unacknowledged, 'message')} that consumers hold stay.`
        : ''
      : ` Its bindings go too${consumers.length > 0 ? `, and it cancels ${counted(consumers.length, 'consumer')}` : ''}. A client that declares the queue brings it back, empty.`;
  return {
    summary: `${verb} ${name} drops ${messagesInWords(messages, false)}. They are not dead-lettered.${rest}`,
    messages,
    upperBound: false,
    sizeBytes: null,
    partitions: [],
    consumers: [],
  };
}

export const queueOperations = {
  'vhost.list': async (call) => {
    const holding = new Set(
      call.managed.collector.view.queues.map(({ subject }) => unqualify(subject.name).vhost),
    );
    const vhosts = await facet(call.managed, 'queues').vhosts();
    return { vhosts: vhosts.filter((vhost) => holding.has(vhost) || mayView(call, everyNameIn(vhost))) };
  },

  'queue.list': ({ managed, query }) => {
    const matches = searchFor(query.search);
    const chosen = managed.collector
      .requireView()
      .queues.filter(
        ({ subject: { name }, status }) =>
          matches(name) &&
          (!query.dead || Boolean(status.dead)) &&
          (query.vhost === undefined || unqualify(name).vhost === query.vhost),
      );
    const { page, ...rest } = paged(
      sorted<keyof typeof sortKeys, QueueTracker>(chosen, query.sort, sortKeys),
      query,
    );
    return { queues: page.map(rowOf), ...rest };
  },

  'queue.get': ({ managed, params }) => {
    const tracker = findQueue(managed, params);
    const { limit, deadLetterExchange, deliveryLimit, consumers } = tracker.queue;
    const { sizeBytes, partitions } = findTopic(managed, params).snapshot;
    const { leader, replicas, isr } = partitions[0]!;
    const full = new Map(tracker.holders.map(({ id, forMs }) => [id, forMs]));
    return {
      ...rowOf(tracker),
      sizeBytes,
      redeliveryRate: tracker.requeues.rate,
      limit,
      deadLetterExchange,
      deliveryLimit,
      leader,
      members: replicas.map((node) => ({ node, online: isr.includes(node) })),
      consumers: consumers
        .slice(0, CONSUMERS_SHOWN)
        .map((consumer) => ({ ...consumer, fullForMs: full.get(consumer.id) ?? null })),
    };
  },

  'queue.settings': ({ managed, params }) => facet(managed, 'queues').describe(params.topic),

  'queue.create': ({ managed, params, query: { vhost }, body, change }) => {
    checkName(params.queue, managed.traits.names.topic);
    if (managed.collector.view.topics.has(params.topic))
      throw new Refusal('already_exists', `There is already a queue ${params.queue}.`);
    Object.assign(change, { before: null, after: body });
    return {
      preview: {
        summary: `This creates the durable ${body.type} queue ${params.queue} in the vhost ${vhost}. Its type and arguments cannot be changed later.`,
      },
      apply: () => facet(managed, 'queues').create({ ...body, name: params.queue, vhost }),
    };
  },

  'queue.delete': async ({ managed, params }) => ({
    preview: await queueLoss(managed, params.topic, 'Deleting'),
    apply: () => managed.cluster.topics.delete(params.topic),
  }),

  'queue.purge': async ({ managed, params, binding }) => {
    const preview = await binding.pin(() => queueLoss(managed, params.topic, 'Purging'));
    const bound = binding.isBound ? { ends: {}, messages: preview.messages } : undefined;
    return { preview, apply: () => facet(managed, 'emptying').empty(params.topic, bound) };
  },
} satisfies Partial<Operations>;
