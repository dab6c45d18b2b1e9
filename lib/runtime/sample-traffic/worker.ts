/** The shop's services. The sample's plan tells how they hang together. */
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { joinAddress, splitAddress } from '@/lib/support/address';
import { GroupMember } from './group-member';
import { SampleKafkaClient } from './kafka-client';
import type { SampleLogin } from './login';
import { type Delivery, SampleNsqClient } from './nsq-client';
import type { SampleTopic, SchemaIds, Throttle } from './plan';
import { carryOn, codingOf, json, outbox, produce } from './publishing';

const FROZEN_ACCOUNT = 'account-13';
const ORDERS_PER_SECOND = 40;
const SURGE_FACTOR = 3;
const TRACKERS = 4;
/** Half of the orders, so four trackers keep up and one does not. */
const TRACKED_PER_SECOND = 20;
const POISON = Buffer.from('<shipment order="unknown"/>');

const { addresses, login, schemaIds } = workerData as {
  addresses: { nsq: string; kafka: string[] };
  login: SampleLogin;
  schemaIds: SchemaIds;
};
const nsqClient = (service: string): SampleNsqClient =>
  new SampleNsqClient(joinAddress(login.host, splitAddress(addresses.nsq).port), login, `demo-${service}`);
const kafkaClient = (service: string): SampleKafkaClient =>
  new SampleKafkaClient(addresses.kafka, login, `demo-${service}`);
const shipmentCoding = codingOf('demo.shipments', schemaIds);
const pageViewCoding = codingOf('demo.pageviews', schemaIds);
let throttle: Throttle = { scene: 'calm', full: [], bounce: false, block: false };
let lastOrder = Date.now() % 1_000_000;

const pick = <Item>(...items: Item[]): Item => items[randomInt(items.length)]!;

function consume<Body>(
  topic: SampleTopic,
  channel: string,
  ready: number,
  handle: (body: Body, message: Delivery) => void,
): void {
  void nsqClient(channel).consume(topic, channel, ready, (message) => {
    try {
      handle(json.read(message.body) as Body, message);
    } catch {
      // Somebody has published something of their own.
      message.finish();
    }
  });
}

function nsqPublisher(service: string, topic: SampleTopic): (bodies: object[]) => Promise<void> {
  const client = nsqClient(service);
  return async (bodies) => {
    if (!throttle.full.includes(topic))
      await client.publish(
        topic,
        bodies.map((body) => JSON.stringify(body)),
      );
  };
}

function kafkaPublisher(
  service: string,
  topic: SampleTopic,
): (messages: { key: string; value: Buffer }[]) => Promise<void> {
  const client = kafkaClient(service);
  const headers = { source: `demo-${service}` };
  return async (messages) => {
    if (!throttle.full.includes(topic))
      await client.publish(
        topic,
        messages.map((message) => ({ ...message, headers })),
      );
  };
}

void produce(
  () => ORDERS_PER_SECOND * (throttle.scene === 'surge' ? SURGE_FACTOR : 1),
  () => ({
    order: ++lastOrder,
    customer: `customer-${randomInt(500)}`,
    country: pick('DE', 'FR', 'JP', 'US', 'BR'),
    items: randomInt(1, 6),
    total: randomInt(500, 30_000) / 100,
  }),
  nsqPublisher('shop', 'demo.orders'),
);
consume('demo.orders', 'analytics', 10, (_, message) => setTimeout(message.finish, randomInt(100, 220)));

const shipments = outbox(kafkaPublisher('fulfilment', 'demo.shipments'));
consume<{ order: number }>('demo.orders', 'fulfilment', 50, ({ order }, message) => {
  const shipment = { order, carrier: pick('AIR', 'RAIL', 'ROAD'), grams: randomInt(100, 9000) };
  shipments.push({ key: `order-${order}`, value: shipmentCoding.write(shipment) });
  setTimeout(message.finish, randomInt(20, 120));
});

const emails = outbox(nsqPublisher('tracking', 'demo.emails'));
const trackerClients = Array.from({ length: TRACKERS }, () => kafkaClient('tracking'));
const trackers: GroupMember[] = [];

function track(value: Buffer): void {
  try {
    const { order } = shipmentCoding.read(value) as { order: number };
    if (order % 5 !== 0) return;
    const domain = throttle.bounce && randomInt(25) === 0 ? 'invalid' : 'com';
    emails.push({ to: `customer-${randomInt(500)}@example.${domain}`, template: 'shipped', order });
  } catch (error) {
    if (throttle.scene === 'poison') throw error;
  }
}

function staffTrackers(count: number): void {
  for (const tracker of trackers.splice(count)) tracker.leave().catch(carryOn);
  for (const client of trackerClients.slice(trackers.length, count)) {
    const tracker = new GroupMember(client, 'demo.tracking', 'demo.shipments', {
      perSecond: TRACKED_PER_SECOND,
      handle: track,
    });
    trackers.push(tracker);
    void tracker.run();
  }
}

consume<{ to: string }>('demo.emails', 'sender', 20, ({ to }, message) =>
  to.endsWith('.invalid') ? message.requeue(4000) : message.finish(),
);

void produce(
  () => 15,
  () => {
    const account = throttle.block && randomInt(20) === 0 ? FROZEN_ACCOUNT : `account-${randomInt(100, 400)}`;
    return { key: account, value: json.write({ account, order: lastOrder, cents: randomInt(500, 30_000) }) };
  },
  kafkaPublisher('shop', 'demo.payments'),
);
consume<{ account: string }>('demo.payments', 'ledger', 20, ({ account }, message) =>
  account === FROZEN_ACCOUNT ? message.requeue(20_000) : message.finish(),
);

void produce(
  () => 120,
  () => ({
    key: `visitor-${randomInt(2000)}`,
    value: pageViewCoding.write({
      path: pick('/', '/search', '/cart', `/products/${randomInt(900)}`),
      loadMs: randomInt(40, 900),
    }),
  }),
  kafkaPublisher('web', 'demo.pageviews'),
);
const recommender = new GroupMember(
  kafkaClient('recommendations'),
  'demo.recommendations',
  'demo.pageviews',
  { perSecond: 10_000, handle: carryOn },
);
void recommender.run();

parentPort!.on('message', (message: Throttle | 'stop') => {
  if (message === 'stop') {
    const leaving = Promise.allSettled([recommender, ...trackers].map((member) => member.leave()));
    return void Promise.race([leaving, sleep(600)]).then(() => process.exit());
  }
  if (message.scene === 'poison' && throttle.scene !== 'poison')
    shipments.push({ key: 'order-unknown', value: POISON });
  throttle = message;
  staffTrackers(message.scene === 'crash' ? 1 : TRACKERS);
});
