import { setTimeout as sleep } from 'node:timers/promises';
import { startKafka } from '@/e2e/peers/support/kafka-cluster';
import { startSluice } from '@/e2e/support/sluice';
import { consume, grep, MessageFile, produceOne } from './kcat-load';
import { alternate, residentMb, RUNS, type Sample, throughput } from './measure';
import { compare, comparisonHeading } from './report';
import { compareSearch } from './searches';
import { transact } from './transaction-load';

/** As Kafka's own start script sets them. */
const STOCK_JVM = [
  '-Xmx1G',
  '-Xms1G',
  '-server',
  '-XX:+UseG1GC',
  '-XX:MaxGCPauseMillis=20',
  '-XX:InitiatingHeapOccupancyPercent=35',
];
const REST_MS = 5000;

interface Side {
  cluster: string;
  brokers: string[];
  pids: number[];
}

export async function besideKafka(): Promise<void> {
  const kafka = await startKafka({ jvm: STOCK_JVM, controllers: 3 });
  await produceOne(kafka.brokers, 'first');
  const kafkaStartMs = performance.now() - kafka.launchedAtMs;
  const theirs = {
    cluster: 'kafka',
    brokers: kafka.brokers,
    pids: [1, 2, 3].map((id) => kafka.process(id).pid!),
  };
  await sleep(REST_MS);

  const launchedAtMs = performance.now();
  const sluice = await startSluice();
  await produceOne(sluice.addresses.kafka, 'first');
  const sluiceStartMs = performance.now() - launchedAtMs;
  const ours = { cluster: 'local', brokers: sluice.addresses.kafka, pids: [sluice.process.pid!] };
  await sleep(REST_MS);
  comparisonHeading('Three Kafka brokers');
  compare(
    'Start to first acknowledged message (one run)',
    { value: sluiceStartMs },
    { value: kafkaStartMs },
    'ms',
  );
  compare(
    'Memory at rest, console included',
    { value: residentMb(ours.pids) },
    { value: residentMb(theirs.pids) },
    'MB',
  );

  const attached = await startSluice({ args: ['--headless', '--kafka', kafka.brokers.join()] });
  const consoleOf = (side: Side): typeof sluice => (side === ours ? sluice : attached);
  const topic = 'orders';
  const create = (side: Side): Promise<unknown> =>
    consoleOf(side).api.call('topic.create', {
      cluster: side.cluster,
      body: { name: topic, partitions: 12, replicas: 3 },
    });
  const both = (
    work: (side: Side) => Promise<Sample>,
    warmUps: number,
  ): Promise<Record<'ours' | 'theirs', Sample>> =>
    alternate({ ours: () => work(ours), theirs: () => work(theirs) }, warmUps);
  await Promise.all([create(ours), create(theirs)]);

  const file = new MessageFile(1_000_000);
  const warmUps = 2;
  const produced = await both(
    (side) => throughput(side.pids, () => file.produce(side.brokers, topic)),
    warmUps,
  );
  compare('Produce, acks=all, 3 replicas, 12 partitions', produced.ours, produced.theirs);
  file.remove();
  const consumed = await both((side) => throughput(side.pids, () => consume(side.brokers, topic)), 1);
  compare('Consume them', consumed.ours, consumed.theirs);

  for (const [side, where] of [
    [ours, 'the bundled broker'],
    [theirs, 'attached Kafka'],
  ] as const) {
    await compareSearch(
      `Text search of ${warmUps + RUNS} million messages on ${where}, beside \`kcat -C \\| grep\``,
      consoleOf(side),
      { cluster: side.cluster, topic, query: { text: 'needle' } },
      () => grep(side.brokers, topic, 'needle'),
    );
  }
  for (const producers of [1, 16]) {
    const committed = await both(
      (side) => throughput(side.pids, () => transact(side.brokers, topic, producers)),
      warmUps,
    );
    compare(
      `Committed transactions of 10 messages; producers: ${producers}`,
      committed.ours,
      committed.theirs,
    );
  }
  await Promise.all([sluice.stop(), attached.stop(), kafka.stop()]);
}
