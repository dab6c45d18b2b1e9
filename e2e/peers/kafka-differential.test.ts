/** The same odd requests go to a real Kafka and to Sluice, and the codes in their answers must agree. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import * as cluster from '@/lib/wire/kafka/schemas/cluster';
import * as groups from '@/lib/wire/kafka/schemas/groups';
import * as log from '@/lib/wire/kafka/schemas/log';
import * as topics from '@/lib/wire/kafka/schemas/topics';
import { field, fillers, HEADER_BYTES, seal, writeInt64 } from '@/lib/wire/records/batch';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { compress } from '@/lib/wire/records/compression';
import { startBroker } from '../clients/support/broker.js';
import { KafkaSocket } from '../clients/support/kafka-socket.js';
import { eventually } from '../clients/support/nsq-socket.js';
import { startKafka } from './support/kafka-cluster';
import * as consumerGroups from '@/lib/wire/kafka/schemas/consumer-groups';
import * as policies from '@/lib/wire/kafka/schemas/policies';
import * as reassignments from '@/lib/wire/kafka/schemas/reassignments';
import * as transactions from '@/lib/wire/kafka/schemas/transactions';

let kafka, sluice;
beforeAll(async () => {
  [kafka, sluice] = await Promise.all([startKafka({ size: 1 }), startBroker({ nodes: 1 })]);
});
afterAll(() => Promise.all([kafka.stop(), sluice.stop()]));

/** The fields that a client acts on. Messages, ids and addresses are each broker's own. */
const COMPARED = [
  'errorCode',
  'batchIndex',
  'authorizedOperations',
  'lowWatermark',
  'offset',
  'endOffset',
  'state',
];

function codesOf(value) {
  if (Array.isArray(value)) return value.flatMap(codesOf);
  if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    COMPARED.includes(name) ? [`${name} ${inner}`] : codesOf(inner),
  );
}

/** Gives each broker's answer, Kafka's first. */
function askBoth(api, request, version) {
  return Promise.all(
    [kafka.brokers[0], sluice.kafka[0]].map((address) => new KafkaSocket(address).ask(api, request, version)),
  );
}

function batch({ keys = ['k'], timestampMs = Date.now(), value = 'v', edit = () => {} } = {}) {
  const builder = new BatchBuilder();
  for (const key of keys)
    builder.add({ timestampMs, key: key && Buffer.from(key), value: Buffer.from(value), headers: [] });
  const bytes = builder.finish();
  edit(bytes);
  return seal(bytes);
}

function withBody(codec, body) {
  const bytes = Buffer.concat([batch().subarray(0, HEADER_BYTES), body]);
  bytes.writeInt16BE(codec, field.attributes);
  return seal(bytes);
}

const fromProducer = (id, epoch, sequence) =>
  batch({
    edit(bytes) {
      writeInt64(bytes, id, field.producerId);
      bytes.writeInt16BE(epoch, field.producerEpoch);
      bytes.writeInt32BE(sequence, field.baseSequence);
    },
  });
const timeoutMs = 5000;
const produce = (records, { name = 'plain', index = 0, acks = -1 } = {}) => [
  log.Produce,
  { acks, timeoutMs, topics: [{ name, partitions: [{ index, records }] }] },
];
const create = (...wanted) => [topics.CreateTopics, { timeoutMs, topics: wanted }];
const configured = (name, value) => ({ name: 'configured', configs: [{ name, value }] });
const fetch = (partition, name = 'three') => [
  log.Fetch,
  { maxBytes: 1000, topics: [{ name, partitions: [{ maxBytes: 1000, ...partition }] }] },
  12,
];
const listOffsets = (name, ...partitions) => [log.ListOffsets, { topics: [{ name, partitions }] }];
const deleteRecords = (name, offset) => [
  log.DeleteRecords,
  { timeoutMs, topics: [{ name, partitions: [{ offset }] }] },
];
const grow = (...wanted) => [topics.CreatePartitions, { timeoutMs, topics: wanted }];
const alter = (name, ...configs) => [
  topics.IncrementalAlterConfigs,
  { resources: [{ type: 2, name, configs }] },
];
const protocols = [{ name: 'range', metadata: Buffer.alloc(0) }];
const join = (terms) => [
  groups.JoinGroup,
  {
    groupId: 'g',
    sessionTimeoutMs: 10_000,
    rebalanceTimeoutMs: 1000,
    protocolType: 'consumer',
    protocols,
    ...terms,
  },
];
const commit = (terms, partition = {}, name = 'three') => [
  groups.OffsetCommit,
  { groupId: 'known', ...terms, topics: [{ name, partitions: [{ offset: 1, ...partition }] }] },
];

const beat = (terms) => [
  consumerGroups.ConsumerGroupHeartbeat,
  { groupId: 'modern', memberId: 'm', rebalanceTimeoutMs: 1000, topicNames: ['plain'], owned: [], ...terms },
];
const placed = (...nodes) =>
  create({ name: 'placed', assignments: nodes.map(([index, ...nodeIds]) => ({ index, nodeIds })) });
const reassign = (replicas, index = 0) => [
  reassignments.AlterPartitionReassignments,
  { timeoutMs, topics: [{ name: 'plain', partitions: [{ index, replicas }] }] },
];
const password = {
  name: 'app',
  mechanism: 1,
  iterations: 4096,
  salt: Buffer.alloc(8),
  saltedPassword: Buffer.alloc(32),
};
const setPasswords = (...users) => [
  policies.AlterUserScramCredentials,
  { upsertions: users.map((user) => ({ ...password, ...user })) },
];

test('both have the topics and the group that the requests name', async () => {
  const compacted = { name: 'compacted', configs: [{ name: 'cleanup.policy', value: 'compact' }] };
  await askBoth(...create({ name: 'plain' }, { name: 'three' }, { name: 'a.b' }, compacted));
  await askBoth(cluster.FindCoordinator, { keys: ['known'] });
  const succeeds = (request) =>
    eventually(async () =>
      expect(codesOf(await askBoth(...request))).toEqual(['errorCode 0', 'errorCode 0']),
    );
  await eventually(async () => {
    const answers = await Promise.all(
      ['plain', 'three', 'compacted'].map((name) => askBoth(...fetch({}, name))),
    );
    expect(new Set(codesOf(answers))).toEqual(new Set(['errorCode 0']));
  });
  await succeeds(produce(batch({ keys: ['a', 'b', 'c'] }), { name: 'three' }));
  await succeeds(produce(fromProducer(77, 1, 0)));
  await succeeds(commit({}));
});

test.for(
  Object.entries({
    'produce: one of three records to a compacted topic has no key': produce(
      batch({ keys: ['a', null, 'c'] }),
      { name: 'compacted' },
    ),
    'produce: times far ahead': produce(batch({ keys: ['a', 'b'], timestampMs: Date.now() + 86_400_000 })),
    'produce: a wrong checksum': produce(Buffer.concat([batch().subarray(0, -2), Buffer.from('x\0')])),
    'produce: two batches': produce(Buffer.concat([batch(), batch()])),
    'produce: no bytes': produce(Buffer.alloc(0)),
    'produce: half a batch': produce(batch().subarray(0, 40)),
    'produce: more records claimed than held': produce(
      batch({ edit: (bytes) => bytes.writeInt32BE(2, field.recordCount) }),
    ),
    'produce: no records': produce(fillers(0, 1, () => 0)[0]),
    'produce: a wrong last offset': produce(
      batch({ edit: (bytes) => bytes.writeInt32BE(5, field.lastOffsetDelta) }),
    ),
    'produce: a garbled record': produce(withBody(0, Buffer.from([0x7e, 1, 2, 3]))),
    'produce: a garbled record in gzip': produce(withBody(1, compress(1, Buffer.from([0x7e, 1, 2, 3])))),
    'produce: a control batch': produce(
      batch({ edit: (bytes) => bytes.writeInt16BE(0x20, field.attributes) }),
    ),
    'produce: too large': produce(batch({ value: 'x'.repeat(1_100_000) })),
    'produce: a producer id without a sequence': produce(fromProducer(78, 0, -1)),
    'produce: a gap in the sequence': produce(fromProducer(77, 1, 5)),
    'produce: an old epoch': produce(fromProducer(77, 0, 1)),
    'produce: a repeat': produce(fromProducer(77, 1, 0)),
    'produce: acks=2': produce(batch(), { acks: 2 }),
    'produce: an unknown topic': produce(batch(), { name: 'missing' }),
    'produce: an unknown partition': produce(batch(), { index: 9 }),

    'fetch: beyond the end': fetch({ fetchOffset: 99 }),
    'fetch: a negative offset': fetch({ fetchOffset: -5 }),
    'fetch: a future leader epoch': fetch({ currentLeaderEpoch: 99 }),
    'fetch: an unknown topic': fetch({}, 'missing'),
    'fetch: an unknown topic id': [log.Fetch, { topics: [{ id: '1'.repeat(32), partitions: [{}] }] }],
    'fetch: an unknown session': [log.Fetch, { sessionId: 12_345, sessionEpoch: 7 }],
    'offsets: a time after the last': listOffsets('three', { timestamp: 2 ** 45 }),
    'offsets: the largest time of an empty topic': listOffsets('compacted', { timestamp: -3 }),
    'offsets: an unknown kind': listOffsets('three', { timestamp: -9 }),
    'offsets: a partition named twice': listOffsets('three', { timestamp: -1 }, { timestamp: -2 }),
    'offsets: an unknown partition': listOffsets('three', { index: 9, timestamp: -1 }),
    'epochs: a future one': [
      log.OffsetForLeaderEpoch,
      { topics: [{ name: 'three', partitions: [{ leaderEpoch: 99 }] }] },
    ],

    'create: one name twice': create({ name: 'twice' }, { name: 'twice' }),
    'metadata: the topic that was named twice': [
      cluster.Metadata,
      { topics: [{ name: 'twice' }], allowAutoTopicCreation: false },
    ],
    'create: an existing topic': create({ name: 'plain' }),
    'create: a bad name': create({ name: 'a b' }),
    'create: two dots': create({ name: '..' }),
    'create: no partitions': create({ name: 'none', partitionCount: 0 }),
    'create: no replicas': create({ name: 'none', replicationFactor: 0 }),
    'create: more replicas than nodes': create({ name: 'none', replicationFactor: 2 }),
    'create: an unknown setting': create(configured('colour', 'red')),
    'create: a bad value': create(configured('retention.ms', 'soon')),
    'create: a null value': create(configured('retention.ms', null)),
    'delete: an unknown topic': [topics.DeleteTopics, { timeoutMs, topics: [{ name: 'missing' }] }],
    'delete: one name twice': [
      topics.DeleteTopics,
      { timeoutMs, topics: [{ name: 'a.b' }, { name: 'a.b' }] },
    ],
    'delete: an unknown id': [
      topics.DeleteTopics,
      { timeoutMs, topics: [{ name: null, id: '1'.repeat(32) }] },
    ],
    'grow: to the same count': grow({ name: 'plain', count: 1 }),
    'grow: an unknown topic': grow({ name: 'missing', count: 2 }),
    'grow: one name twice': grow({ name: 'a.b', count: 2 }, { name: 'a.b', count: 3 }),
    'delete records: beyond the end': deleteRecords('three', 99),
    'delete records: a negative offset': deleteRecords('three', -2),
    'configs: of an unknown topic': [topics.DescribeConfigs, { resources: [{ type: 2, name: 'missing' }] }],
    'configs: of a bad name': [topics.DescribeConfigs, { resources: [{ type: 2, name: 'a b' }] }],
    'alter: an unknown topic': alter('missing', { name: 'retention.ms', value: '1' }),
    'alter: one setting twice': alter(
      'a.b',
      { name: 'retention.ms', value: '1' },
      { name: 'retention.ms', value: '2' },
    ),
    'alter: appending to a number': alter('a.b', { name: 'retention.ms', operation: 2, value: '1' }),
    'alter: a null value': alter('a.b', { name: 'retention.ms', value: null }),
    'metadata: a bad name': [cluster.Metadata, { topics: [{ name: 'a b' }] }],
    'metadata: what may be done': [
      cluster.Metadata,
      {
        topics: [{ name: 'plain' }],
        includeClusterAuthorizedOperations: true,
        includeTopicAuthorizedOperations: true,
      },
      10,
    ],
    'elect: a leader that is preferred already': [
      cluster.ElectLeaders,
      { timeoutMs, topics: [{ name: 'plain', partitions: [0, 9] }] },
    ],

    'join: no group id, and a bad timeout': join({ groupId: '', sessionTimeoutMs: 1 }),
    'join: a bad timeout': join({ sessionTimeoutMs: 1 }),
    'join: no protocols': join({ protocols: [] }),
    'join: no protocol type': join({ protocolType: '' }),
    'join: an unknown member': join({ groupId: 'missing', memberId: 'nobody' }),
    'join: the first step': join({}),
    'sync: an unknown group': [groups.SyncGroup, { groupId: 'missing', memberId: 'nobody' }, 4],
    'sync: no group id': [groups.SyncGroup, { groupId: '', memberId: 'nobody' }, 4],
    'sync: no protocol': [groups.SyncGroup, { groupId: 'known', memberId: 'nobody' }],
    'heartbeat: an unknown group': [groups.Heartbeat, { groupId: 'missing', memberId: 'nobody' }],
    'heartbeat: no group id': [groups.Heartbeat, { groupId: '', memberId: 'nobody' }],
    'leave: an unknown member': [groups.LeaveGroup, { groupId: 'known', members: [{ memberId: 'nobody' }] }],
    'leave: an unknown group': [groups.LeaveGroup, { groupId: 'missing', members: [{ memberId: 'nobody' }] }],
    'commit: an unknown topic': commit({}, {}, 'missing'),
    'commit: an unknown partition': commit({}, { index: 9 }),
    'commit: long metadata': commit({}, { metadata: 'x'.repeat(5000) }),
    'commit: an unknown member': commit({ generation: 3, memberId: 'nobody' }),
    'commit: a generation of an unknown group': [
      ...commit({
        groupId: 'missing',
        generation: 3,
        memberId: 'nobody',
      }),
      8,
    ],
    'commits: of an unknown group': [
      groups.OffsetFetch,
      { groups: [{ groupId: 'missing', topics: [{ name: 'three', partitions: [0] }] }] },
    ],
    'commits: of an unknown topic': [
      groups.OffsetFetch,
      { groups: [{ groupId: 'known', topics: [{ name: 'missing', partitions: [0] }] }] },
    ],
    'consumer: no group id': beat({ groupId: '' }),
    'consumer: no member id': beat({ memberId: '' }),
    'consumer: no subscription': beat({ topicNames: null }),
    'consumer: an unknown assignor': beat({ assignor: 'fair' }),
    'consumer: a bad pattern': beat({ pattern: '(' }),
    'consumer: a join': beat({}),
    'consumer: an unknown member': beat({ memberId: 'nobody', memberEpoch: 1 }),
    'consumer: an epoch ahead': beat({ memberEpoch: 99 }),
    'consumer: a classic join beside it has nothing in common': join({
      groupId: 'modern',
      protocolType: 'connect',
    }),
    'consumer: describe a classic group': [
      consumerGroups.ConsumerGroupDescribe,
      { groupIds: ['known', 'missing'] },
    ],
    'place: an unknown node': placed([0, 7]),
    'place: a node twice': placed([0, 1, 1]),
    'place: a gap': placed([1, 1]),
    'reassign: an unknown node': reassign([7]),
    'reassign: an unknown partition': reassign([1], 9),
    'reassign: call off what is not moving': reassign(null),
    'reassign: to where it is': reassign([1]),
    'cluster: what may be done': [cluster.DescribeCluster, { includeAuthorizedOperations: true }],
    'cluster: its controllers': [cluster.DescribeCluster, { endpointType: 2 }],
    'acls: list': [policies.DescribeAcls, { resourceType: 1, pattern: 1, operation: 1, permission: 1 }],
    'quotas: list': [policies.DescribeClientQuotas, {}],
    'scram: an unknown user': [policies.DescribeUserScramCredentials, { users: [{ name: 'nobody' }] }],
    'scram: too few iterations': setPasswords({ iterations: 100 }),
    'scram: too many iterations': setPasswords({ iterations: 20_000 }),
    'scram: no name': setPasswords({ name: '' }),
    'scram: an unknown mechanism': setPasswords({ mechanism: 9 }),
    'scram: one user twice': setPasswords({}, {}),
    'scram: delete an unknown user': [
      policies.AlterUserScramCredentials,
      { deletions: [{ name: 'nobody', mechanism: 1 }] },
    ],
    'describe: what may be done': [
      groups.DescribeGroups,
      { groupIds: ['known'], includeAuthorizedOperations: true },
    ],
    'describe: an unknown group': [groups.DescribeGroups, { groupIds: ['missing'] }],
    'delete group: an unknown one': [groups.DeleteGroups, { groupIds: ['missing'] }],
    'delete group: no id': [groups.DeleteGroups, { groupIds: [''] }],
    'delete commits: of an unknown group': [
      groups.OffsetDelete,
      { groupId: 'missing', topics: [{ name: 'three', partitions: [{}] }] },
    ],
    'delete commits: of an unknown topic': [
      groups.OffsetDelete,
      { groupId: 'known', topics: [{ name: 'missing', partitions: [{}] }] },
    ],
  }),
)('%s', async ([, request]) => {
  const [expected, actual] = (await askBoth(...request)).map(codesOf);
  expect(actual).toEqual(expected);
});

/** Kafka's own delays are waited out, as a client would. */
async function transactionStory(address, renewsEpoch) {
  const socket = new KafkaSocket(address);
  const told = [];
  const ask = async (step, api, request, version?) => {
    const answer = await eventually(async () => {
      const answer = await socket.ask(api, request, version);
      expect(codesOf(answer).join()).not.toMatch(/errorCode (6|14|15|16|19|51)\b/);
      return answer;
    });
    told.push(`${step}: ${codesOf(answer)}`);
    return answer;
  };
  const name = `story-${renewsEpoch}`;
  const transactionalId = name;
  const init = (step, more?) =>
    ask(step, log.InitProducerId, { transactionalId, transactionTimeoutMs: 60_000, ...more });
  const add = (step, producer, partitions = [0]) =>
    ask(step, transactions.AddPartitionsToTxn, {
      ...producer,
      transactionalId,
      topics: [{ name, partitions }],
    });
  const end = (step, producer, commits) =>
    ask(step, transactions.EndTxn, { ...producer, transactionalId, commits }, renewsEpoch ? 5 : 4);
  const write = (step, { producerId, producerEpoch }, sequence) => {
    const records = fromProducer(producerId, producerEpoch, sequence);
    records.writeInt16BE(0x10, field.attributes);
    const [api, request] = produce(seal(records), { name });
    return ask(step, api, { ...request, transactionalId }, renewsEpoch ? 12 : 9);
  };
  const stable = (step) =>
    ask(step, log.ListOffsets, { ...listOffsets(name, { timestamp: -1 })[1], isolationLevel: 1 });
  const offsets = (step) =>
    ask(step, groups.OffsetFetch, {
      requireStable: true,
      groups: [{ groupId: name, topics: [{ name, partitions: [0] }] }],
    });

  await ask('create', ...create({ name }));
  await ask('find', cluster.FindCoordinator, { keyType: 1, keys: [name] });
  await init('too long a timeout', { transactionTimeoutMs: 10 ** 9 });
  await init('an empty id', { transactionalId: '' });
  const first = await init('init');
  await end('commit nothing', first, true);
  await add('add an unknown partition', first, [0, 9]);
  await add('add for another producer', { ...first, producerId: 999_999 });
  if (!renewsEpoch) {
    await write('write before adding', first, 0);
    await add('add', first);
    await ask('add the group', transactions.AddOffsetsToTxn, { ...first, transactionalId, groupId: name });
  }
  await write('write', first, 0);
  const commits = {
    ...first,
    transactionalId,
    groupId: name,
    topics: [{ name, partitions: [{ offset: 1 }] }],
  };
  await ask('send offsets', transactions.TxnOffsetCommit, commits, renewsEpoch ? 5 : 3);
  await stable('the stable offset while open');
  await offsets('offsets while open');
  await ask('describe', transactions.DescribeTransactions, { transactionalIds: [name, 'missing'] });
  const ended = await end('commit', first, true);
  await end('commit again', first, true);
  await end('abort what is committed', first, false);
  const next = renewsEpoch ? ended : first;
  if (!renewsEpoch) await add('add again', next);
  await write('write again', next, renewsEpoch ? 0 : 1);
  await offsets('offsets once committed');
  await init('a successor');
  await write('a zombie’s write', next, renewsEpoch ? 1 : 2);
  await end('a zombie’s commit', next, true);
  await init('a zombie’s recovery', { producerId: next.producerId, producerEpoch: next.producerEpoch });
  await stable('the stable offset at the end');
  return told;
}

test.for([false, true])('transactions, with a new epoch for each: %s', async (renewsEpoch) => {
  const [expected, actual] = await Promise.all(
    [kafka.brokers[0], sluice.kafka[0]].map((address) => transactionStory(address, renewsEpoch)),
  );
  expect(actual).toEqual(expected);
});
