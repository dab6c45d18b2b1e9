import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readAll } from '@/lib/broker/engine/testing/test-broker';
import * as served from '@/lib/broker/listeners/kafka/requests';
import { Produce } from '@/lib/wire/kafka/schemas/log';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { startBroker } from '../support/broker.js';
import { KafkaSocket } from '../support/kafka-socket.js';
import { batch, command, NsqSocket } from '../support/nsq-socket.js';
import { damage, edits, fuzzing } from './fuzzing.js';

let sluice;
beforeAll(async () => {
  sluice = await startBroker({ nodes: 1 });
});
afterAll(() => sluice.stop());

async function send(client, bytes) {
  client.socket.end(bytes);
  await client.closed;
}

function records() {
  const builder = new BatchBuilder();
  builder.add({ timestampMs: 5, key: null, value: Buffer.from('whole'), headers: [] });
  return builder.finish();
}

const name = 'fuzzed';
const groupId = 'fuzzed';
const member = { groupId, memberId: 'm', generation: 1 };
const producer = { transactionalId: 't', producerId: 0, producerEpoch: 0 };
const about = (partition) => ({ topics: [{ name, partitions: [{ index: 0, ...partition }] }] });
const listing = { topics: [{ name, partitions: [0] }] };
const configs = [{ name: 'delete.retention.ms', value: '5' }];
const resources = [{ type: 2, name, configs }];
const requests = {
  produce: { acks: -1, timeoutMs: 30_000, ...about({ records: records() }) },
  fetch: about({ maxBytes: 1000 }),
  listOffsets: about({ timestamp: 5 }),
  metadata: { topics: [{ name }] },
  offsetCommit: { groupId, ...about({ offset: 1 }) },
  offsetFetch: { groupId, ...listing, groups: [{ groupId, ...listing }] },
  findCoordinator: { key: groupId, keys: [groupId] },
  joinGroup: { ...member, protocolType: 'consumer', sessionTimeoutMs: 6000, protocols: [{ name: 'range' }] },
  heartbeat: member,
  leaveGroup: { ...member, members: [member] },
  syncGroup: { ...member, assignments: [member] },
  describeGroups: { groupIds: [groupId] },
  listGroups: { states: ['Stable'] },
  saslHandshake: { mechanism: 'PLAIN' },
  createTopics: { validateOnly: true, topics: [{ name: 'planned', configs }] },
  deleteTopics: { names: ['absent'], topics: [{ name: 'absent' }] },
  deleteRecords: about({ offset: 0 }),
  initProducerId: { transactionalId: 't', transactionTimeoutMs: 1000 },
  offsetForLeaderEpoch: about({}),
  describeConfigs: { resources: [...resources, { type: 4, name: '1' }] },
  alterConfigs: { resources },
  describeLogDirs: listing,
  saslAuthenticate: { message: Buffer.from('\0a\0b') },
  createPartitions: { validateOnly: true, topics: [{ name, count: 2 }] },
  deleteGroups: { groupIds: [groupId] },
  electLeaders: listing,
  incrementalAlterConfigs: { resources },
  offsetDelete: { groupId, ...about({}) },
  addPartitionsToTxn: { ...producer, ...listing },
  addOffsetsToTxn: { ...producer, groupId },
  endTxn: producer,
  txnOffsetCommit: { ...producer, groupId, ...about({ offset: 1 }) },
  describeAcls: {},
  createAcls: { acls: [{}] },
  deleteAcls: { filters: [{}] },
  alterPartitionReassignments: about({ replicas: [1] }),
  listPartitionReassignments: listing,
  describeClientQuotas: { components: [{}] },
  alterClientQuotas: { entries: [{ entity: [{}], changes: [{}] }] },
  describeUserScramCredentials: { users: [{ name }] },
  alterUserScramCredentials: { deletions: [{ name }], upsertions: [{ name }] },
  describeCluster: {},
  describeProducers: listing,
  describeTransactions: { transactionalIds: ['t'] },
  listTransactions: { states: ['Ongoing'] },
  consumerGroupHeartbeat: { ...member, rebalanceTimeoutMs: 1, topicNames: [name], pattern: 'f.*', owned: [] },
  consumerGroupDescribe: { groupIds: [groupId] },
};

test('damaged Kafka requests of every kind reach no fault of ours, and store nothing damaged', async () => {
  expect(Object.keys(requests).sort()).toEqual(Object.keys(served).sort());
  const topic = await sluice.broker.topics.create({ name }, 'kafka');
  const damaged = fc.tuple(fc.constantFrom(...Object.keys(requests)), fc.nat(4), edits);
  for (const [kind, age, changes] of fc.sample(damaged, fuzzing(1000))) {
    const { api } = served[kind];
    const header = {
      version: Math.max(api.minVersion, api.maxVersion - age),
      correlationId: 1,
      clientId: '',
    };
    const bytes = Buffer.concat(api.writeRequest(header, requests[kind]));
    await send(new KafkaSocket(sluice.kafka[0]), damage(bytes, changes, 12));
  }
  expect(sluice.logged).toEqual([]);
  expect(await new KafkaSocket(sluice.kafka[0]).ask(Produce, requests.produce)).toMatchObject(
    about({ errorCode: 0 }),
  );
  expect(new Set(readAll(topic.partition(0)).map(({ value }) => `${value}`))).toEqual(new Set(['whole']));
});

test('damaged NSQ sessions reach no fault of ours, and a batch is stored whole or not at all', async () => {
  const id = '0'.repeat(16);
  const step = fc.constantFrom(
    command('IDENTIFY', '{"feature_negotiation":true,"msg_timeout":5000,"sample_rate":50}'),
    command('AUTH', 'secret'),
    command('PUB g#ephemeral', 'one'),
    command('DPUB g#ephemeral 10', 'later'),
    command('MPUB pairs', batch(['left', 'right'])),
    ...['SUB g#ephemeral c#ephemeral', 'RDY 9', `FIN ${id}`, `REQ ${id} 5`, `TOUCH ${id}`, 'NOP', 'CLS'].map(
      (line) => command(line),
    ),
  );
  const pairs = await sluice.broker.topics.create({ name: 'pairs' }, 'nsq');
  const sessions = fc.tuple(fc.array(step, { minLength: 1 }), fc.boolean(), edits);
  for (const [steps, subscribes, changes] of fc.sample(sessions, fuzzing(300))) {
    const opening = subscribes ? command('SUB g#ephemeral c#ephemeral') : '';
    const bytes = Buffer.concat([opening, ...steps].map((part) => Buffer.from(part)));
    await send(new NsqSocket(sluice.nsq), damage(bytes, changes));
  }
  expect(sluice.logged).toEqual([]);

  const before = pairs.partition(0).endOffset;
  const whole = command('MPUB pairs', batch(['left', 'right']));
  for (let length = 1; length <= whole.length; length++)
    await send(new NsqSocket(sluice.nsq), whole.subarray(0, length));
  expect(pairs.partition(0).endOffset).toBe(before + 2);
});
