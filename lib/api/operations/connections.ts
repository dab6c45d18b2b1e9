import { Refusal } from '@/lib/support/refusal';
import { counted, few } from '@/lib/support/words';
import { paged } from '../listing';
import { facet } from '../lookup';
import type { Operations } from '../operation';
import { chosenBy } from './exchanges';

export const connectionOperations = {
  'connection.list': async (call) => {
    const all = await facet(call.managed, 'connections').list();
    const chosen = chosenBy(call, all, ({ name, label, user }) => `${name} ${label ?? ''} ${user}`);
    const { page, ...rest } = paged(
      chosen.sort((a, b) => Number(b.state === 'blocked') - Number(a.state === 'blocked')),
      call.query,
    );
    return {
      connections: page.map(({ connectedAtMs, ...connection }) => ({
        ...connection,
        connectedAt: connectedAtMs === null ? null : new Date(connectedAtMs).toISOString(),
      })),
      ...rest,
    };
  },

  'connection.close': async ({ managed, params, query, identity }) => {
    const connections = facet(managed, 'connections');
    const found = (await connections.list()).find(
      ({ name, vhost }) => name === params.connection && vhost === query.vhost,
    );
    if (!found) throw new Refusal('not_found', 'There is no such connection in this vhost.');
    const read = managed.collector.view.queues.filter(({ queue }) =>
      queue.consumers.some(({ connection }) => connection === found.name),
    );
    const limited = read.filter(({ queue }) => queue.deliveryLimit !== null);
    const names = (queues: typeof read): string => few(queues.map(({ subject }) => subject.name));
    const summary = [
      `This closes the connection of ${found.label ?? found.user} at ${found.name}. Most clients connect again by themselves.`,
      read.length > 0 &&
        `It reads ${counted(read.length, 'queue')}: ${names(read)}. What it has not acknowledged is delivered again.`,
      limited.length > 0 && `On ${names(limited)}, that counts towards each message’s delivery limit.`,
      'Any exclusive queue that it has is deleted, with its messages.',
    ];
    return {
      preview: { summary: summary.filter(Boolean).join(' ') },
      apply: () => connections.close(found.name, `Closed in Sluice by ${identity.user}`),
    };
  },
} satisfies Partial<Operations>;
