/** Apache Kafka's own command-line tools, and through them its Java client. The tests build on one another. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseMessageId } from '@/lib/broker/engine/channels/message-id';
import { startBroker } from '../clients/support/broker.js';
import { compactedTopic } from '../clients/support/compacted-topic.js';
import { call, eventually, NsqSocket } from '../clients/support/nsq-socket.js';
import { background, kafkaTool, run } from './support/processes.js';

let sluice;
beforeAll(async () => {
  sluice = await startBroker();
});
afterAll(() => sluice.stop());

const TOOLS = 'org.apache.kafka.tools';
const tool =
  (mainClass) =>
  (args, start = run) =>
    start('java', kafkaTool(mainClass, ['--bootstrap-server', sluice.kafka.join(), ...args.split(' ')]));
const topics = tool(`${TOOLS}.TopicCommand`);
const configs = tool('kafka.admin.ConfigCommand');
const groups = tool(`${TOOLS}.consumer.group.ConsumerGroupCommand`);
const events = (output, name) =>
  output
    .split('\n')
    .filter((line) => line.startsWith('{') && line.endsWith('}'))
    .map((line) => JSON.parse(line))
    .filter((event) => event.name === name);
const producerPerformance = (args) =>
  run(
    'java',
    kafkaTool(
      `${TOOLS}.ProducerPerformance`,
      `--throughput -1 --record-size 200 ${args} bootstrap.servers=${sluice.kafka[0]}`.split(' '),
    ),
  );

test('kafka-topics creates, grows and describes', async () => {
  await topics('--create --topic java --partitions 2 --config retention.ms=3600000');
  await topics('--alter --topic java --partitions 3');
  const description = await topics('--describe --topic java');
  expect(description).toMatch(/PartitionCount: 3\s+ReplicationFactor: 3\s+Configs: .*retention.ms=3600000/);
  expect(description.match(/Isr: \d,\d,\d/g)).toHaveLength(3);
});

test('kafka-configs changes settings, and is told which one is unknown', async () => {
  await configs('--topic java --alter --add-config retention.bytes=999999999 --delete-config retention.ms');
  const description = await configs('--topic java --describe');
  expect(description).toContain('retention.bytes=999999999');
  expect(description).not.toContain('retention.ms');
  await expect(configs('--topic java --alter --add-config retention.days=1')).rejects.toThrow(
    /InvalidConfigurationException.*retention.days/,
  );
});

test('the verifiable producer and consumer agree, though a leader stops among the writes', async () => {
  const producing = tool(`${TOOLS}.VerifiableProducer`)(
    '--topic java --max-messages 3000 --throughput 1000 --producer.config e2e/peers/support/retrying.properties',
  );
  const watcher = await NsqSocket.subscribe(sluice.nsq, 'java', 'watch', 500);
  const { partition } = parseMessageId((await watcher.take(500)).at(-1).id);
  const { leader } = sluice.broker.placement(sluice.broker.topics.get('java').partitions[partition]);
  await sluice.stopNode(leader);
  const produced = await producing.finally(() => sluice.startNode(leader));
  expect(events(produced, 'tool_data')).toMatchObject([{ sent: 3000, acked: 3000 }]);

  const output = await tool(`${TOOLS}.VerifiableConsumer`)(
    '--topic java --group-id readers --max-messages 3000 --verbose',
  );
  const values = events(output, 'record_data').map(({ value }) => Number(value));
  expect(values.sort((a, b) => a - b)).toEqual(Array.from({ length: 3000 }, (_, n) => n));
  expect(events(output, 'offsets_committed').at(-1).success).toBe(true);
});

test('kafka-leader-election leaves the preferred replicas leading, and kafka-log-dirs gives their sizes', async () => {
  await tool(`${TOOLS}.LeaderElectionCommand`)('--election-type preferred --all-topic-partitions');
  expect((await topics('--describe --topic java')).match(/Leader: (\d)\s+Replicas: \1/g)).toHaveLength(3);
  const { brokers } = JSON.parse(
    (await tool(`${TOOLS}.LogDirsCommand`)('--describe --topic-list java')).trim().split('\n').at(-1),
  );
  const sizes = brokers.map(({ logDirs }) =>
    logDirs[0].partitions.reduce((total, { size }) => total + size, 0),
  );
  expect(sizes.map((size) => size > 3000)).toEqual([true, true, true]);
});

test('kafka-consumer-groups lists, resets, shows lag and deletes', async () => {
  expect(await groups('--list --state')).toMatch(/readers\s+Empty/);
  await groups('--group readers --reset-offsets --to-earliest --topic java --execute');
  const lags = [
    ...(await groups('--group readers --describe')).matchAll(/^readers\s+java\s+\d\s+0\s+\d+\s+(\d+)/gm),
  ];
  expect(lags.reduce((total, [, lag]) => total + Number(lag), 0)).toBe(3000);
  expect(await groups('--group readers --delete-offsets --topic java:0')).toMatch(/java\s+0\s+Successful/);
  expect(await groups('--group readers --delete')).toContain('was successful');
});

test.each(['snappy', 'lz4', 'zstd'])('a channel reads what Java compresses with %s', async (codec) => {
  await producerPerformance(
    `--topic java-${codec} --num-records 1000 --producer-props compression.type=${codec}`,
  );
  const messages = await (await NsqSocket.subscribe(sluice.nsq, `java-${codec}`, 'c', 1000)).take(1000);
  expect(messages.every(({ body }) => /^[A-Z]{200}$/.test(body))).toBe(true);
});

test('the performance tools write and read 100,000 records', async () => {
  expect(await producerPerformance('--topic perf --num-records 100000 --producer-props')).toMatch(
    /^100000 records sent/m,
  );
  const report = await tool(`${TOOLS}.ConsumerPerformance`)('--topic perf --messages 100000');
  expect(report.trim().split('\n').at(-1).split(', ')[4]).toBe('100000');
});

test('a static, cooperative consumer stops while its group is paused, and then carries on', async () => {
  await call(sluice.nsqHttp, 'POST /pub?topic=pausing', 'before');
  const consumer = tool(`${TOOLS}.VerifiableConsumer`)(
    '--topic pausing --group-id pausing --group-instance-id one --verbose ' +
      '--assignment-strategy org.apache.kafka.clients.consumer.CooperativeStickyAssignor',
    background,
  );
  const values = () => events(consumer.stdout, 'record_data').map(({ value }) => value);
  await eventually(() => expect(events(consumer.stdout, 'offsets_committed')).toHaveLength(1));
  await sluice.broker.groups.setPaused('pausing', true);
  await eventually(() => expect(events(consumer.stdout, 'partitions_revoked')).toHaveLength(1));
  await call(sluice.nsqHttp, 'POST /pub?topic=pausing', 'after');
  expect(await groups('--group pausing --describe')).toMatch(/pausing\s+pausing\s+0\s+1\s+2\s+1\s/);
  expect(values()).toEqual(['before']);
  await sluice.broker.groups.setPaused('pausing', false);
  await eventually(() => expect(values()).toEqual(['before', 'after']));
});

test('kafka-console-consumer reads across the gaps of a compacted topic', async () => {
  const expected = await compactedTopic(sluice, 'compacted');
  const output = await tool(`${TOOLS}.consumer.ConsoleConsumer`)(
    `--topic compacted --from-beginning --max-messages ${expected.length}`,
  );
  expect(output.trimEnd().split('\n')).toEqual(expected.map(String));
});

test('the performance tool writes in transactions', async () => {
  expect(
    await producerPerformance(
      '--topic perf --num-records 1000 --transaction-duration-ms 10 --producer-props',
    ),
  ).toMatch(/^1000 records sent/m);
});

test('kafka-topics deletes', async () => {
  await topics('--delete --topic java');
  expect((await topics('--list')).split('\n')).not.toContain('java');
});
