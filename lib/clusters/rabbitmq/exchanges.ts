import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { NewMessage } from '@/lib/model/message';
import type { NamespacedName } from '@/lib/model/queue-names';
import { type Arguments, type Binding, DEFAULT_EXCHANGE, type Exchange } from '@/lib/model/routing';
import { Refusal } from '@/lib/support/refusal';
import type { ExchangesFacet, Policy } from '../queue-facets';
import * as answers from './answers';
import { at, type Management } from './management';
import type { Publisher } from './publisher';
import { isTap } from './tails';

const BINDINGS_FRESH_MS = 60_000;

const within = (list: string, vhost: string | undefined): string =>
  vhost === undefined ? list : `${list}/${at`${vhost}`}`;

const pathOf = ({ vhost, source, destination, destinationType }: Binding): string =>
  at`bindings/${vhost}/e/${source}/${destinationType[0]!}/${destination}`;

export class Exchanges implements ExchangesFacet {
  private recent: { atMs: number; queues: number; bindings: Binding[] } | undefined;

  constructor(
    private readonly management: Management,
    private readonly publisher: Publisher,
  ) {}

  async list(vhost?: string): Promise<Exchange[]> {
    const exchanges = await this.management.get(within('exchanges', vhost), z.array(answers.exchange));
    const policies = exchanges.some(({ policy }) => policy) ? await this.policies() : [];
    return exchanges.map(
      ({ name, vhost, type, durable, internal, policy, message_stats: rates, ...rest }) => {
        const { definition } = policies.find((each) => each.name === policy && each.vhost === vhost) ?? {};
        const alternate = rest.arguments['alternate-exchange'] ?? definition?.['alternate-exchange'];
        return {
          name: name || DEFAULT_EXCHANGE,
          vhost,
          type,
          durable,
          internal,
          arguments: rest.arguments,
          autoDelete: rest.auto_delete,
          alternate: typeof alternate === 'string' ? alternate || DEFAULT_EXCHANGE : null,
          inRate: rates?.publish_in_details?.rate ?? null,
          outRate: rates?.publish_out_details?.rate ?? (rates?.publish_in_details ? 0 : null),
        };
      },
    );
  }

  create({
    name,
    vhost,
    ...settings
  }: NamespacedName & { type: string; arguments: Arguments }): Promise<void> {
    return this.management.change({
      method: 'PUT',
      path: at`exchanges/${vhost}/${name}`,
      body: { ...settings, durable: true },
    });
  }

  delete({ name, vhost }: NamespacedName): Promise<void> {
    this.recent = undefined;
    return this.management.change({ method: 'DELETE', path: at`exchanges/${vhost}/${name}` });
  }

  publish(exchange: NamespacedName, messages: NewMessage[]): Promise<void> {
    return this.publisher.toExchange(exchange, messages);
  }

  bindings(vhost?: string): Promise<Binding[]> {
    return this.bindingsAt(within('bindings', vhost));
  }

  bindingsOf({ name, vhost }: NamespacedName): Promise<Binding[]> {
    return this.bindingsAt(at`queues/${vhost}/${name}/bindings`);
  }

  /** For each snapshot. Bindings are costly to list, and mostly change along with the queues. */
  async recentBindings(queues: number): Promise<Binding[]> {
    if (this.recent?.queues !== queues || Date.now() - this.recent.atMs > BINDINGS_FRESH_MS)
      this.recent = { atMs: Date.now(), queues, bindings: await this.bindings() };
    return this.recent.bindings;
  }

  bind(binding: Binding): Promise<void> {
    this.recent = undefined;
    return this.management.change({
      method: 'POST',
      path: pathOf(binding),
      body: { routing_key: binding.routingKey, arguments: binding.arguments },
    });
  }

  async unbind(binding: Binding): Promise<void> {
    const found = (await this.management.get(pathOf(binding), z.array(answers.binding))).find(
      (each) =>
        each.routing_key === binding.routingKey && isDeepStrictEqual(each.arguments, binding.arguments),
    );
    if (!found) throw new Refusal('not_found', 'There is no such binding.');
    this.recent = undefined;
    await this.management.change({
      method: 'DELETE',
      path: `${pathOf(binding)}/${at`${found.properties_key}`}`,
    });
  }

  async policies(): Promise<Policy[]> {
    const policies = await this.management.get('policies', z.array(answers.policy));
    return policies.map(({ 'apply-to': applyTo, ...rest }) => ({ ...rest, applyTo }));
  }

  private async bindingsAt(path: string): Promise<Binding[]> {
    return (await this.management.get(path, z.array(answers.binding)))
      .filter(({ source, destination }) => source !== '' && !isTap(destination))
      .map((binding) => ({
        vhost: binding.vhost,
        source: binding.source,
        destination: binding.destination,
        destinationType: binding.destination_type,
        routingKey: binding.routing_key,
        arguments: binding.arguments,
      }));
  }
}
