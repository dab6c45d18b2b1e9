/** What people do to a broker, and with its console, while the traffic runs. */
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@playwright/test';
import { apiPath } from '../../lib/model/api/client';
import { nsqClients } from '../journeys/support/clients';

const cluster = 'local';
const pick = (items) => items[randomInt(items.length)];

/** The broker keeps 32 MiB of recent batches, which at the soak's pace would look like a leak for long. */
export async function fillCache({ addresses }) {
  const clients = nsqClients(addresses.nsq);
  const { received } = await clients.subscribe('filler', 'reader');
  for (let count = 1; count <= 40; count++) {
    await clients.publish('filler', 'x'.repeat(1_000_000));
    await expect.poll(() => received.length, { timeout: 60_000 }).toBe(count);
  }
  clients.close();
}

export async function bounceNode({ api }) {
  const node = randomInt(1, 4);
  await sleep(randomInt(5000, 20_000));
  await api.call('node.stop', { cluster, node });
  await sleep(randomInt(1000, 10_000));
  await api.call('node.start', { cluster, node });
  await allInSync(api);
  await api.call('election.preferred', { cluster });
}

async function allInSync(api) {
  const behind = async () => {
    const { partitions } = await api.call('topic.get', { cluster, topic: 'load' });
    return partitions.filter(({ isr, replicas }) => isr.length < replicas.length);
  };
  await expect.poll(behind, { timeout: 60_000 }).toEqual([]);
}

/** A topic's whole life, under a name that is never used again. */
export async function administer({ api, addresses }, round) {
  const topic = `scratch-${round}`;
  const channel = { cluster, topic, channel: 'held' };
  const figures = () => api.call('channel.get', channel);
  const clients = nsqClients(addresses.nsq);
  try {
    await api.call('topic.create', { cluster, body: { name: topic, partitions: 2 } });
    await api.call('channel.create', { cluster, topic, body: { name: 'held' } });
    await api.call('topic.pause', { cluster, topic });
    const messages = ['a', 'b', 'c'].map((value) => ({ value }));
    await api.call('message.publish', { cluster, topic, body: { messages } });
    await clients.subscribe(topic, 'held', (message) => message.requeue(600_000, false));
    await api.call('topic.resume', { cluster, topic });
    await expect.poll(figures, { timeout: 60_000 }).toMatchObject({ deferred: 3 });
    await api.call('channel.pause', channel);
    expect(await api.call('channel.requeue', { ...channel, body: { which: 'deferred' } })).toEqual({
      requeued: 3,
    });
    await api.call('topic.empty', { cluster, topic });
    expect(await figures()).toMatchObject({ depth: 0, deferred: 0 });
  } finally {
    clients.close();
  }
  await api.call('topic.delete', { cluster, topic });
  await sleep(3000);
}

export async function browse({ url }, browser, topic) {
  const paths = [
    '',
    '/topics',
    '/consumers',
    '/nodes',
    '/groups/readers',
    `/topics/${topic}`,
    `/topics/${topic}?tab=messages`,
    `/topics/${topic}/channels/workers`,
  ];
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  try {
    page.setDefaultTimeout(120_000);
    await Promise.all([
      page.waitForEvent('websocket'),
      page.goto(`${url}/clusters/${cluster}${pick(paths)}`),
    ]);
    await sleep(randomInt(2000, 15_000));
  } finally {
    await page.close();
  }
  expect(errors).toEqual([]);
  await sleep(10_000);
}

/** Opens a stream, perhaps never reads it, and breaks it off. */
export async function abandonStream({ url }, topic) {
  const path = pick([
    apiPath('message.tail', { cluster, topic }),
    apiPath('message.tail', { cluster, topic, query: { filter: 'value.number % 7 == 0' } }),
    apiPath('message.search', { cluster, topic, query: { text: 'never published' } }),
    apiPath('message.export', { cluster, topic }),
    apiPath('live.watch', { query: { watch: [apiPath('topic.get', { cluster, topic })] } }),
  ]);
  const leaving = new AbortController();
  const response = await fetch(url + path, { signal: leaving.signal });
  expect(response.status, path).toBe(200);
  const reads = !path.includes('/export') && randomInt(2) === 0;
  if (reads) response.body.pipeTo(new WritableStream()).catch(() => {});
  await sleep(randomInt(100, 4000));
  leaving.abort();
  await sleep(2000);
}
