/** An action does what its preview said, whatever happens in between. */
import { checkedApi, expect, kafkaOf, nsqReader, numbered, test } from './support';

async function stage(sluice, topic, settings = {}) {
  const api = checkedApi(sluice);
  const place = { topic, channel: 'work' };
  await api('topic.create', { body: { name: topic, partitions: 2 } });
  await api('channel.create', { topic, body: { name: 'work', ...settings } });
  const publish = (count, make?) => api('message.publish', { topic, body: numbered(count, make) });
  return { api, place, publish };
}

async function commit(sluice, groupId, topic, offset) {
  const admin = kafkaOf(sluice).admin();
  await admin.connect();
  await admin.setOffsets({ groupId, topic, partitions: [{ partition: 0, offset }] });
  await admin.disconnect();
}

for (const name of ['channel.empty', 'topic.empty']) {
  test(`${name} spares what arrived after its preview, and takes all without one`, async ({ sluice }) => {
    const { api, place, publish } = await stage(sluice, `spared-${name}`);
    await publish(670);
    const { messages, seen } = await api(name, { ...place, dryRun: true });
    expect(messages).toBe(670);
    await publish(110);
    await api(name, { ...place, seen });
    expect((await api('channel.get', place)).depth).toBe(110);
    await api(name, place);
    expect((await api('channel.get', place)).depth).toBe(0);
  });
}

for (const [name, answer] of [
  ['channel.requeue', { requeued: 5 }],
  ['channel.discard', { discarded: 5 }],
] as const) {
  test(`${name} takes the 5 that it showed, though there are 12 by then`, async ({ sluice }) => {
    const { api, place, publish } = await stage(sluice, `held-${name}`);
    const defer = (count) => publish(count, () => ({ value: 'later', delayMs: 600_000 }));
    const call = { ...place, body: { which: 'deferred' } };
    await defer(5);
    const { messages, seen } = await api(name, { ...call, dryRun: true });
    expect(messages).toBe(5);
    await defer(7);
    expect(await api(name, { ...call, seen })).toEqual(answer);
    expect((await api('channel.get', place)).deferred).toBe(7);
  });
}

test('a topic that was made again, or resumed, after the preview is left alone', async ({ sluice }) => {
  const { api, place, publish } = await stage(sluice, 'made-again');
  await api('topic.pause', place);
  await publish(3);
  const emptying = await api('channel.empty', { ...place, dryRun: true });
  await api('topic.resume', place);
  await expect(api('channel.empty', { ...place, seen: emptying.seen })).rejects.toMatchObject({
    code: 'conflict',
  });

  const { seen } = await api('topic.delete', { ...place, dryRun: true });
  await api('topic.delete', place);
  await api('topic.create', { body: { name: place.topic } });
  await expect(api('topic.delete', { ...place, seen })).rejects.toMatchObject({ code: 'conflict' });
});

test('a reset to the end goes to the end that it showed, and not once the group has moved', async ({
  sluice,
}) => {
  const api = checkedApi(sluice);
  const topic = 'reset-bound';
  await api('topic.create', { body: { name: topic, partitions: 1 } });
  await api('message.publish', { topic, body: numbered(20) });
  await commit(sluice, 'bound', topic, '5');
  const call = { group: 'bound', body: { to: 'latest' } };
  const { skipped, seen } = await api('group.reset', { ...call, dryRun: true });
  expect(skipped).toBe(15);
  await api('message.publish', { topic, body: numbered(10) });
  await api('group.reset', { ...call, seen });
  expect((await api('group.get', { group: 'bound' })).lag).toBe(10);
  await expect(api('group.reset', { ...call, seen })).rejects.toMatchObject({ code: 'conflict' });
});

test('a change of settings counts what would go, and for whom', async ({ sluice }) => {
  const api = checkedApi(sluice);
  const topic = 'retained';
  await api('topic.create', { body: { name: topic, partitions: 1, config: { 'retention.ms': '-1' } } });
  const producer = kafkaOf(sluice).producer();
  await producer.connect();
  const aged = (days, length) =>
    Array.from({ length }, () => ({
      value: 'x'.repeat(100),
      timestamp: String(Date.now() - days * 86_400_000),
    }));
  for (const messages of [aged(10, 30), aged(1, 70), aged(0, 5)]) await producer.send({ topic, messages });
  await producer.disconnect();
  await commit(sluice, 'slow', topic, '10');
  const preview = (config) => api('topic.configure', { topic, body: { config }, dryRun: true });

  expect(await preview({ 'retention.ms': '3600000' })).toMatchObject({
    messages: 100,
    upperBound: false,
    consumers: [{ kind: 'group', name: 'slow', unread: 90 }],
    summary: expect.stringContaining('slow (90 messages)'),
  });
  expect(await preview({ 'retention.ms': null })).toMatchObject({
    messages: 30,
    consumers: [{ unread: 20 }],
  });
  expect(await preview({ 'retention.bytes': '0' })).toMatchObject({ messages: 105, upperBound: true });
  expect(await preview({ 'cleanup.policy': 'compact' })).toMatchObject({ messages: 105, upperBound: true });
  expect(await preview({ 'max.message.bytes': '2000' })).toMatchObject({ messages: 0 });
  expect(await api('topic.get', { topic })).toMatchObject({ messages: 105, retentionMs: null });
});

test('a preview says that dead letters go too, and that clients bring a topic back', async ({ sluice }) => {
  const { api, place, publish } = await stage(sluice, 'aftermath', { maxAttempts: 1 });
  await publish(2);
  const reader = await nsqReader(sluice, place.topic, place.channel, (message) => message.requeue(0, false));
  await expect.poll(async () => (await api('channel.get', place)).dead).toBe(2);
  expect((await api('channel.empty', { ...place, dryRun: true })).summary).toContain(
    'includes its 2 dead letters',
  );
  expect((await api('topic.delete', { ...place, dryRun: true })).summary).toContain(
    '1 NSQ client is connected, and will bring the topic back',
  );
  reader.close();
});
