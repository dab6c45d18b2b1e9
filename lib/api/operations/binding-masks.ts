import { unmaskingOf } from '@/lib/model/grants';
import { qualify, unqualify } from '@/lib/model/queue-names';
import type { Binding } from '@/lib/model/routing';
import { Refusal } from '@/lib/support/refusal';
import { facet } from '../lookup';
import type { Call } from '../operation';

/** A new binding would copy what masked queues get, and what dies in them, to where it may lie open. */
export async function refuseBindingPastMasks(call: Call<'binding.create'>): Promise<void> {
  const { managed, services, identity, body } = call;
  const { masks } = services;
  if (masks.topicsOf(managed.id).length === 0) return;
  const addressOf = (name: string) => ({ cluster: managed.id, topic: qualify({ name, vhost: body.vhost }) });
  const bindings = await facet(managed, 'exchanges').bindings(body.vhost);
  const linked = exchangesLinkedTo(body.source, bindings);
  const bound = bindings
    .filter(({ source, destinationType }) => destinationType === 'queue' && linked.has(source))
    .map(({ destination }) => destination);
  // The caller's own view may lack the very queues that are masked.
  const dying = services.registry.clusters
    .get(managed.id)!
    .collector.view.queues.filter(({ queue }) => linked.has(queue.deadLetterExchange ?? ''))
    .map(({ subject }) => unqualify(subject.name))
    .flatMap(({ name, vhost }) => (vhost === body.vhost ? name : []));

  const staysMasked = (name: string): boolean =>
    body.destinationType === 'queue' && masks.carryOver(addressOf(name), addressOf(body.destination));
  const isLaidOpen = (name: string): boolean =>
    masks.of(addressOf(name)) !== undefined &&
    unmaskingOf(identity.grants, addressOf(name)) !== 'always' &&
    !staysMasked(name);
  if ([...bound, ...dying].some(isLaidOpen))
    throw new Refusal(
      'forbidden',
      `${body.source} carries the messages of a masked queue, and ${body.destination} lacks the masks. Mask it alike, or ask an admin.`,
    );
}

/** Those that it gets messages from or passes them to, at any remove, and itself. */
function exchangesLinkedTo(exchange: string, bindings: Binding[]): Set<string> {
  const links = bindings.filter(({ destinationType }) => destinationType === 'exchange');
  const linked = new Set([exchange]);
  for (const name of linked)
    for (const { source, destination } of links)
      if (source === name || destination === name) linked.add(source).add(destination);
  return linked;
}
