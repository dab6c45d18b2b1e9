/** Applications that need transactions, schemas or the consumer protocol, on the bundled broker. */
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { committed } from '@/lib/broker';
import { readAll } from '@/lib/broker/engine/testing/test-broker';
import { ensureBuilt } from '../../scripts/setup.js';
import { startBroker } from '../clients/support/broker.js';
import { sparePorts } from './support/ports';
import { background, kafkaTool, run } from './support/processes.js';
import { confluentSerializers, pythonPath } from './support/tools';

const SLOWLY = { timeout: 150_000, interval: 200 };

let sluice, directory;
beforeAll(async () => {
  sluice = await startBroker({ defaultPartitions: 2 });
  directory = mkdtempSync(join(tmpdir(), 'sluice-applications-'));
});
afterAll(async () => {
  await sluice.stop();
  rmSync(directory, { recursive: true });
});

const file = (name, content) => (writeFileSync(join(directory, name), content), join(directory, name));
const committedIn = (topic) =>
  sluice.broker.topics.get(topic)?.partitions.flatMap((partition) => readAll(partition, committed)) ?? [];
const python = async (name) =>
  JSON.parse(
    await run('python3', ['e2e/peers/python/applications.py', name, sluice.kafka.join(), sluice.registry], {
      env: { PYTHONPATH: pythonPath() },
    }),
  );
const tool = (mainClass, args) =>
  run(
    'java',
    kafkaTool(`org.apache.kafka.tools.${mainClass}`, [
      '--bootstrap-server',
      sluice.kafka.join(),
      ...args.split(' '),
    ]),
  );

test('confluent-kafka copies exactly once in a group of the consumer protocol, and fences a zombie', async () => {
  expect(await python('confluent')).toEqual({
    ids: [0, 1, 2, 3, 4, 5],
    committed: [3, 3],
    fenced: '_FENCED',
  });
});

test('aiokafka commits and aborts', async () => {
  await sluice.broker.topics.create({ name: 'aio', partitions: 1 }, 'kafka');
  expect(await python('aiokafka')).toEqual({ ids: [0, 2, 4], rest: 0, committed: 4 });
});

test('Confluent’s Python client uses the registry with all three formats', async () => {
  expect(await python('schemas')).toEqual({
    avro: { id: 1, line: { id: 2 } },
    json: { total: 1.5 },
    status: 3,
    operation: 'o',
    fits: false,
    refusal: 409,
    level: 'NONE',
    deleted: [1, 2],
  });
});

test('Confluent’s JavaScript client reads back what it and the Python client wrote', async () => {
  const script = join(confluentSerializers(), 'serialize.cjs');
  const written = [
    await run('node', [script, sluice.registry]),
    await run('python3', ['e2e/peers/python/serializers.py', sluice.registry], {
      env: { PYTHONPATH: pythonPath() },
    }),
  ];
  const lines = written.flatMap((output) => output.trim().split('\n')).map((line) => JSON.parse(line));
  const confluent = createRequire(script)('@confluentinc/schemaregistry');
  const read = (Deserializer, topic) =>
    new Deserializer(
      new confluent.SchemaRegistryClient({ baseURLs: [sluice.registry] }),
      confluent.SerdeType.VALUE,
      {},
    ).deserialize(topic, Buffer.from(lines.find((line) => line.topic === topic).hex, 'hex'));
  expect(await read(confluent.AvroDeserializer, 'js-avro')).toMatchObject({ tags: { b: ['é'] } });
  expect(await read(confluent.ProtobufDeserializer, 'js-proto3')).toMatchObject({ id: 1n });
  expect(await read(confluent.JsonDeserializer, 'js-json')).toMatchObject({ city: 'Malmö' });
});

test('Kafka Streams counts exactly once while nodes stop and it is killed', async () => {
  const words = await sluice.broker.topics.create({ name: 'words', partitions: 3 }, 'kafka');
  const start = (state) =>
    background(
      'java',
      kafkaTool('e2e/peers/java/CountWords.java', [sluice.kafka.join(), join(directory, state)]),
    );
  const counts = () =>
    Object.fromEntries(committedIn('counts').map(({ key, value }) => [key, Number(value)]));
  const counted = () => Object.values(counts()).reduce((sum, count) => sum + count, 0);
  let sent = 0;
  const send = (count) =>
    words.publisher.publish(
      Array.from({ length: count }, () => ({ value: Buffer.from(`word-${sent++ % 10}`) })),
    );

  let streams = start('first');
  for (const node of [1, 2, 3]) {
    const before = counted();
    await send(10_000);
    await expect.poll(counted, { ...SLOWLY, interval: 20 }).toBeGreaterThan(before);
    await send(10_000);
    await sluice.stopNode(node);
    if (node === 2) {
      await streams.kill();
      streams = start('second');
    }
    await send(10_000);
    await expect.poll(counted, SLOWLY).toBeGreaterThanOrEqual(sent);
    await sluice.startNode(node);
  }
  expect(Object.values(counts())).toEqual(Array(10).fill(9000));
});

test('Kafka Connect copies a file exactly once, through a topic', async () => {
  const [port] = await sparePorts(1);
  const lines = Array.from({ length: 500 }, (_, n) => `line ${n}\n`).join('');
  const worker = `bootstrap.servers=${sluice.kafka}
    listeners=http://127.0.0.1:${port}
    group.id=connect
    exactly.once.source.support=enabled
    plugin.discovery=service_load
    consumer.isolation.level=read_committed
    key.converter=org.apache.kafka.connect.json.JsonConverter
    value.converter=org.apache.kafka.connect.json.JsonConverter
    ${['config', 'offset', 'status'].map((kind) => `${kind}.storage.topic=connect-${kind}`).join('\n')}`;
  background(
    'java',
    kafkaTool('org.apache.kafka.connect.cli.ConnectDistributed', [file('worker.properties', worker)]),
  );
  const add = (name, config) => async () => {
    const request = {
      method: 'PUT',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(config),
    };
    return (await fetch(`http://127.0.0.1:${port}/connectors/${name}/config`, request)).ok;
  };
  const [source, sink] = [file('in.txt', lines), file('out.txt', '')];
  await expect
    .poll(
      add('source', {
        'connector.class': 'FileStreamSource',
        file: source,
        topic: 'lines',
        'exactly.once.support': 'required',
      }),
      SLOWLY,
    )
    .toBe(true);
  await expect
    .poll(add('sink', { 'connector.class': 'FileStreamSink', file: sink, topics: 'lines' }), SLOWLY)
    .toBe(true);
  const sorted = (text) => text.split('\n').sort();
  await expect.poll(() => sorted(readFileSync(sink, 'utf8')), SLOWLY).toEqual(sorted(lines));
  expect(sluice.broker.topics.get('lines').partitions.some(({ hasTransactions }) => hasTransactions)).toBe(
    true,
  );
});

test('Kafka’s tools provision, reassign, and read in the consumer protocol', async () => {
  await tool(
    'TopicCommand',
    '--create --topic placed --replica-assignment 1:2,2:3 --config compression.type=lz4 --config local.retention.ms=1000',
  );
  await tool('VerifiableProducer', '--topic placed --max-messages 10');
  const plan = file(
    'plan.json',
    JSON.stringify({ version: 1, partitions: [{ topic: 'placed', partition: 0, replicas: [3, 1] }] }),
  );
  await tool('reassign.ReassignPartitionsCommand', `--reassignment-json-file ${plan} --execute`);
  expect(
    await tool('reassign.ReassignPartitionsCommand', `--reassignment-json-file ${plan} --verify`),
  ).toContain('placed-0 is completed');
  const reading =
    '--include pla.* --group modern --from-beginning --max-messages 10 --consumer-property group.protocol=consumer';
  expect((await tool('consumer.ConsoleConsumer', reading)).trim().split('\n')).toHaveLength(10);
  expect(await tool('consumer.group.ConsumerGroupCommand', '--list --type')).toMatch(/modern\s+Consumer/);
  await tool(
    'consumer.group.ConsumerGroupCommand',
    '--group modern --reset-offsets --to-earliest --all-topics --execute',
  );
  const formatter = 'org.apache.kafka.tools.consumer.OffsetsMessageFormatter';
  expect(
    await tool(
      'consumer.ConsoleConsumer',
      `--topic __consumer_offsets --from-beginning --timeout-ms 8000 --formatter ${formatter}`,
    ),
  ).toMatch(/"group":"modern","topic":"placed".*"offset":0/);
  expect(await tool('TransactionsCommand', 'list')).toMatch(/copier.*CompleteCommit/);
  await expect(
    run(
      'java',
      kafkaTool('org.apache.kafka.tools.AclCommand', ['--bootstrap-server', sluice.kafka[0], '--list']),
    ),
  ).rejects.toThrow('SecurityDisabled');
  expect(sluice.logged).toEqual([]);
});

test('the examples for Vitest and pytest pass', async () => {
  ensureBuilt(['server']);
  symlinkSync(resolve('bin/sluice.js'), join(directory, 'sluice'));
  const env = {
    PYTHONPATH: pythonPath(),
    PYTHONDONTWRITEBYTECODE: '1',
    PATH: directory + delimiter + process.env.PATH,
  };
  expect(await run('python3', ['-m', 'pytest', '-p', 'no:cacheprovider', 'examples'], { env })).toContain(
    '1 passed',
  );
  const config = file('vitest.config.mjs', 'export default {};');
  expect(
    await run('npx', ['vitest', 'run', '--root', '.', '--config', config, '--dir', 'examples'], {
      env: { NO_COLOR: '1' },
    }),
  ).toContain('1 passed');
});
