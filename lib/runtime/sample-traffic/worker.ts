import { randomInt } from 'node:crypto';
import { connect as connectPlain } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectTls } from 'node:tls';
import { parentPort, workerData } from 'node:worker_threads';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { type Message, Reader, Writer } from 'nsqjs';
import type { ClientAddresses } from '@/lib/clusters/cluster';
import { joinAddress } from '@/lib/support/address';
import type { SampleLogin } from './login';
import type { SampleTopic, Throttle } from './plan';

const TICK_MS = 200;
const FROZEN_ACCOUNT = 'account-13';

const { addresses, login } = workerData as { addresses: Required<ClientAddresses>; login: SampleLogin };
const { host, tls, token } = login;
const nsqPort = Number(addresses.nsq.split(':').at(-1));
// These clients dial the sockets of their own process, so there is nobody else whom a certificate would rule out.
const nsqOptions = { tls, tlsVerification: false, ...(token && { authSecret: token.secret }) };
const kafka = new Kafka({
  clientId: 'demo-web',
  brokers: addresses.kafka,
  logLevel: logLevel.NOTHING,
  sasl: token && { mechanism: 'plain', username: token.name, password: token.secret },
  socketFactory: ({ port, onConnect }) =>
    tls
      ? connectTls({ host, port, rejectUnauthorized: false }, onConnect)
      : connectPlain({ host, port }, onConnect),
});
const producer = kafka.producer({
  createPartitioner: Partitioners.DefaultPartitioner,
  allowAutoTopicCreation: false,
});
const group = kafka.consumer({
  groupId: 'demo.recommendations',
  allowAutoTopicCreation: false,
  maxWaitTimeInMs: 200,
  sessionTimeout: 10_000,
});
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
  maxInFlight: number,
  handle: (body: Body, message: Message) => void,
): void {
  const reader = new Reader(topic, channel, {
    ...nsqOptions,
    nsqdTCPAddresses: [joinAddress(host, nsqPort)],
    maxInFlight,
    clientId: `demo-${channel}`,
  });
  reader.on('error', carryOn).on('message', (message: Message) => {
    try {
      handle(message.json() as Body, message);
    } catch {
      // Somebody has published something of their own.
      message.finish();
    }
  });
  reader.connect();
}

function nsqPublisher(topic: SampleTopic): (bodies: object[]) => Promise<unknown> {
  const connect = (): Writer => {
    const fresh = new Writer(host, nsqPort, nsqOptions).on('error', carryOn);
    fresh.once('closed', () => setTimeout(() => (writer = connect()), 1000)).connect();
    return fresh;
  };
  let writer = connect();
  return (bodies) =>
    Promise.race([
      new Promise((done) =>
        writer.publish(
          topic,
          bodies.map((body) => JSON.stringify(body)),
          done,
        ),
      ),
      sleep(5000),
    ]);
}

function kafkaPublisher(
  topic: SampleTopic,
): (messages: { key: string; value: object }[]) => Promise<unknown> {
  return async (messages) => {
    await producer.connect();
    await producer.send({
      topic,
      messages: messages.map(({ key, value }) => ({
        key,
        value: JSON.stringify(value),
        headers: { source: 'demo-web' },
      })),
    });
  };
}

consume('demo.orders', 'fulfilment', 50, (_, message) =>
  setTimeout(() => message.finish(), randomInt(20, 120)),
);
consume('demo.orders', 'analytics', 4, (_, message) =>
  setTimeout(() => message.finish(), randomInt(100, 220)),
);
consume<{ to: string }>('demo.emails', 'sender', 20, ({ to }, message) =>
  to.endsWith('.invalid') ? message.requeue(4000, false) : message.finish(),
);
consume<{ account: string }>('demo.payments', 'ledger', 20, ({ account }, message) =>
  account === FROZEN_ACCOUNT ? message.requeue(20_000, false) : message.finish(),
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

async function joinGroup(): Promise<void> {
  await group.connect();
  await group.subscribe({ topic: 'demo.pageviews', fromBeginning: true });
  await group.run({ eachBatch: () => sleep(randomInt(10, 50)) });
}
joinGroup().catch(carryOn);

parentPort!.on('message', (message: Throttle | 'stop') => {
  if (message !== 'stop') throttle = message;
  else void Promise.race([group.disconnect().catch(carryOn), sleep(600)]).then(() => process.exit());
});
