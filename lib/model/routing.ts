/** Exchanges, and what ties them to queues. Names here are plain, and unique within their vhost. */
import { qualify } from './queue-names';

export const queueTypes = ['classic', 'quorum', 'stream'] as const;
export const destinationTypes = ['queue', 'exchange'] as const;

/** The nameless exchange, which routes to each queue by the queue's name. */
export const DEFAULT_EXCHANGE = 'amq.default';

export type Arguments = Record<string, unknown>;

export interface Exchange {
  name: string;
  vhost: string;
  type: string;
  durable: boolean;
  autoDelete: boolean;
  /** Only other exchanges may publish to it. */
  internal: boolean;
  arguments: Arguments;
  /** Where messages go that match no binding. */
  alternate: string | null;
  inRate: number | null;
  outRate: number | null;
}

export interface Binding {
  vhost: string;
  source: string;
  destination: string;
  destinationType: (typeof destinationTypes)[number];
  routingKey: string;
  arguments: Arguments;
}

/** Their qualified names. */
export const endsOfBinding = ({ vhost, source, destination }: Binding): string[] =>
  [source, destination].map((name) => qualify({ name, vhost }));

/** Unique among bindings, and fit for people. */
export function bindingName({
  vhost,
  source,
  destinationType,
  destination,
  routingKey,
  arguments: settings,
}: Binding): string {
  const entries = Object.entries(settings).sort();
  return `${qualify({ name: source, vhost })} → ${destinationType} ${destination} for "${routingKey}"${entries.length > 0 ? ` ${JSON.stringify(entries)}` : ''}`;
}

export interface Route {
  queues: string[];
  /** The bindings that it follows, and the steps to an alternate exchange, in order. */
  steps: { from: string; to: string; toType: Binding['destinationType']; by: string }[];
  /** Exchanges on the way whose type comes from a plugin, so that only they know where it goes. */
  unknown: string[];
}

export interface Routable {
  routingKey: string;
  headers: Arguments;
}

/** In a topic exchange's pattern, `*` is one word and `#` any number of them. */
export function matchesTopic(pattern: string, routingKey: string): boolean {
  const wordsOf = (text: string): string[] => (text === '' ? [] : text.split('.'));
  const words = wordsOf(routingKey);
  // By how many words: whether the pattern so far can have used exactly that many.
  let reached = [true, ...words.map(() => false)];
  for (const part of wordsOf(pattern)) {
    const first = reached.indexOf(true);
    reached = reached.map((_, used, before) =>
      part === '#'
        ? first >= 0 && used >= first
        : Boolean(before[used - 1]) && (part === '*' || part === words[used - 1]),
    );
  }
  return reached.at(-1)!;
}

function matchesHeaders({ 'x-match': mode = 'all', ...wanted }: Arguments, headers: Arguments): boolean {
  const results = Object.entries(wanted)
    .filter(([name]) => String(mode).endsWith('-with-x') || !name.startsWith('x-'))
    .map(([name, value]) => Object.hasOwn(headers, name) && (value === null || headers[name] === value));
  return String(mode).startsWith('any') ? results.includes(true) : !results.includes(false);
}

const matchers: Partial<Record<string, (binding: Binding, message: Routable) => boolean>> = {
  direct: (binding, { routingKey }) => binding.routingKey === routingKey,
  fanout: () => true,
  topic: (binding, { routingKey }) => matchesTopic(binding.routingKey, routingKey),
  headers: (binding, { headers }) => matchesHeaders(binding.arguments, headers),
};

/** Whether each binding gets its own copy. A plugin's exchange may share messages out instead. */
export const copiesToEachBinding = (type: string): boolean => Object.hasOwn(matchers, type);

/** Where a message would go, worked out from one vhost's definitions. */
export function routeOf(
  start: string,
  message: Routable,
  vhost: {
    exchanges: Pick<Exchange, 'name' | 'type' | 'alternate'>[];
    bindings: Binding[];
    hasQueue(name: string): boolean;
  },
): Route {
  const route: Route = { queues: [], steps: [], unknown: [] };
  const visited = new Set([start]);
  const follow = (step: Route['steps'][number]): void => {
    route.steps.push(step);
    if (step.toType === 'exchange') visited.add(step.to);
    else if (!route.queues.includes(step.to)) route.queues.push(step.to);
  };
  for (const from of visited) {
    const exchange = vhost.exchanges.find(({ name }) => name === from);
    if (from === DEFAULT_EXCHANGE) {
      if (vhost.hasQueue(message.routingKey))
        follow({ from, to: message.routingKey, toType: 'queue', by: 'its name' });
    } else if (exchange && !copiesToEachBinding(exchange.type)) route.unknown.push(from);
    else if (exchange) {
      const matching = vhost.bindings.filter(
        (binding) => binding.source === from && matchers[exchange.type]!(binding, message),
      );
      for (const { destination, destinationType, routingKey } of matching)
        follow({
          from,
          to: destination,
          toType: destinationType,
          by: routingKey ? `the binding ${routingKey}` : 'a binding',
        });
      if (matching.length === 0 && exchange.alternate !== null)
        follow({ from, to: exchange.alternate, toType: 'exchange', by: 'its alternate exchange' });
    }
  }
  return route;
}
