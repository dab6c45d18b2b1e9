import { showRecent } from '@/lib/messages/sample';
import { alertName } from '@/lib/model/api/alerts';
import { unmaskingOf } from '@/lib/model/grants';
import { coversTopic } from '@/lib/model/topic-scope';
import { parseInput } from '../errors';
import { findCluster, findTopic } from '../lookup';
import type { Operations } from '../operation';
import { readerFor } from '../readers';

export const maskingOperations = {
  'mask.list': ({ services }) => ({ rules: services.masks.list() }),

  'mask.save': ({ services, params, body, change }) => {
    // A rule for a misspelt cluster would mask nothing.
    for (const cluster of body.clusters ?? []) findCluster(services, cluster);
    change.before = services.masks.list().find(({ name }) => name === params.name);
    change.after = body;
    return services.masks.set(parseInput(alertName, params.name, 'name'), body);
  },

  'mask.delete': ({ services, params, change }) => {
    change.before = services.masks.list().find(({ name }) => name === params.name);
    return services.masks.set(params.name, null);
  },

  'mask.reach': ({ services, query: { clusters, topics } }) => ({
    topics: (clusters.length > 0 ? clusters : [...services.clusters.keys()]).flatMap((cluster) =>
      [...findCluster(services, cluster).collector.view.topics]
        .filter(([topic]) => coversTopic({ topics }, { cluster, topic }))
        .map(([topic, { messages }]) => ({ cluster, topic, hasMessages: Boolean(messages) })),
    ),
  }),

  'mask.try': async (call) => {
    const { managed, params, query, services, signal } = call;
    findTopic(managed, params);
    const reader = readerFor(call, {}, 'quick').maskedBy(services.masks.of(params, query));
    return { messages: await showRecent(reader, signal) };
  },

  'mask.get': ({ services, params, identity }) => ({
    fields: [...new Set(services.masks.of(params)?.fields.map(({ field }) => field))],
    unmasking: unmaskingOf(identity.grants, params),
  }),
} satisfies Partial<Operations>;
