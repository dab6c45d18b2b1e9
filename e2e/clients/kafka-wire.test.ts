import { afterAll, beforeAll, expect, test } from 'vitest';
import { ApiVersions, ElectLeaders, Metadata } from '@/lib/wire/kafka/schemas/cluster';
import {
  Fetch,
  InitProducerId,
  ListOffsets,
  OffsetForLeaderEpoch,
  Produce,
} from '@/lib/wire/kafka/schemas/log';
import { field, HEADER_BYTES, readInt64, seal, writeInt64 } from '@/lib/wire/records/batch';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { compress } from '@/lib/wire/records/compression';
import { readMessages } from '@/lib/wire/records/record-cursor';
import { startBroker } from './support/broker.js';
import { KafkaSocket } from './support/kafka-socket.js';
import { call, int32 } from './support/nsq-socket.js';

let sluice;
beforeAll(async () => {
  sluice = await startBroker();
});
afterAll(() => sluice.stop());

function batchOf(...values) {
  const builder = new BatchBuilder();
  for (const value of values)
    builder.add({ timestampMs: Date.now(), key: null, value: Buffer.from(value), headers: [] });
  return builder.finish();
}

function compressed(codec, batch, records = compress(codec, batch.subarray(HEADER_BYTES))) {
  const packed = Buffer.concat([batch.subarray(0, HEADER_BYTES), records]);
  packed.writeInt16BE(codec, field.attributes);
  return seal(packed);
}

function sequenced(producerId, sequence, batch) {
  writeInt64(batch, producerId, field.producerId);
  batch.writeInt16BE(0, field.producerEpoch);
  batch.writeInt32BE(sequence, field.baseSequence);
  return seal(batch);
}

/** A topic's first partition, with a connection to its leader. The topic is created if need be. */
async function partitionOf(name, viaNode = 1) {
  const { topics } = await new KafkaSocket(sluice.kafka[viaNode - 1]).ask(Metadata, { topics: [{ name }] });
  const [
    {
      id,
      partitions: [{ leaderId, leaderEpoch }],
    },
  ] = topics;
  const client = new KafkaSocket(sluice.kafka[leaderId - 1]);
  const about = (partition) => ({ topics: [{ name, id, partitions: [{ index: 0, ...partition }] }] });
  const ask = async (...args) => (await client.ask(...args)).topics[0].partitions[0];
  const producing = (records, acks = -1) => ({ acks, timeoutMs: 30_000, ...about({ records }) });
  return {
    client,
    leaderId,
    leaderEpoch,
    about,
    ask,
    producing,
    produce: (records, acks?, version?) => ask(Produce, producing(records, acks), version),
    fetch: (partition, request?) =>
      ask(Fetch, {
        maxBytes: 1 << 20,
        minBytes: 1,
        ...about({ maxBytes: 1 << 20, ...partition }),
        ...request,
      }),
    end: async () => (await ask(ListOffsets, about({ timestamp: -1 }))).offset,
  };
}

const valuesIn = ({ records }) => readMessages(0, records).map(({ value }) => String(value));

test('a newer ApiVersions is answered in version 0, on a connection that stays open', async () => {
  const client = new KafkaSocket(sluice.kafka[0]);
  const response = await client.responseTo(client.send(ApiVersions, {}, 99));
  expect(ApiVersions.readResponse(response, 0)).toMatchObject({
    errorCode: 35,
    apis: [{ key: 18, maxVersion: 4 }],
  });
  expect((await client.ask(ApiVersions, {})).apis).toHaveLength(48);
});

test.each([
  ['a wrong checksum', () => batchOf('value').fill('X', 68, 69), 2],
  ['a batch cut short', () => batchOf('value').subarray(0, -1), 87],
  ['a record count that lies', () => seal(batchOf('a', 'b').fill(3, 60, 61)), expect.toBeOneOf([2, 87])],
  ['bytes that are not gzip', () => compressed(1, batchOf('a'), Buffer.from('not gzip')), 87],
  ['an oversized batch', () => batchOf(Buffer.alloc(20 << 20)), 10],
  ['a batch that expands too far', () => compressed(4, batchOf(Buffer.alloc(80 << 20))), 10],
  ['no records', () => null, expect.toBeOneOf([2, 87])],
])('%s is refused, and nothing is stored', async (_name, records, errorCode) => {
  const partition = await partitionOf('refused');
  expect(await partition.produce(records())).toMatchObject({ errorCode, baseOffset: -1 });
  expect(await partition.end()).toBe(0);
});

test('a produce is refused for its acks, its version or the node it went to', async () => {
  const partition = await partitionOf('misdirected');
  expect((await partition.produce(batchOf('a'), 2)).errorCode).toBe(21);
  expect((await partition.produce(batchOf('a'), -1, 2)).errorCode).toBe(35);
  const follower = new KafkaSocket(sluice.kafka[partition.leaderId % 3]);
  expect(await follower.ask(Produce, partition.producing(batchOf('a')))).toMatchObject({
    topics: [{ partitions: [{ errorCode: 6 }] }],
  });
  follower.send(Produce, partition.producing(batchOf('a'), 0));
  await follower.closed;
  expect(await partition.end()).toBe(0);
});

test('pipelined requests are appended and answered in order, and acks=0 is not answered', async () => {
  const { client, producing, about } = await partitionOf('pipelined');
  const ids = [-1, 1, 0, 1, -1].map((acks) => client.send(Produce, producing(batchOf('x'), acks)));
  expect((await client.ask(ListOffsets, about({ timestamp: -1 }))).topics[0].partitions[0].offset).toBe(5);
  const answers = client.responses.slice(0, -1);
  expect(answers.map((bytes) => bytes.readInt32BE())).toEqual(ids.toSpliced(2, 1));
  expect(answers.map((bytes) => Produce.readResponse(bytes, 9).topics[0].partitions[0].baseOffset)).toEqual([
    0, 1, 3, 4,
  ]);
});

test('a retry is recognised after a change of leader and after a restart, and a gap is refused', async () => {
  const first = await partitionOf('idempotent');
  const { producerId } = await first.client.ask(InitProducerId, {});
  const send = (partition, sequence) =>
    partition.produce(sequenced(producerId, sequence, batchOf(`${sequence}`)));
  await send(first, 0);
  await send(first, 1);

  await sluice.stopNode(first.leaderId);
  const second = await partitionOf('idempotent', (first.leaderId % 3) + 1);
  expect(await send(second, 1)).toMatchObject({ errorCode: 0, baseOffset: 1 });
  expect(await send(second, 3)).toMatchObject({ errorCode: 45, baseOffset: -1 });
  expect(await send(second, 2)).toMatchObject({ errorCode: 0, baseOffset: 2 });
  expect((await second.fetch({ currentLeaderEpoch: first.leaderEpoch })).errorCode).toBe(74);
  expect((await second.fetch({ currentLeaderEpoch: second.leaderEpoch + 1 })).errorCode).toBe(75);
  expect(
    await second.ask(OffsetForLeaderEpoch, second.about({ leaderEpoch: first.leaderEpoch })),
  ).toMatchObject({ leaderEpoch: first.leaderEpoch, endOffset: 2 });

  await sluice.startNode(first.leaderId);
  await sluice.restart();
  const third = await partitionOf('idempotent');
  expect(await send(third, 2)).toMatchObject({ errorCode: 0, baseOffset: 2 });
  expect(valuesIn(await third.fetch({}))).toEqual(['0', '1', '2']);
  expect((await third.client.ask(InitProducerId, {})).producerId).toBeGreaterThan(producerId);
});

test('a waiting fetch is woken by a write, and by the deletion of its topic', async () => {
  const partition = await partitionOf('waiting');
  const forever = { maxWaitMs: 600_000 };
  const woken = partition.fetch({}, forever);
  await call(sluice.nsqHttp, 'POST /pub?topic=waiting', 'news');
  expect(valuesIn(await woken)).toEqual(['news']);
  const orphaned = partition.fetch({ fetchOffset: 1 }, forever);
  await call(sluice.nsqHttp, 'POST /topic/delete?topic=waiting');
  expect((await orphaned).errorCode).toBe(100);
});

test('a fetch gives one whole batch above its limits, and none from outside the log', async () => {
  const partition = await partitionOf('limits');
  await partition.produce(batchOf('a', 'b'));
  await partition.produce(batchOf('c'));
  const tiny = await partition.fetch({ fetchOffset: 1, maxBytes: 1 }, { maxBytes: 1 });
  expect([readInt64(tiny.records, 0), valuesIn(tiny), tiny.highWatermark]).toEqual([0, ['a', 'b'], 3]);
  expect((await partition.fetch({ fetchOffset: 99 })).errorCode).toBe(1);
  expect((await partition.client.ask(Fetch, { sessionId: 5, sessionEpoch: 1 })).errorCode).toBe(70);
});

test('a paused topic gives a fetch nothing newer than the pause', async () => {
  const partition = await partitionOf('paused');
  await partition.produce(batchOf('before'));
  await call(sluice.nsqHttp, 'POST /topic/pause?topic=paused');
  await partition.produce(batchOf('after'));
  expect(valuesIn(await partition.fetch({}))).toEqual(['before']);
  const resumed = partition.fetch({ fetchOffset: 1 }, { maxWaitMs: 600_000 });
  await call(sluice.nsqHttp, 'POST /topic/unpause?topic=paused');
  expect(valuesIn(await resumed)).toEqual(['after']);
});

test('a topic that stamps its own times says so, and a memory topic is served like any other', async () => {
  const config = { 'message.timestamp.type': 'LogAppendTime', durability: 'memory' };
  await sluice.broker.topics.create({ name: 'stamped', config }, 'kafka');
  const partition = await partitionOf('stamped');
  const { logAppendTimeMs } = await partition.produce(batchOf('a'));
  expect(readMessages(0, (await partition.fetch({})).records)).toMatchObject([
    { timestampMs: logAppendTimeMs },
  ]);
});

test('an offline partition says so, and a requested unclean election brings it back', async () => {
  await sluice.broker.topics.create(
    { name: 'offline', replicas: 2, config: { 'min.insync.replicas': '1' } },
    'kafka',
  );
  const [first, second] = sluice.broker.placement(sluice.broker.topics.get('offline').partitions[0]).replicas;
  const client = new KafkaSocket(sluice.kafka[5 - first - second]);
  const elect = async (electionType) =>
    (await client.ask(ElectLeaders, { electionType, topics: [{ name: 'offline', partitions: [0] }] }))
      .topics[0].partitions[0].errorCode;
  const placement = async () =>
    (await client.ask(Metadata, { topics: [{ name: 'offline' }] })).topics[0].partitions[0];
  expect(await elect(0)).toBe(84);
  await sluice.stopNode(first);
  expect(await elect(0)).toBe(80);
  await sluice.stopNode(second);
  expect(await placement()).toMatchObject({ errorCode: 5, leaderId: -1, offlineReplicas: [first, second] });
  expect(await elect(1)).toBe(83);
  await sluice.broker.controller.start(first);
  expect(await elect(1)).toBe(0);
  expect(await placement()).toMatchObject({ errorCode: 0, leaderId: first });
  await sluice.startNode(second);
});

test('Metadata creates a topic only when allowed to, and hides ephemeral ones', async () => {
  await call(sluice.nsqHttp, 'POST /topic/create?topic=hidden%23ephemeral');
  const client = new KafkaSocket(sluice.kafka[0]);
  expect(
    await client.ask(Metadata, { topics: [{ name: 'absent' }], allowAutoTopicCreation: false }),
  ).toMatchObject({ topics: [{ errorCode: 3 }] });
  const names = (await client.ask(Metadata, { topics: null })).topics.map(({ name }) => name);
  expect(names.filter((name) => /absent|hidden/.test(name))).toEqual([]);
});

test.each([
  ['an HTTP request', Buffer.from('POST / HTTP/1.1\r\nHost: localhost\r\n\r\n')],
  ['a negative length', Buffer.concat([int32(-1), int32(0)])],
  ['a huge Metadata request', Buffer.concat([int32(50 << 20), int32(3 << 16)])],
  ['an unknown request', Buffer.concat([int32(12), int32(999 << 16), int32(1), int32(0)])],
])('%s closes the connection', async (_name, bytes) => {
  const client = new KafkaSocket(sluice.kafka[0]);
  client.socket.write(bytes);
  await client.closed;
  expect(client.responses).toEqual([]);
});
