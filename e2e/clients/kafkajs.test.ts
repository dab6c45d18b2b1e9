import { CompressionTypes, ConfigResourceTypes, Kafka, logLevel, Partitioners } from 'kafkajs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startBroker } from './support/broker.js';
import { compactedTopic } from './support/compacted-topic.js';
import { call, eventually, NsqSocket } from './support/nsq-socket.js';

let sluice, kafka, admin, producer;
beforeAll(async () => {
  sluice = await startBroker();
  kafka = new Kafka({
    brokers: () => sluice.kafka,
    logLevel: logLevel.NOTHING,
    retry: { retries: 10, initialRetryTime: 50 },
  });
  admin = kafka.admin();
  producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await Promise.all([admin.connect(), producer.connect()]);
});
afterAll(async () => {
  await Promise.all([admin.disconnect(), producer.disconnect()]);
  await sluice.stop();
});

const numbered = (from, to) =>
  Array.from({ length: to - from }, (_, n) => ({ key: `k${from + n}`, value: `${from + n}` }));
const createTopic = (topic, rest) => admin.createTopics({ topics: [{ topic, ...rest }] });
const valuesOf = (...members) =>
  members.flatMap(({ seen }) => seen.map(({ value }) => Number(value))).sort((a, b) => a - b);
const range = (count) => Array.from({ length: count }, (_, n) => n);
const groupSnapshot = (id) => [...sluice.broker.groups.snapshots()].find((group) => group.id === id);

async function join(groupId, topic) {
  const consumer = kafka.consumer({
    groupId,
    heartbeatInterval: 100,
    sessionTimeout: 6000,
    maxWaitTimeInMs: 100,
  });
  onTestFinished(() => consumer.disconnect());
  const member = { seen: [], partitions: null, leave: () => consumer.disconnect() };
  consumer.on(
    consumer.events.GROUP_JOIN,
    ({ payload }) => (member.partitions = payload.memberAssignment[topic] ?? []),
  );
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({ eachMessage: async ({ message }) => void member.seen.push(message) });
  return member;
}

test('keys, headers, times, nulls and empty values come back as they went in', async () => {
  const headers = { trace: [Buffer.from('a'), Buffer.from([0xff])] };
  const messages = [
    { key: Buffer.from('k'), value: Buffer.from('v'), headers, timestamp: `${Date.now() - 5000}` },
    { key: Buffer.alloc(0), value: Buffer.alloc(0) },
    { key: null, value: null },
  ];
  await producer.send({ topic: 'fidelity', messages, compression: CompressionTypes.GZIP });
  const { seen } = await join('fidelity', 'fidelity');
  await eventually(() => expect(seen).toMatchObject(messages));
});

test.each([0, 1, -1])('acks=%i writes in order', async (acks) => {
  const topic = `acks${acks}`;
  for (const message of numbered(0, 20)) await producer.send({ topic, acks, messages: [message] });
  const messages = await (await NsqSocket.subscribe(sluice.nsq, topic, 'c')).take(20);
  expect(messages.map(({ body }) => Number(body))).toEqual(range(20));
});

test('a group reads what NSQ clients wrote', async () => {
  await call(sluice.nsqHttp, 'POST /mpub?topic=from-nsq', '0\n1');
  await new NsqSocket(sluice.nsq).ask('DPUB from-nsq 3600000', '2');
  const member = await join('from-nsq', 'from-nsq');
  await eventually(() => expect(valuesOf(member)).toEqual([0, 1, 2]));
});

test('members share partitions, and one takes over where another left off', async () => {
  await createTopic('shared', { numPartitions: 4 });
  const [first, second] = await Promise.all([join('dc-1/readers', 'shared'), join('dc-1/readers', 'shared')]);
  await eventually(() => expect([first.partitions?.length, second.partitions?.length]).toEqual([2, 2]));
  await producer.send({ topic: 'shared', messages: numbered(0, 100) });
  await eventually(() => expect(valuesOf(first, second)).toEqual(range(100)));
  expect((await admin.describeGroups(['dc-1/readers'])).groups).toMatchObject([
    { state: 'Stable', members: [{}, {}] },
  ]);
  expect(new Set(groupSnapshot('dc-1/readers').partitions.map(({ owner }) => owner)).size).toBe(2);

  await first.leave();
  await producer.send({ topic: 'shared', messages: numbered(100, 200) });
  await eventually(() => expect(valuesOf(first, second)).toEqual(range(200)));
});

test('a paused group reads nothing, and resumes where it was', async () => {
  await producer.send({ topic: 'pausing', messages: numbered(0, 5) });
  const member = await join('pausing', 'pausing');
  await eventually(() => expect(groupSnapshot('pausing').partitions).toMatchObject([{ committed: 5 }]));
  await sluice.broker.groups.setPaused('pausing', true);
  await eventually(() => expect(member.partitions).toEqual([]));

  await producer.send({ topic: 'pausing', messages: numbered(5, 10) });
  const bystander = await join('not-paused', 'pausing');
  await eventually(() => expect(bystander.seen).toHaveLength(10));
  expect(member.seen).toHaveLength(5);
  await sluice.broker.groups.setPaused('pausing', false);
  await eventually(() => expect(valuesOf(member)).toEqual(range(10)));
});

test('an idempotent producer and a group carry on while nodes stop in turn', async () => {
  await createTopic('failover', { numPartitions: 3 });
  const careful = kafka.producer({ idempotent: true, createPartitioner: Partitioners.DefaultPartitioner });
  onTestFinished(() => careful.disconnect());
  await careful.connect();
  const member = await join('failover', 'failover');
  for (const node of [1, 2]) {
    // One message a call: a kafkajs retry skips every node that has already answered a part of the same call.
    const send = async () => {
      for (const message of numbered(node * 30 - 30, node * 30))
        await careful.send({ topic: 'failover', messages: [message] });
    };
    await Promise.all([sluice.stopNode(node), send()]);
    await eventually(() => expect([...new Set(valuesOf(member))]).toEqual(range(node * 30)));
    await sluice.startNode(node);
  }
  const ends = await admin.fetchTopicOffsets('failover');
  expect(ends.reduce((total, { high }) => total + Number(high), 0)).toBe(60);
});

test('a group reads across the gaps of a compacted topic', async () => {
  const expected = await compactedTopic(sluice, 'compacted');
  const { seen } = await join('compacted', 'compacted');
  await eventually(() => expect(seen.map(({ value }) => value?.toString() ?? null)).toEqual(expected));
});

test('finds offsets by time, and deletes records', async () => {
  const startMs = Date.now() - 60_000;
  await producer.send({
    topic: 'times',
    messages: range(10).map((n) => ({ value: 'x', timestamp: `${startMs + n * 1000}` })),
  });
  expect(await admin.fetchTopicOffsetsByTimestamp('times', startMs + 3500)).toEqual([
    { partition: 0, offset: '4' },
  ]);
  await admin.deleteTopicRecords({ topic: 'times', partitions: [{ partition: 0, offset: '6' }] });
  expect(await admin.fetchTopicOffsets('times')).toMatchObject([{ low: '6', high: '10' }]);
});

test('administers a topic, and each action is audited', async () => {
  const resource = { type: ConfigResourceTypes.TOPIC, name: 'managed' };
  const describe = async () => {
    const { resources } = await admin.describeConfigs({
      resources: [{ ...resource, configNames: ['retention.ms', 'retention.bytes'] }],
    });
    return Object.fromEntries(
      resources[0].configEntries
        .filter(({ isDefault }) => !isDefault)
        .map((entry) => [entry.configName, entry.configValue]),
    );
  };
  await admin.createTopics({ validateOnly: true, waitForLeaders: false, topics: [{ topic: 'managed' }] });
  expect(await createTopic('managed', { configEntries: [{ name: 'retention.ms', value: '60000' }] })).toBe(
    true,
  );
  expect(await createTopic('managed')).toBe(false);
  expect(await describe()).toEqual({ 'retention.ms': '60000' });
  await admin.alterConfigs({
    resources: [{ ...resource, configEntries: [{ name: 'retention.bytes', value: '99999999' }] }],
  });
  expect(await describe()).toEqual({ 'retention.bytes': '99999999' });
  await admin.createPartitions({ topicPartitions: [{ topic: 'managed', count: 3 }] });
  expect((await admin.fetchTopicMetadata({ topics: ['managed'] })).topics[0].partitions).toHaveLength(3);
  await admin.deleteTopics({ topics: ['managed'] });
  expect(await admin.listTopics()).not.toContain('managed');

  const audited = sluice.audited.filter(({ topic }) => topic === 'managed');
  expect(audited.map(({ refusal }) => refusal !== undefined)).toEqual([false, true, false, false, false]);
  expect(audited.at(-1)).toMatchObject({ protocol: 'kafka', action: 'topic.delete' });
});

test.each([
  [{ topic: 'no spaces' }, 'INVALID_TOPIC_EXCEPTION'],
  [{ topic: 'nsq#ephemeral' }, 'INVALID_TOPIC_EXCEPTION'],
  [{ topic: 'bad', replicationFactor: 4 }, 'INVALID_REPLICATION_FACTOR'],
  [{ topic: 'bad', numPartitions: 1_000_000 }, 'INVALID_PARTITIONS'],
  [{ topic: 'bad', configEntries: [{ name: 'retention.ms', value: 'a week' }] }, 'INVALID_CONFIG'],
])('refuses to create %j', async (topic, type) => {
  await expect(admin.createTopics({ topics: [topic] })).rejects.toMatchObject({ errors: [{ type }] });
  expect(await admin.listTopics()).not.toContain(topic.topic);
});

test('a group and a channel see a transaction once it commits, and never one that aborts', async () => {
  const topic = 'ledger';
  await createTopic(topic, { numPartitions: 2 });
  const channel = await NsqSocket.subscribe(sluice.nsq, topic, 'c', 100);
  const member = await join('auditors', topic);
  const transactional = kafka.producer({
    transactionalId: 't',
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  onTestFinished(() => transactional.disconnect());
  await transactional.connect();
  for (const [from, end] of [
    [100, 'abort'],
    [0, 'commit'],
    [200, 'abort'],
    [10, 'commit'],
  ]) {
    const transaction = await transactional.transaction();
    await transaction.send({ topic, messages: numbered(from, from + 10) });
    await transaction.sendOffsets({
      consumerGroupId: 'copier',
      topics: [{ topic, partitions: [{ partition: 0, offset: `${from}` }] }],
    });
    await transaction[end]();
  }
  await eventually(() => expect(valuesOf(member)).toEqual(range(20)));
  expect((await channel.take(20)).map(({ body }) => Number(body)).sort((a, b) => a - b)).toEqual(range(20));
  expect(groupSnapshot('copier').partitions).toMatchObject([{ committed: 10 }]);
});

// Last, because the restart changes the addresses that the shared clients know.
test('commits survive a restart, and a group can be reset and deleted only when idle', async () => {
  await producer.send({ topic: 'durable', messages: numbered(0, 10) });
  const member = await join('durable', 'durable');
  await eventually(() => expect(member.seen).toHaveLength(10));
  await expect(admin.deleteGroups(['durable'])).rejects.toMatchObject({ groups: [{ errorCode: 68 }] });
  await expect(sluice.broker.groups.setOffsets('durable', [])).rejects.toThrow('kafkajs on 127.0.0.1');
  await member.leave();

  await sluice.restart();
  expect(groupSnapshot('durable').partitions).toMatchObject([{ topic: 'durable', committed: 10 }]);
  await sluice.broker.groups.setOffsets('durable', [{ topic: 'durable', partition: 0, offset: 7 }]);
  const again = await join('durable', 'durable');
  await eventually(() => expect(valuesOf(again)).toEqual([7, 8, 9]));
  await again.leave();
  await admin.deleteGroups(['durable']);
  expect((await admin.listGroups()).groups.map(({ groupId }) => groupId)).not.toContain('durable');
});
