import { setTimeout as sleep } from 'node:timers/promises';
import nsqjs from 'nsqjs';
import { takeTurns } from '../../../lib/support/turns';
import { POISON, type Venue } from '../drill';

/** nsqjs reads from every node. Publishes go over HTTP to each node in turn, and to the next if that fails. */
export function nsqClients(nodes: { tcp: string; http: string }[]): Pick<Venue, 'send' | 'consume'> {
  const turns = new Map<string, number>();
  return {
    async send(topic, bodies) {
      const turn = turns.set(topic, (turns.get(topic) ?? 0) + 1).get(topic)!;
      const post = async (attempt: number): Promise<void> => {
        const { http } = nodes[(turn + attempt) % nodes.length]!;
        const response = await fetch(`http://${http}/mpub?topic=${topic}`, {
          method: 'POST',
          body: bodies.join('\n'),
        });
        if (!response.ok) throw new Error(await response.text());
      };
      await post(0).catch(() => post(1));
    },

    async consume(channel, [topic], behaviour) {
      const inTurn = takeTurns();
      let stopped = false;
      const reader = new nsqjs.Reader(topic, channel, {
        nsqdTCPAddresses: nodes.map(({ tcp }) => tcp),
        maxInFlight: 20,
        // How often it dials a node that it has lost.
        lookupdPollInterval: 2,
      });
      reader.on('error', () => undefined);
      reader.on('message', (message) => {
        inTurn(async () => {
          while (behaviour.hung && !stopped) await sleep(500);
          if (behaviour.perSecond) await sleep(1000 / behaviour.perSecond);
          if (behaviour.failing || String(message.body) === POISON) message.requeue(500, false);
          else message.finish();
        }).catch(() => undefined);
      });
      reader.connect();
      return async () => {
        stopped = true;
        reader.close();
      };
    },
  };
}
