/** Each admin action and heavy request at its stated limit, beside a client that publishes one message at a time. */
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { Metadata } from '@/lib/wire/kafka/schemas/cluster';
import { OffsetCommit } from '@/lib/wire/kafka/schemas/groups';
import { Fetch, InitProducerId, ListOffsets } from '@/lib/wire/kafka/schemas/log';
import { CreatePartitions, CreateTopics, IncrementalAlterConfigs } from '@/lib/wire/kafka/schemas/topics';
import { ask, batchOf, leadersOf, produceToAll } from './kafka-load';
import { elapsedMs } from './measure';
import { subscribe } from './nsq-load';
import { post, startBroker } from './nsq-servers';
import { heading, report } from './report';
import { ConsumerGroupHeartbeat } from '@/lib/wire/kafka/schemas/consumer-groups';
import { AlterPartitionReassignments } from '@/lib/wire/kafka/schemas/reassignments';
import { AddPartitionsToTxn, EndTxn } from '@/lib/wire/kafka/schemas/transactions';

type Broker = Awaited<ReturnType<typeof startBroker>>;
/** Runs work beside the bystander, and reports a row. */
type Beside = (name: string, work: () => Promise<unknown>) => Promise<void>;

const cluster = 'local';
const MIB = 1024 * 1024;
/** Some work goes on in the background after it is answered, and the console takes a sample of the result. */
const AFTERMATH_MS = 2500;

const scenes: Record<string, (broker: Broker, beside: Beside) => Promise<void>> = {
  partitions: widestTopic,
  applications: widestApplications,
  channels: mostChannels,
  batches: largestBatches,
  groups: laggingGroups,
  messages: mostHeldMessages,
};

/** `BENCH_SCENES=batches,groups` runs only those. */
export async function bystander(): Promise<void> {
  heading('Work beside a bystander', 'Its worst wait, and the time of the work');
  for (const name of process.env.BENCH_SCENES?.split(',') ?? Object.keys(scenes)) {
    const broker = await startBroker('--headless');
    const worstWait = await startBystander(broker);
    await scenes[name]!(broker, async (row, work) => {
      await worstWait.take();
      const workMs = await elapsedMs(work);
      await sleep(AFTERMATH_MS);
      report(row, [await worstWait.take(), 'ms'], [workMs / 1000, 's']);
    });
    await worstWait.stop();
    await broker.stop();
  }
}

/** `take` gives its worst wait since the last call. */
export async function startBystander({
  tcp,
}: Broker): Promise<{ take(): Promise<number>; stop(): Promise<unknown> }> {
  const worker = new Worker(new URL('bystander-client.js', import.meta.url), { workerData: tcp });
  await once(worker, 'message');
  return {
    async take() {
      worker.postMessage(null);
      return (await once(worker, 'message'))[0] as number;
    },
    stop: () => worker.terminate(),
  };
}

export async function createTopic(
  { sluice }: Broker,
  name: string,
  partitionCount: number,
  config: Record<string, string> = {},
): Promise<void> {
  const configs = Object.entries(config).map(([name, value]) => ({ name, value }));
  const { topics } = await ask(sluice.addresses.kafka[0]!, CreateTopics, {
    topics: [{ name, partitionCount, configs }],
  });
  if (topics[0]!.errorCode !== 0) throw new Error(topics[0]!.errorMessage!);
}

async function widestTopic(broker: Broker, beside: Beside): Promise<void> {
  const { api, addresses, dataDirectory } = broker.sluice;
  const { kafka } = addresses;
  const topic = 'wide';
  await beside('Nothing', () => sleep(0));
  await beside('Create a topic of 10,000 partitions', () => createTopic(broker, topic, 10_000));
  await beside('Produce to all 10,000 at once', () => produceToAll(kafka, topic, batchOf(10, 100, 'none')));
  await beside('Metadata for them', () => ask(kafka[0]!, Metadata, { topics: null }));
  const [[address, led]] = (await leadersOf(kafka, topic)) as [[string, number[]]];
  await beside('Fetch from all that a node leads', () =>
    ask(
      address,
      Fetch,
      {
        maxBytes: 50 * MIB,
        topics: [{ name: topic, partitions: led.map((index) => ({ index, maxBytes: MIB })) }],
      },
      12,
    ),
  );
  await beside('Find a time in all that a node leads', () =>
    ask(address, ListOffsets, {
      topics: [{ name: topic, partitions: led.map((index) => ({ index, timestamp: 1 })) }],
    }),
  );
  await beside('Commit on all 10,000', () => commit(address, 'g', topic, 10_000, 5));
  await beside('Create a channel on them', () => post(broker, `/channel/create?topic=${topic}&channel=c`));
  await beside('Pause and resume the topic', async () => {
    await post(broker, `/topic/pause?topic=${topic}`);
    await post(broker, `/topic/unpause?topic=${topic}`);
  });
  await beside('Change its settings', () =>
    ask(address, IncrementalAlterConfigs, {
      resources: [{ type: 2, name: topic, configs: [{ name: 'retention.ms', value: '3600000' }] }],
    }),
  );
  await beside('Empty the channel', () => post(broker, `/channel/empty?topic=${topic}&channel=c`));
  await beside('Stop a node', () => api.call('node.stop', { cluster, node: 3 }));
  await beside('Start it again', async () => {
    await api.call('node.start', { cluster, node: 3 });
    while ((await api.call('topic.list', { cluster })).topics.some(({ underReplicated }) => underReplicated))
      await sleep(1000);
  });
  await beside('Empty the topic', () => api.call('topic.empty', { cluster, topic }));
  await beside('Delete the topic', () => post(broker, `/topic/delete?topic=${topic}`));
  await createTopic(broker, 'growing', 1);
  await post(broker, '/channel/create?topic=growing&channel=c');
  await beside('Grow a topic with a channel to 10,000 partitions', () =>
    ask(address, CreatePartitions, { topics: [{ name: 'growing', count: 10_000 }] }),
  );
  await beside('Back up the broker', () =>
    api.call('cluster.backUp', { cluster, body: { directory: join(dataDirectory, '..', 'backup') } }),
  );
}

async function widestApplications(broker: Broker, beside: Beside): Promise<void> {
  const { kafka, registry } = broker.sluice.addresses;
  const address = kafka[0]!;
  const name = 'wide';
  const partitions = Array.from({ length: 10_000 }, (_, index) => index);
  await createTopic(broker, name, partitions.length);
  await beside('200 members of the consumer protocol join at once, over 10,000 partitions', () =>
    Promise.all(
      Array.from({ length: 200 }, async (_, index) => {
        const member = { memberId: `m${index}`, rebalanceTimeoutMs: 60_000, pattern: 'wi.*', owned: [] };
        succeeded(await ask(address, ConsumerGroupHeartbeat, { groupId: 'g', ...member }));
      }),
    ),
  );
  await beside('Commit a transaction over all 10,000', async () => {
    const id = { transactionalId: 't', transactionTimeoutMs: 600_000 };
    const producer = { ...id, ...(await ask(address, InitProducerId, id)) };
    await ask(address, AddPartitionsToTxn, { ...producer, topics: [{ name, partitions }] });
    succeeded(await ask(address, EndTxn, { ...producer, commits: true }));
  });
  await beside('Reassign all 10,000', async () => {
    const moves = partitions.map((index) => ({ index, replicas: [1, 2] }));
    const { topics } = await ask(address, AlterPartitionReassignments, {
      topics: [{ name, partitions: moves }],
    });
    topics[0]!.partitions.forEach(succeeded);
  });
  await beside('Register two versions of an Avro schema of 1 MiB', async () => {
    for (const length of [17_000, 17_001]) {
      const fields = Array.from({ length }, (_, index) => ({ name: `f${index}`, type: 'long', default: 0 }));
      const body = JSON.stringify({ schema: JSON.stringify({ type: 'record', name: 'Wide', fields }) });
      const response = await fetch(`${registry}/subjects/wide-value/versions`, { method: 'POST', body });
      if (!response.ok) throw new Error(await response.text());
    }
  });
}

function succeeded({ errorCode }: { errorCode: number }): void {
  if (errorCode !== 0) throw new Error(`The broker answered with error ${errorCode}.`);
}

async function mostChannels(broker: Broker, beside: Beside): Promise<void> {
  await createTopic(broker, 'fan', 1);
  const create = async (from: number, to: number): Promise<void> => {
    for (let index = from; index < to; index++)
      await post(broker, `/channel/create?topic=fan&channel=c${index}`);
  };
  await beside('Create the first 1,000 channels of a topic', () => create(0, 1000));
  await create(1000, 9000);
  await beside('Create the last 1,000 of its 10,000', () => create(9000, 10_000));
  await beside('Publish to all of them', () => post(broker, '/pub?topic=fan&defer=60000', 'later'));
  await beside('NSQ’s /stats for them', async () =>
    (await fetch(`http://${broker.http}/stats?format=json`)).arrayBuffer(),
  );
  await beside('Delete that topic', () => post(broker, '/topic/delete?topic=fan'));
}

async function largestBatches(broker: Broker, beside: Beside): Promise<void> {
  const { kafka } = broker.sluice.addresses;
  await createTopic(broker, 'dense', 50);
  for (const codec of ['gzip', 'lz4', 'zstd'] as const) {
    const batch = batchOf(60, MIB, codec);
    await beside(`Produce 50 ${codec} batches, each 60 MiB when expanded`, () =>
      produceToAll(kafka, 'dense', batch),
    );
  }
  await createTopic(broker, 'large', 100);
  const plain = batchOf(100_000, 1, 'none');
  await beside('Produce 100 MB of one-byte messages', () => produceToAll(kafka, 'large', plain));
  await beside('MPUB of 5 MiB of one-byte messages', () =>
    post(broker, '/mpub?topic=tiny', 'x\n'.repeat(2.5 * MIB)),
  );

  await createTopic(broker, 'table', 1, { 'cleanup.policy': 'compact', 'segment.ms': '1000' });
  const keyed = batchOf(900, 1000, 'none', { keys: 800 });
  for (let count = 0; count < 130; count++) await produceToAll(kafka, 'table', keyed);
  await beside('Compact two segments of 64 MiB', () => sleep(10_000));
}

async function laggingGroups(broker: Broker, beside: Beside): Promise<void> {
  const { kafka } = broker.sluice.addresses;
  for (const [topic, spanMs] of [
    ['written-at-once', 0],
    ['written-over-an-hour', 3_600_000],
  ] as const) {
    await createTopic(broker, topic, 300);
    await produceToAll(kafka, topic, batchOf(10_000, 100, 'gzip', { spanMs }));
    await beside(
      `A lagging group commits on 300 gzip partitions, ${topic.replaceAll('-', ' ')}`,
      async () => {
        for (let offset = 1; offset <= 25; offset++, await sleep(200))
          await commit(kafka[0]!, topic, topic, 300, offset);
      },
    );
  }
}

async function mostHeldMessages(broker: Broker, beside: Beside): Promise<void> {
  const { api, addresses } = broker.sluice;
  const place = { cluster, topic: 'keyed', channel: 'ordered' };
  await createTopic(broker, 'keyed', 1);
  await api.call('channel.create', { ...place, body: { name: 'ordered', order: 'key' } });
  const batch = batchOf(10_000, 100, 'gzip', { keys: 100 });
  for (let count = 0; count < 20; count++) await produceToAll(addresses.kafka, 'keyed', batch);
  await beside(
    'A key-ordered channel reads 200,000 messages of 100 keys, in gzip batches of 10,000',
    async () =>
      (
        await subscribe(broker.tcp, {
          topic: 'keyed',
          channel: 'ordered',
          connections: 1,
          ready: 2500,
          total: 200_000,
        })
      )(),
  );

  await createTopic(broker, 'failing', 1);
  const failing = { cluster, topic: 'failing', channel: 'c' };
  await api.call('channel.create', { ...failing, body: { name: 'c', maxAttempts: 1 } });
  const killAll = async (): Promise<void> => {
    await (
      await subscribe(broker.tcp, {
        topic: 'failing',
        channel: 'c',
        connections: 1,
        ready: 2500,
        total: 2_000_000,
        failures: 1,
        failuresAreFinal: true,
      })
    )();
  };
  for (let count = 0; count < 200; count++)
    await produceToAll(addresses.kafka, 'failing', batchOf(10_000, 10, 'none'));
  await beside('2 million messages become dead letters', killAll);
  await beside('Requeue them all', () =>
    api.call('channel.requeue', { ...failing, body: { which: 'dead' } }),
  );
  await beside('Empty their channel', () => post(broker, '/channel/empty?topic=failing&channel=c'));
}

function commit(
  address: string,
  groupId: string,
  name: string,
  partitions: number,
  offset: number,
): Promise<unknown> {
  return ask(address, OffsetCommit, {
    groupId,
    topics: [{ name, partitions: Array.from({ length: partitions }, (_, index) => ({ index, offset })) }],
  });
}
