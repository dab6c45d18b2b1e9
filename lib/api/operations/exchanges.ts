import { isDeepStrictEqual } from 'node:util';
import { fromBytesJson, fromHeadersJson } from '@/lib/messages/bytes';
import type { RouteAnswer } from '@/lib/model/api/exchanges';
import { type NamespacedName, qualify, unqualify } from '@/lib/model/queue-names';
import { type Binding, endsOfBinding, type Exchange, type Routable, routeOf } from '@/lib/model/routing';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { Refusal } from '@/lib/support/refusal';
import { counted, few } from '@/lib/support/words';
import { mayView } from '../authorize';
import { checkName } from '../errors';
import { paged, searchFor } from '../listing';
import { facet } from '../lookup';
import type { Call, Operations } from '../operation';
import { refuseBindingPastMasks } from './binding-masks';

type ExchangeCall = Pick<Call<'exchange.route'>, 'managed' | 'identity' | 'params' | 'query'>;

const inWords = ({ source, destination, destinationType, routingKey }: Binding): string =>
  `the binding from ${source} to the ${destinationType} ${destination}${routingKey ? ` for ${routingKey}` : ''}`;

function requireExchange(exchanges: Exchange[], name: string): Exchange {
  const found = exchanges.find((exchange) => exchange.name === name);
  if (!found) throw new Refusal('not_found', `There is no exchange "${name.slice(0, 300)}".`);
  return found;
}

function definitionsOf(managed: ManagedCluster, vhost: string): Promise<[Exchange[], Binding[]]> {
  const exchanges = facet(managed, 'exchanges');
  return Promise.all([exchanges.list(vhost), exchanges.bindings(vhost)]);
}

async function route(call: ExchangeCall, message: Routable): Promise<RouteAnswer> {
  const {
    managed,
    params,
    query: { vhost },
  } = call;
  const [exchanges, bindings] = await definitionsOf(managed, vhost);
  requireExchange(exchanges, params.exchange);
  const hasQueue = (name: string): boolean => managed.collector.view.topics.has(qualify({ name, vhost }));
  const whole = routeOf(params.exchange, message, { exchanges, bindings, hasQueue });
  const shows = (name: string): boolean => mayView(call, qualify({ name, vhost }));
  const [queues, unknown] = [whole.queues.filter(shows), whole.unknown.filter(shows)];
  const hidden = whole.queues.length - queues.length;
  const reached = [
    queues.length > 0 && few(queues),
    hidden > 0 && `${counted(hidden, 'queue')} that you may not see`,
  ].filter(Boolean);
  const summary = [
    reached.length > 0 && `It would go to ${reached.join(', and ')}.`,
    whole.unknown.length > 0 &&
      `It reaches ${few(unknown) || 'an exchange'}, which a plugin routes, so Sluice cannot tell where it goes from there.`,
    reached.length + whole.unknown.length === 0 && 'It would reach no queue.',
  ];
  return {
    summary: summary.filter(Boolean).join(' '),
    queues,
    unknown,
    steps: whole.steps.filter(({ from, to }) => shows(from) && shows(to)),
  };
}

/** Those that the caller may see and has asked for. */
export function chosenBy<Item extends NamespacedName>(
  call: Pick<Call<'exchange.list'>, 'managed' | 'identity' | 'query'>,
  items: Item[],
  textOf = ({ name }: Item) => name,
): Item[] {
  const { search, vhost } = call.query;
  const matches = searchFor(search);
  return items.filter(
    (item) => (vhost ?? item.vhost) === item.vhost && matches(textOf(item)) && mayView(call, qualify(item)),
  );
}

export const exchangeOperations = {
  'exchange.list': async (call) => {
    const all = chosenBy(call, await facet(call.managed, 'exchanges').list(call.query.vhost));
    // Every vhost has the same built-in ones, which would bury the rest.
    const isBuiltIn = ({ name }: Exchange): number => Number(name.startsWith('amq.'));
    const { page, ...rest } = paged(
      all.sort((a, b) => isBuiltIn(a) - isBuiltIn(b)),
      call.query,
    );
    return { exchanges: page, ...rest };
  },

  'exchange.create': async ({ managed, params: { exchange: name }, query: { vhost }, body, change }) => {
    const exchanges = facet(managed, 'exchanges');
    checkName(name, managed.traits.names.topic);
    if ((await exchanges.list(vhost)).some((other) => other.name === name))
      throw new Refusal('already_exists', `There is already an exchange ${name}.`);
    Object.assign(change, { before: null, after: body });
    return {
      preview: {
        summary: `This creates the durable ${body.type} exchange ${name} in the vhost ${vhost}. It routes nothing until it has a binding.`,
      },
      apply: () => exchanges.create({ ...body, name, vhost }),
    };
  },

  'exchange.delete': async ({ managed, params: { exchange: name }, query: { vhost }, change }) => {
    const [exchanges, all] = await definitionsOf(managed, vhost);
    const exchange = requireExchange(exchanges, name);
    const bindings = all.filter(
      ({ source, destination, destinationType }) =>
        source === name || (destination === name && destinationType === 'exchange'),
    );
    const dying = managed.collector.view.queues.filter(
      ({ subject, queue }) => queue.deadLetterExchange === name && unqualify(subject.name).vhost === vhost,
    );
    // Enough to make it again.
    change.before = { exchange, bindings };
    const summary = [
      `Deleting ${name} removes ${counted(bindings.length, 'binding')}. Queues keep their messages, and a client that publishes to it has its channel closed.`,
      dying.length > 0 &&
        `The dead letters of ${few(dying.map(({ subject }) => subject.name))} will be dropped.`,
    ];
    return {
      preview: { summary: summary.filter(Boolean).join(' ') },
      apply: () => facet(managed, 'exchanges').delete({ name, vhost }),
    };
  },

  'exchange.route': (call) => route(call, call.body),

  'exchange.publish': (call) => {
    const { managed, params, query, body, change } = call;
    const { routingKey, headers = [] } = body;
    const message = {
      key: Buffer.from(routingKey),
      value: fromBytesJson(body.value),
      headers: fromHeadersJson(headers),
    };
    Object.assign(change, { before: null, after: { messages: 1 } });
    return {
      preview: () =>
        route(call, {
          routingKey,
          headers: Object.fromEntries(headers.map(({ name, value }) => [name, value])),
        }),
      apply: () =>
        facet(managed, 'exchanges').publish({ name: params.exchange, vhost: query.vhost }, [message]),
    };
  },

  'binding.list': async (call) => {
    const { search, vhost, queue } = call.query;
    const matches = searchFor(search);
    const chosen = (await facet(call.managed, 'exchanges').bindings(vhost)).filter(
      (binding) =>
        (queue === undefined || (binding.destination === queue && binding.destinationType === 'queue')) &&
        [binding.source, binding.destination, binding.routingKey].some(matches) &&
        endsOfBinding(binding).some((end) => mayView(call, end)),
    );
    const { page, ...rest } = paged(chosen, call.query);
    return { bindings: page, ...rest };
  },

  'binding.create': async (call) => {
    const { managed, body, change } = call;
    await refuseBindingPastMasks(call);
    Object.assign(change, { target: targetOf(body), before: null, after: body });
    return {
      preview: {
        summary: `This adds ${inWords(body)}. Only messages that are published from now on follow it.`,
      },
      apply: () => facet(managed, 'exchanges').bind(body),
    };
  },

  'binding.delete': async ({ managed, body, change }) => {
    const [exchanges, bindings] = await definitionsOf(managed, body.vhost);
    if (!bindings.some((binding) => isDeepStrictEqual(binding, body)))
      throw new Refusal('not_found', 'There is no such binding.');
    const { alternate, autoDelete } = requireExchange(exchanges, body.source);
    const isLast = bindings.filter(({ source }) => source === body.source).length === 1;
    Object.assign(change, { target: targetOf(body), before: body });
    const summary = [
      `This removes ${inWords(body)}.`,
      `A message that then matches no binding ${alternate === null ? 'is dropped' : `goes to ${alternate}`}.`,
      isLast && autoDelete && `${body.source} is deleted with its last binding.`,
    ];
    return {
      preview: { summary: summary.filter(Boolean).join(' ') },
      apply: () => facet(managed, 'exchanges').unbind(body),
    };
  },

  'policy.list': async (call) => {
    const all = chosenBy(call, await facet(call.managed, 'exchanges').policies());
    const { page, ...rest } = paged(
      all.sort((a, b) => b.priority - a.priority),
      call.query,
    );
    return { policies: page, ...rest };
  },
} satisfies Partial<Operations>;

function targetOf(binding: Binding): Record<string, string> {
  const [exchange, topic] = endsOfBinding(binding) as [string, string];
  return { exchange, topic };
}
