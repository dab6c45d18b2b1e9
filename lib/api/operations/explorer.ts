import { aggregate } from '@/lib/messages/aggregate';
import { isFiltered } from '@/lib/messages/filters/failure';
import { follow, type FollowedTopic } from '@/lib/messages/follow';
import { detectPartitioner, recentFields } from '@/lib/messages/sample';
import { allows } from '@/lib/model/grants';
import { invalidField, Refusal } from '@/lib/support/refusal';
import { facet, findCluster, findTopic } from '../lookup';
import type { Operations } from '../operation';
import { consumersOf, readerFor } from '../readers';

export const explorerOperations = {
  'message.aggregate': (call) => aggregate(readerFor(call, call.query, 'bulk'), call.query, call.signal),

  'message.fields': (call) => {
    findTopic(call.managed, call.params);
    return recentFields(readerFor(call, call.query, 'quick'), call.signal);
  },

  'message.partitioner': (call) => detectPartitioner(readerFor(call, {}, 'quick'), call.signal),

  'message.follow': (call) => {
    const { also, ...selection } = call.query;
    if (!isFiltered(selection)) throw invalidField('text', 'Give the id as text, key, header or filter.');
    const addresses = new Set([`${call.managed.id}/${call.params.topic}`, ...also]);
    const topics = Array.from(addresses, (address): FollowedTopic => {
      const [, cluster = '', topic = ''] = /^([^/]+)\/(.+)$/s.exec(address)!;
      const managed = findCluster(call.services, cluster);
      // The reader checks the caller's role, before a lookup could tell whether the topic exists.
      const reader = readerFor({ ...call, managed, params: { topic } }, selection, 'bulk');
      facet(managed, 'log');
      return { cluster, reader, consumersOf: (position) => consumersOf(managed, topic, position) };
    });
    return follow(topics, selection, call.signal);
  },

  'savedSearch.list': ({ services, params, identity }) => ({
    searches: services.savedSearches.list(params, identity.user),
  }),

  'savedSearch.save': ({ managed, services, params, body, identity, change }) => {
    findTopic(managed, params);
    change.after = { name: body.name, shared: body.shared };
    return services.savedSearches.save(params, { ...body, owner: identity.user });
  },

  'savedSearch.delete': ({ services, params, identity, change }) => {
    const search = services.savedSearches.list(params, identity.user).find(({ id }) => id === params.id);
    if (!search) throw new Refusal('not_found', 'There is no such saved search.');
    if (search.owner !== identity.user && !allows(identity.grants, 'operator', params))
      throw new Refusal('forbidden', `Only ${search.owner} or an operator may delete this search.`);
    change.before = { name: search.name, owner: search.owner };
    return services.savedSearches.delete(search.id);
  },
} satisfies Partial<Operations>;
