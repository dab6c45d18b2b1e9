import { uniqBy } from 'es-toolkit';
import { answerCodes } from '@/lib/wire/rocketmq/remoting';
import { readStoredMessages, type RocketMessage } from '@/lib/wire/rocketmq/stored-message';
import type { MessageIndexFacet } from '../cluster';
import { ServerRefusal, type Servers } from './servers';
import type { BrokerSet, Topology } from './topology';

/** A broker gives no more for a key, by default. */
const MAX_MATCHES = 32;
/** A broker's address and port, then a place in its log. */
const OFFSET_ID = /^([\da-f]{16}|[\da-f]{40})([\da-f]{16})$/i;

/** Brokers index each message by its keys and its id. */
export function messageIndex(servers: Servers, topology: Topology): MessageIndexFacet {
  async function byKey({ address }: BrokerSet, topic: string, key: string): Promise<RocketMessage[]> {
    const range = { beginTimestamp: 0, endTimestamp: Number.MAX_SAFE_INTEGER };
    const { body } = await servers.call(
      address,
      'findByKey',
      { topic, key, maxNum: MAX_MATCHES, ...range },
      { alsoFine: [answerCodes.notFound] },
    );
    return readStoredMessages(body);
  }

  /** Only the brokers that the name servers list are asked, never the address in the id. */
  async function byOffsetId({ address }: BrokerSet, topic: string, id: string): Promise<RocketMessage[]> {
    const place = OFFSET_ID.exec(id)?.[2];
    if (!place) return [];
    const viewed = await servers
      .call(address, 'view', { topic, offset: BigInt.asIntN(64, BigInt(`0x${place}`)).toString() })
      .catch((error: unknown) => {
        if (!(error instanceof ServerRefusal)) throw error;
      });
    return viewed
      ? readStoredMessages(viewed.body).filter(({ offsetId }) => offsetId === id.toUpperCase())
      : [];
  }

  return {
    async find(topic, keyOrId) {
      const queues = await topology.queues(topic);
      const brokers = [...new Set(queues.map(({ broker }) => broker))];
      const problems = brokers
        .filter(({ problem }) => problem !== null)
        .map(({ name }) => `The broker ${name} is down.`);
      const found = await Promise.all(
        brokers
          .filter(({ problem }) => problem === null)
          .map(async (broker) => {
            const [indexed, viewed] = await Promise.all([
              byKey(broker, topic, keyOrId),
              byOffsetId(broker, topic, keyOrId),
            ]);
            if (indexed.length >= MAX_MATCHES)
              problems.push(`The broker ${broker.name} gives only its newest ${MAX_MATCHES} matches.`);
            // The index goes by hash, so it also gives strangers.
            const exact = indexed.filter(({ properties }) =>
              properties.some(
                ([name, value]) =>
                  (name === 'KEYS' || name === 'UNIQ_KEY') && value.split(' ').includes(keyOrId),
              ),
            );
            const first = queues.find((queue) => queue.broker === broker)!.partition;
            return [...exact, ...viewed]
              .filter((message) => message.topic === topic)
              .map(({ queueId, queueOffset }) => ({ partition: first + queueId, offset: queueOffset }));
          }),
      );
      return {
        positions: uniqBy(found.flat(), ({ partition, offset }) => `${partition}:${offset}`),
        problems,
      };
    },
  };
}
