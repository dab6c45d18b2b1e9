import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { joinAddress, splitAddress } from '@/lib/support/address';
import { GroupMember } from './group-member';
import { SampleKafkaClient } from './kafka-client';
import type { SampleLogin } from './login';
import { type Delivery, SampleNsqClient } from './nsq-client';
import type { SampleTopic, Throttle } from './plan';

const TICK_MS = 200;
const FROZEN_ACCOUNT = 'account-13';

const { addresses, login } = workerData as {
  addresses: { nsq: string; kafka: string[] };
  login: SampleLogin;
};
const nsqClient = (clientId: string): SampleNsqClient =>
  new SampleNsqClient(joinAddress(login.host, splitAddress(addresses.nsq).port), login, clientId);
const kafkaClient = (clientId: string): SampleKafkaClient =>
  new SampleKafkaClient(addresses.kafka, login, clientId);
const web = kafkaClient('demo-web');
const group = new GroupMember(kafkaClient('demo-recommendations'), 'demo.recommendations', 'demo.pageviews');
let throttle: Throttle = { full: [], bounce: false, block: false };
let lastOrder = Date.now() % 1_000_000;

const pick = <Item>(...items: Item[]): Item => items[randomInt(items.length)]!;
/** The operator is invited to stop nodes and delete things, and the traffic carries on as it can. */
const carryOn = (): void => undefined;

/** Publishes at a rate that swells and ebbs. */
async function produce<Item>(
  topic: SampleTopic,
  perSecond: number,
  make: () => Item,
  send: (items: Item[]) => Promise<unknown>,
): Promise<never> {
  for (let owed = 0; ; await sleep(TICK_MS)) {
    if (throttle.full.includes(topic)) continue;
    owed +=
      perSecond *
      (TICK_MS / 1000) *
      (1 + 0.3 * Math.sin(Date.now() / 20_000 + topic.length)) *
      (0.5 + Math.random());
    const count = Math.floor(owed);
    owed -= count;
    if (count > 0) await send(Array.from({ length: count }, make)).catch(carryOn);
  }
}

function consume<Body>(
  topic: SampleTopic,
  channel: string,
  ready: number,
  handle: (body: Body, message: Delivery) => void,
): void {
  void nsqClient(`demo-${channel}`).consume(topic, channel, ready, (message) => {
    try {
      handle(JSON.parse(message.body.toString()) as Body, message);
    } catch {
      // Somebody has published something of their own.
      message.finish();
    }
  });
}

function nsqPublisher(topic: SampleTopic): (bodies: object[]) => Promise<unknown> {
  const client = nsqClient('demo-shop');
  return (bodies) =>
    client.publish(
      topic,
      bodies.map((body) => JSON.stringify(body)),
    );
}

function kafkaPublisher(
  topic: SampleTopic,
): (messages: { key: string; value: object }[]) => Promise<unknown> {
  return (messages) =>
    web.publish(
      topic,
      messages.map(({ key, value }) => ({
        key,
        value: Buffer.from(JSON.stringify(value)),
        headers: { source: 'demo-web' },
      })),
    );
}

consume('demo.orders', 'fulfilment', 50, (_, message) =>
  setTimeout(() => message.finish(), randomInt(20, 120)),
);
consume('demo.orders', 'analytics', 4, (_, message) =>
  setTimeout(() => message.finish(), randomInt(100, 220)),
);
consume<{ to: string }>('demo.emails', 'sender', 20, ({ to }, message) =>
  to.endsWith('.invalid') ? message.requeue(4000) : message.finish(),
);
consume<{ account: string }>('demo.payments', 'ledger', 20, ({ account }, message) =>
  account === FROZEN_ACCOUNT ? message.requeue(20_000) : message.finish(),
);

void produce(
  'demo.orders',
  40,
  () => ({
    order: ++lastOrder,
    customer: `customer-${randomInt(500)}`,
    country: pick('DE', 'FR', 'JP', 'US', 'BR'),
    items: randomInt(1, 6),
    total: randomInt(500, 30_000) / 100,
  }),
  nsqPublisher('demo.orders'),
);
void produce(
  'demo.emails',
  8,
  () => ({
    to: `customer-${randomInt(500)}@example.${throttle.bounce && randomInt(25) === 0 ? 'invalid' : 'com'}`,
    template: pick('receipt', 'shipped', 'welcome'),
    order: lastOrder,
  }),
  nsqPublisher('demo.emails'),
);
void produce(
  'demo.payments',
  15,
  () => {
    const account = throttle.block && randomInt(20) === 0 ? FROZEN_ACCOUNT : `account-${randomInt(100, 400)}`;
    return { key: account, value: { account, order: lastOrder, cents: randomInt(500, 30_000) } };
  },
  kafkaPublisher('demo.payments'),
);
void produce(
  'demo.pageviews',
  120,
  () => ({
    key: `visitor-${randomInt(2000)}`,
    value: { path: pick('/', '/search', '/cart', `/products/${randomInt(900)}`), loadMs: randomInt(40, 900) },
  }),
  kafkaPublisher('demo.pageviews'),
);

void group.run();

parentPort!.on('message', (message: Throttle | 'stop') => {
  if (message !== 'stop') throttle = message;
  else void Promise.race([group.leave().catch(carryOn), sleep(600)]).then(() => process.exit());
});
