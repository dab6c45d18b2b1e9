import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { errorCodes } from '@/lib/broker/listeners/kafka/errors';
import * as requests from '@/lib/broker/listeners/kafka/requests';
import { ApiVersions } from '@/lib/wire/kafka/schemas/cluster';
import { startBroker } from './support/broker.js';
import { KafkaSocket } from './support/kafka-socket.js';
import { int32 } from './support/nsq-socket.js';
import { kafkaSocketOf, startGuardedBroker, token, tokens } from './support/tokens.js';

let sluice;
beforeAll(async () => {
  sluice = await startGuardedBroker({ nodes: 1 });
  for (const name of ['payroll', 'shop.orders']) {
    await sluice.broker.topics.create({ name }, 'kafka');
    await sluice.broker.groups.setOffsets(`on-${name}`, [{ topic: name, partition: 0, offset: 0 }]);
  }
});
afterAll(() => sluice.stop());

const as = (holder) => kafkaSocketOf(sluice.kafka[0], holder);
const ask = async (holder, name, request, version?) =>
  (await as(holder)).ask(requests[name].api, request, version);

/** The consumer protocol's subscription to one topic, and also its assignment of no partitions of it. */
const naming = (topic) =>
  Buffer.concat([
    Buffer.alloc(2),
    int32(1),
    Buffer.from([0, topic.length]),
    Buffer.from(topic),
    int32(0),
    int32(0),
  ]);
const joining = (groupId, topic) => ({
  groupId,
  sessionTimeoutMs: 6000,
  protocolType: 'consumer',
  protocols: [{ name: 'range', metadata: naming(topic) }],
});

/** For each request: the least role on its topic, and a request that names the topic or its group. */
function walk(name) {
  const groupId = `on-${name}`;
  const topics = [{ name, partitions: [{ index: 0 }] }];
  const indexed = [{ name, partitions: [0] }];
  const resources = [{ type: 2, name }];
  return {
    metadata: ['viewer', { topics: [{ name }] }],
    listOffsets: ['viewer', { topics }],
    offsetForLeaderEpoch: ['viewer', { topics }],
    describeConfigs: ['viewer', { resources }],
    offsetFetch: ['viewer', { groups: [{ groupId, topics: indexed }] }],
    describeGroups: ['viewer', { groupIds: [groupId] }],
    fetch: ['reader', { topics: [{ ...topics[0], id: sluice.broker.topics.get(name)?.id }] }],
    joinGroup: ['reader', joining(groupId, name)],
    syncGroup: ['reader', { groupId }],
    heartbeat: ['reader', { groupId }],
    leaveGroup: ['reader', { groupId }],
    offsetCommit: ['reader', { groupId, topics }],
    describeProducers: ['viewer', { topics: indexed }],
    consumerGroupDescribe: ['viewer', { groupIds: [groupId] }],
    consumerGroupHeartbeat: ['reader', { groupId: 'new', topicNames: [name] }],
    txnOffsetCommit: ['reader', { groupId, topics }],
    addPartitionsToTxn: ['operator', { topics: indexed }],
    produce: ['operator', { acks: 1, topics }],
    createTopics: ['operator', { topics: [{ name }] }],
    deleteRecords: ['operator', { topics }],
    createPartitions: ['operator', { topics: [{ name, count: 2 }] }],
    alterConfigs: ['operator', { resources }],
    incrementalAlterConfigs: ['operator', { resources }],
    offsetDelete: ['operator', { groupId, topics }],
    deleteGroups: ['operator', { groupIds: [groupId] }],
    deleteTopics: ['operator', { topics: [{ name }] }],
    describeLogDirs: ['whole broker', { topics: indexed }],
    alterPartitionReassignments: ['whole broker', { topics }],
    electLeaders: ['whole broker', { topics: indexed }],
  };
}
const namingNoTopic = [
  'findCoordinator',
  'initProducerId',
  'listGroups',
  'describeCluster',
  'listPartitionReassignments',
  'addOffsetsToTxn',
  'endTxn',
  'describeTransactions',
  'listTransactions',
  'describeAcls',
  'createAcls',
  'deleteAcls',
  'describeClientQuotas',
  'alterClientQuotas',
  'describeUserScramCredentials',
  'alterUserScramCredentials',
];
const loggingIn = ['saslHandshake', 'saslAuthenticate'];
const isDenied = (response) => /"errorCode":(29|30|31|53)\b/.test(JSON.stringify(response));

test('the walk covers every request', () => {
  expect([...Object.keys(walk('any')), ...namingNoTopic, ...loggingIn].sort()).toEqual(
    Object.keys(requests).sort(),
  );
});

test.each(Object.keys(requests).filter((name) => !loggingIn.includes(name)))(
  '%s without a login ends the connection unanswered',
  async (name) => {
    const client = new KafkaSocket(sluice.kafka[0]);
    client.send(requests[name].api, walk('payroll')[name]?.[1] ?? {});
    await client.closed;
    expect(client.responses).toEqual([]);
  },
);

test('every request is denied, and audited, outside the topics of its token', async () => {
  for (const holder of [tokens.operator, tokens.elsewhere]) {
    for (const [name, [, request]] of Object.entries(walk('payroll')))
      expect(isDenied(await ask(holder, name, request)), name).toBe(true);
  }
  expect(sluice.broker.topics.get('payroll').partitions).toHaveLength(1);
  expect(sluice.broker.groups.commitsOf('on-payroll').size).toBe(1);
  expect(
    sluice.audited.filter(({ action, token }) => action === 'topic.delete' && token === 'shop-operator'),
  ).toMatchObject([{ protocol: 'kafka', topic: 'payroll', refusal: expect.stringContaining('operator') }]);
});

test('listings show only what the token sees, and a reader creates no topic', async () => {
  expect((await ask(tokens.viewer, 'metadata', { topics: null })).topics).toMatchObject([
    { name: 'shop.orders' },
  ]);
  expect((await ask(tokens.viewer, 'listGroups', {})).groups).toMatchObject([{ groupId: 'on-shop.orders' }]);
  expect(isDenied(await ask(tokens.reader, 'initProducerId', {}))).toBe(true);
  const wanted = { topics: [{ name: 'shop.new' }, { name: 'absent' }], allowAutoTopicCreation: true };
  expect((await ask(tokens.reader, 'metadata', wanted)).topics).toMatchObject([
    { errorCode: errorCodes.UNKNOWN_TOPIC_OR_PARTITION },
    { errorCode: errorCodes.TOPIC_AUTHORIZATION_FAILED },
  ]);
});

test('a group is no way to other topics', async () => {
  const commit = (groupId, name) => ({ groupId, topics: [{ name, partitions: [{ index: 0 }] }] });
  for (const [name, request] of [
    ['joinGroup', joining('fresh', 'payroll')],
    ['joinGroup', joining('on-payroll', 'shop.orders')],
    ['joinGroup', { ...joining('fresh', 'shop.orders'), protocolType: 'connect' }],
    ['syncGroup', { groupId: 'on-shop.orders', assignments: [{ assignment: naming('payroll') }] }],
    ['offsetCommit', commit('fresh', 'payroll')],
    ['offsetCommit', commit('on-payroll', 'shop.orders')],
    ['offsetFetch', { groups: [{ groupId: 'on-payroll', topics: null }] }],
  ]) {
    expect(isDenied(await ask(tokens.reader, name, request)), JSON.stringify(request)).toBe(true);
  }
  await ask(tokens.admin, 'joinGroup', joining('uncommitted', 'payroll'), 3);
  expect(isDenied(await ask(tokens.reader, 'describeGroups', { groupIds: ['uncommitted'] }))).toBe(true);
});

test('a transactional id is as private as the topics that it writes to', async () => {
  const transactionalId = 'pay';
  const init = { transactionalId, transactionTimeoutMs: 60_000 };
  const producer = { transactionalId, ...(await ask(tokens.admin, 'initProducerId', init)) };
  await ask(tokens.admin, 'addPartitionsToTxn', {
    ...producer,
    topics: [{ name: 'payroll', partitions: [0] }],
  });
  for (const [name, request] of [
    ['initProducerId', init],
    ['endTxn', producer],
    ['addOffsetsToTxn', { ...producer, groupId: 'g' }],
    ['addPartitionsToTxn', { ...producer, topics: [{ name: 'shop.orders', partitions: [0] }] }],
    ['describeTransactions', { transactionalIds: [transactionalId] }],
  ]) {
    expect(isDenied(await ask(tokens.operator, name, request)), name).toBe(true);
  }
  expect((await ask(tokens.operator, 'listTransactions', {})).transactions).toEqual([]);
  expect((await ask(tokens.admin, 'listTransactions', {})).transactions).toMatchObject([
    { state: 'Ongoing' },
  ]);
});

test('a pattern matches only the topics that its token may read', async () => {
  const request = { groupId: 'all', memberId: 'm', pattern: '.*', owned: [], rebalanceTimeoutMs: 1000 };
  expect((await ask(tokens.reader, 'consumerGroupHeartbeat', request)).assignment.topics).toEqual([
    { id: sluice.broker.topics.get('shop.orders').id, partitions: [0] },
  ]);
});

test('on its own topics, each role may do just what it includes', async () => {
  const roles = ['viewer', 'reader', 'operator'];
  for (const [rank, role] of roles.entries()) {
    for (const [name, [least, request]] of Object.entries(walk('shop.orders'))) {
      const isAllowed = roles.slice(0, rank + 1).includes(least);
      expect(isDenied(await ask(tokens[role], name, request)), `${name} as ${role}`).toBe(!isAllowed);
    }
  }
  expect(sluice.audited).toContainEqual({
    protocol: 'kafka',
    address: expect.any(String),
    token: 'shop-operator',
    action: 'topic.delete',
    topic: 'shop.orders',
  });
});

describe('logging in', () => {
  test.each([
    ['a wrong secret', { name: 'admin', secret: 'wrong' }],
    ["another token's secret", { name: 'admin', secret: tokens.viewer.secret }],
  ])('fails with %s, and cannot be tried again', async (_, holder) => {
    const client = await as(holder);
    expect(client.login.errorCode).toBe(errorCodes.SASL_AUTHENTICATION_FAILED);
    expect((await client.ask(requests.saslHandshake.api, { mechanism: 'PLAIN' })).errorCode).toBe(
      errorCodes.ILLEGAL_SASL_STATE,
    );
  });

  test('must come within 16 KiB', async () => {
    const client = new KafkaSocket(sluice.kafka[0]);
    expect((await client.ask(ApiVersions, {})).errorCode).toBe(0);
    client.socket.write(Buffer.concat([int32(50_000_000), Buffer.alloc(17_000)]));
    await client.closed;
    expect(sluice.audited.at(-1).refusal).toContain('more than 16384 bytes');
  });

  test('lasts until the token is revoked', async () => {
    const brief = token('brief', 'viewer');
    sluice.setTokens([tokens.admin, brief]);
    const [staying, leaving] = [await as(tokens.admin), await as(brief)];
    expect(leaving.login.errorCode).toBe(0);
    sluice.setTokens([tokens.admin]);
    await leaving.closed;
    expect((await staying.ask(requests.metadata.api, { topics: null })).topics).not.toEqual([]);
    expect((await as(brief)).login.errorCode).toBe(errorCodes.SASL_AUTHENTICATION_FAILED);
  });

  test('is refused where clients are anonymous', async ({ onTestFinished }) => {
    const anonymous = await startBroker({ nodes: 1 });
    onTestFinished(anonymous.stop);
    expect((await kafkaSocketOf(anonymous.kafka[0], tokens.admin)).login.errorCode).toBe(
      errorCodes.ILLEGAL_SASL_STATE,
    );
  });
});
