/** What has no peer: Sluice's own features, and its size. */
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type * as library from '@/index';
import type { Sluice } from '@/e2e/support/sluice';
import { apiPath, type BodyOf } from '@/lib/model/api/client';
import { MessageFile } from './kcat-load';
import { alternate, cpuUs, elapsedMs, residentMb, type Sample, throughput } from './measure';
import { Connection, publish, publishCommand, subscribe } from './nsq-load';
import { type NsqServer, onTopic, startBroker } from './nsq-servers';
import { heading, report } from './report';
import { createTopic } from './bystander';
import { batchOf, produceToAll } from './kafka-load';

type Broker = NsqServer & { sluice: Sluice };
const cluster = 'local';

export async function features(): Promise<void> {
  const broker = await startBroker();
  heading('Work', 'Result');
  await manyTopics(broker);
  await channelKinds(broker);
  await catchUp(broker);
  await openConsole(broker);
  await wideExports(broker);
  await broker.stop();
  await importedStart();
}

export async function sizes(): Promise<void> {
  heading('Work', 'Result');
  for (const measure of [millionHeld, tenThousandTopics, hugeBacklog]) {
    const broker = await startBroker();
    await measure(broker);
    await broker.stop();
  }
}

function publishTo(broker: Broker, topics: string[], messages: number, connections = 16): Promise<Sample> {
  const commands = topics.map((topic) => publishCommand(topic, 200));
  return throughput(broker.pids, () =>
    publish(broker.tcp, { connections, commands, total: messages / 200 }).then(() => messages),
  );
}

async function manyTopics(broker: Broker): Promise<void> {
  const topics = Array.from({ length: 500 }, (_, index) => `wide-${index}`);
  const { one, many } = await alternate({
    one: () => publishTo(broker, ['narrow'], 1_000_000, 64),
    many: () => publishTo(broker, topics, 1_000_000, 64),
  });
  report(
    'Publish batches on 64 connections to 500 topics, and to one',
    [many.value, 'a second'],
    [one.value, 'a second'],
  );
  for (const topic of [...topics, 'narrow']) await broker.sluice.api.call('topic.delete', { cluster, topic });
}

async function channelKinds({ sluice, tcp, pids }: Broker): Promise<void> {
  const file = new MessageFile(500_000, 10_000);
  const kinds: [
    name: string,
    codec: string,
    settings: Omit<BodyOf<'channel.create'>, 'name'>,
    share: number,
  ][] = [
    ['Kafka’s batches through a channel', 'none', {}, 1],
    ...['gzip', 'snappy', 'lz4', 'zstd'].map((codec): (typeof kinds)[number] => [
      `The same in ${codec}`,
      codec,
      {},
      1,
    ]),
    ['A channel ordered by key, 10,000 keys', 'none', { order: 'key' }, 1],
    ['A routed channel that takes a quarter; messages looked at', 'none', { route: 'orders.*.eu' }, 0.25],
  ];
  for (const [name, codec, settings, share] of kinds) {
    const topic = 'kinds';
    await sluice.api.call('topic.create', { cluster, body: { name: topic, partitions: 4 } });
    await file.produce(sluice.addresses.kafka, topic, codec);
    let runs = 0;
    const { run } = await alternate({
      async run() {
        const channel = `c${runs++}`;
        await sluice.api.call('channel.create', {
          cluster,
          topic,
          body: { name: channel, from: 'earliest', ...settings },
        });
        const consume = await subscribe(tcp, {
          topic,
          channel,
          connections: 2,
          ready: 2500,
          total: file.count * share,
        });
        return throughput(pids, () => consume().then(() => file.count));
      },
    });
    report(name, [run.value, 'a second']);
    await sluice.api.call('topic.delete', { cluster, topic });
  }

  const config = { 'cleanup.policy': 'compact', 'segment.ms': '1000' };
  await sluice.api.call('topic.create', {
    cluster,
    body: { name: 'compacted', config: { ...config, 'hold.for.first.consumer': 'false' } },
  });
  const { value } = await throughput(pids, async () => {
    for (let round = 0; round < 10; round++) await file.produce(sluice.addresses.kafka, 'compacted');
    return file.count * 10;
  });
  const shrunkMs = await elapsedMs(async () => {
    while ((await sluice.api.call('topic.get', { cluster, topic: 'compacted' })).sizeBytes! > 10e6)
      await sleep(200);
  });
  report(
    'Produce 1.1 GB with kcat while it is compacted',
    [value, 'a second'],
    [shrunkMs / 1000, 's more until under 10 MB is left'],
  );
  await sluice.api.call('topic.delete', { cluster, topic: 'compacted' });
  file.remove();
}

function catchUp(broker: Broker): Promise<void> {
  const { api } = broker.sluice;
  return onTopic(broker, ['c'], async (topic) => {
    await api.call('node.stop', { cluster, node: 3 });
    await publishTo(broker, [topic], 5_000_000);
    const rates: number[] = [];
    const tookMs = await elapsedMs(async () => {
      await api.call('node.start', { cluster, node: 3 });
      do rates.push((await publishTo(broker, [topic], 200_000)).value);
      while ((await api.call('topic.get', { cluster, topic })).partitions[0]!.isr.length < 3);
    });
    report(
      'A node catches up on 1 GB under full load',
      [tookMs / 1000, 's'],
      [Math.min(...rates), 'publishes a second at the least'],
    );
  });
}

function openConsole(broker: Broker): Promise<void> {
  const run = (): Promise<Sample> => onTopic(broker, ['c'], (topic) => publishTo(broker, [topic], 3_000_000));
  const watch = [apiPath('cluster.overview', { cluster }), apiPath('topic.list', { cluster })];
  async function watched(): Promise<Sample> {
    const { body } = await fetch(broker.sluice.url + apiPath('live.watch', { query: { watch } }));
    return run().finally(() => void body!.cancel());
  }
  return alternate({ run, watched }).then(({ run, watched }) =>
    report('Publish with a console open, and without', [watched.value, 'a second'], [run.value, 'a second']),
  );
}

async function millionHeld({ sluice, tcp, pids }: Broker): Promise<void> {
  const place = { cluster, topic: 'held', channel: 'c' };
  await sluice.api.call('topic.create', { cluster, body: { name: place.topic } });
  await sluice.api.call('channel.create', { ...place, body: { name: place.channel, maxAttempts: 1 } });
  await publish(tcp, { connections: 16, commands: [publishCommand(place.topic, 200, 1000)], total: 5000 });
  const client = await Connection.open(tcp);
  await client.ask(`SUB ${place.topic} c\n`);
  let answers = '';
  client.onMessage = (bytes, start) =>
    (answers += `REQ ${bytes.toString('latin1', start + 18, start + 34)} 0\n`);
  client.afterRead = () => {
    client.socket.write(answers);
    answers = '';
  };
  client.socket.write('RDY 2500\n');
  while ((await sluice.api.call('channel.get', place)).dead !== 1_000_000) await sleep(200);
  await client.close();

  const nextMs = (): Promise<number> =>
    elapsedMs(async () => {
      const consume = await subscribe(tcp, { ...place, connections: 1, ready: 1, total: 1 });
      await Promise.all([
        consume(),
        publish(tcp, { connections: 1, commands: [publishCommand(place.topic, 1)], total: 1 }),
      ]);
    });
  report(
    'A million dead letters of 1 kB',
    [residentMb(pids), 'MB in all'],
    [await nextMs(), 'ms for a new message to get through'],
  );
  const requeueMs = await elapsedMs(() =>
    sluice.api.call('channel.requeue', { ...place, body: { which: 'dead', delayMs: 3600_000 } }),
  );
  report(
    'The same million, deferred',
    [requeueMs, 'ms to defer them'],
    [residentMb(pids), 'MB in all'],
    [await nextMs(), 'ms for a new message'],
  );
}

async function tenThousandTopics(broker: Broker): Promise<void> {
  const commands = Array.from({ length: 10_000 }, (_, index) => publishCommand(`topic-${index}`, 1));
  const createMs = await elapsedMs(() =>
    publish(broker.tcp, { connections: 64, commands, total: commands.length }),
  );
  await sleep(45_000);
  const [before, restMs] = [cpuUs(broker.pids), 10_000];
  await sleep(restMs);
  const load = (cpuUs(broker.pids) - before) / restMs / 10;
  report(
    '10,000 topics with a message each',
    [createMs / 1000, 's to create'],
    [load, '% of a core at rest'],
    [residentMb(broker.pids), 'MB'],
  );
  await broker.sluice.kill();
  report('Start with those', [await elapsedMs(() => broker.sluice.restart()), 'ms']);
}

async function hugeBacklog(broker: Broker): Promise<void> {
  const { sluice } = broker;
  await publishTo(broker, ['backlog'], 5_000_000);
  const smallMb = residentMb(broker.pids);
  await publishTo(broker, ['backlog'], 47_000_000);
  report(
    'Memory with a backlog of 5 million, and of 52 million',
    [smallMb, 'MB'],
    [residentMb(broker.pids), 'MB'],
  );
  const { sizeBytes } = await sluice.api.call('topic.get', { cluster, topic: 'backlog' });
  await sluice.kill('SIGKILL');
  const startMs = await elapsedMs(async () => {
    await sluice.restart();
    await publishTo({ ...broker, pids: [] }, ['backlog'], 200, 1);
  });
  report(
    'From kill -9 to the next acknowledged publish',
    [startMs, 'ms'],
    [sizeBytes! / 1024 ** 3, 'GiB on each of three nodes'],
  );
}

async function wideExports(broker: Broker): Promise<void> {
  const { sluice, pids } = broker;
  const messages = 300_000;
  for (const partitions of [6, 60, 300]) {
    const topic = `exported-${partitions}`;
    await createTopic(broker, topic, partitions);
    // Their times interleave, so the export has to merge all partitions.
    const batch = batchOf(1000, 200, 'none', { spanMs: 1000 });
    for (let sent = 0; sent < messages; sent += 1000 * partitions)
      await produceToAll(sluice.addresses.kafka, topic, batch);
    const download = async (): Promise<number> => {
      const response = await fetch(`${sluice.url}/api/v1/clusters/${cluster}/topics/${topic}/export`);
      const lines = (await response.text()).trimEnd().split('\n').length;
      if (lines < messages) throw new Error(`The export has ${lines} lines.`);
      return messages;
    };
    const { exported } = await alternate({ exported: () => throughput(pids, download) });
    report(
      `Export from ${partitions} partitions`,
      [exported.value, 'a second'],
      [exported.cpuUs!, 'µs of CPU a message'],
    );
  }
}

async function importedStart(): Promise<void> {
  const { startSluice } = (await import(pathToFileURL(resolve('dist/library.js')).href)) as typeof library;
  const start = async (): Promise<Sample> => {
    const startedAtMs = performance.now();
    const sluice = await startSluice({ topics: ['orders'] });
    const value = performance.now() - startedAtMs;
    await sluice.stop();
    return { value };
  };
  const { ready } = await alternate({ ready: start });
  report('`startSluice` with one topic, until it is ready', [ready.value, 'ms']);
}
