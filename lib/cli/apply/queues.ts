import type { z } from 'zod';
import { binding, type ExchangeRow, exchangeEndpoints } from '@/lib/model/api/exchanges';
import { inVhost, queueEndpoints, type QueueRow, shortName } from '@/lib/model/api/queues';
import { qualify } from '@/lib/model/queue-names';
import { type Binding, bindingName } from '@/lib/model/routing';
import { progress } from '../terminal';
import { callOf, type Change, differences, type Resource } from './resource';

const named = inVhost.extend({ name: shortName.min(1) });
const queue = named.extend(queueEndpoints['queue.create'].body.shape);
const exchange = named.extend(exchangeEndpoints['exchange.create'].body.shape);

/** Only deleting it could change these, and that loses what it holds. */
function unchangeable<Item extends { type: string; arguments: object }>(
  current: Item,
  wanted: Item,
): Change[] {
  const detail = differences(current, wanted, ['type', 'arguments']).join(', ');
  return detail ? [{ action: 'impossible', detail: `${detail}. These are fixed when it is created.` }] : [];
}

export const queues: Resource<z.infer<typeof queue>> = {
  noun: 'queue',
  needs: 'queues',
  schema: queue,
  idOf: qualify,

  async read({ api, cluster, list }, wanted) {
    const names = wanted && new Set(wanted.map(qualify));
    const found = [];
    for (const row of await list<QueueRow>('queue.list', 'queues')) {
      // What belongs to a client, or ends with a restart, is no part of a definition.
      if (row.exclusive || !row.durable) continue;
      progress(`Reading the queue ${row.name}`);
      const { queue: name, vhost } = row;
      const settings =
        names?.has(row.name) === false
          ? {}
          : (await api.call('queue.settings', { cluster: cluster.id, queue: name, query: { vhost } }))
              .arguments;
      delete settings['x-queue-type'];
      found.push({ name, vhost, type: row.type as z.infer<typeof queue>['type'], arguments: settings });
    }
    return found;
  },

  create: ({ name, vhost, ...body }) => ({
    action: 'create',
    call: callOf('queue.create', { queue: name, query: { vhost }, body }),
  }),
  update: unchangeable,
  remove: ({ name, vhost }) => ({
    action: 'delete',
    call: callOf('queue.delete', { queue: name, query: { vhost } }),
  }),
};

export const exchanges: Resource<z.infer<typeof exchange>> = {
  noun: 'exchange',
  needs: 'exchanges',
  schema: exchange,
  idOf: qualify,
  read: async ({ list }) =>
    (await list<ExchangeRow>('exchange.list', 'exchanges'))
      .filter(({ name, durable }) => durable && !name.startsWith('amq.'))
      .map(({ name, vhost, type, arguments: settings }) => ({ name, vhost, type, arguments: settings })),
  create: ({ name, vhost, ...body }) => ({
    action: 'create',
    call: callOf('exchange.create', { exchange: name, query: { vhost }, body }),
  }),
  update: unchangeable,
  remove: ({ name, vhost }) => ({
    action: 'delete',
    call: callOf('exchange.delete', { exchange: name, query: { vhost } }),
  }),
};

export const bindings: Resource<Binding> = {
  noun: 'binding',
  needs: 'exchanges',
  schema: binding,
  idOf: bindingName,

  async read({ list }) {
    const passing = (await list<QueueRow>('queue.list', 'queues')).filter(
      ({ exclusive, durable }) => exclusive || !durable,
    );
    const names = new Set(passing.map(({ name }) => name));
    return (await list<Binding>('binding.list', 'bindings')).filter(
      ({ vhost, destination: name, destinationType }) =>
        destinationType === 'exchange' || !names.has(qualify({ name, vhost })),
    );
  },

  create: (body) => ({ action: 'create', call: callOf('binding.create', { body }) }),
  update: () => [],
  remove: (body) => ({ action: 'delete', call: callOf('binding.delete', { body }) }),
};
