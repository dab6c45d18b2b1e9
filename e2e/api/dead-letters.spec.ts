import { nsqClients } from '../journeys/support/clients';
import { checkedApi, expect, test } from './support';

test('a dead letter opens whole after the topic’s retention has let go of it', async ({ launch }) => {
  const sluice = await launch({ args: ['--headless'] });
  const api = checkedApi(sluice);
  const [topic, value] = ['brief', 'x'.repeat(5000)];
  await api('topic.create', { body: { name: topic, partitions: 1 } });
  await api('channel.create', { topic, body: { name: 'c', maxAttempts: 1 } });
  await api('message.publish', { topic, body: { messages: [{ value }] } });
  const nsq = nsqClients(sluice.addresses.nsq);
  await nsq.subscribe(topic, 'c', (message) => message.requeue(0, false));
  await expect.poll(async () => (await api('channel.get', { topic, channel: 'c' })).dead).toBe(1);
  nsq.close();
  await api('topic.configure', { topic, body: { config: { 'retention.ms': '1' } } });
  await expect.poll(async () => (await api('topic.get', { topic })).messages, { timeout: 40_000 }).toBe(0);
  expect(await api('message.get', { topic, partition: 0, offset: 0 })).toMatchObject({
    value,
    consumers: [{ name: 'c', state: 'dead' }],
  });
});
