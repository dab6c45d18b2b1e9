import { setTimeout as sleep } from 'node:timers/promises';
import amqp from 'amqplib';
import { rabbitLogin, startRabbit } from '@/e2e/peers/support/rabbitmq-cluster';
import { startSluice } from '@/e2e/support/sluice';
import { apiPath } from '@/lib/model/api/client';
import { alternate, cpuUs, elapsedMs } from './measure';
import { compare, comparisonHeading, heading, report } from './report';

const QUEUES = 5000;
const MOVED = 50_000;
const WINDOW_MS = 120_000;
const cluster = 'rabbitmq';

export async function besideRabbit(): Promise<void> {
  const rabbit = await startRabbit();
  const connection = await amqp.connect(rabbit.amqpUrl);
  const channel = await connection.createConfirmChannel();
  for (let index = 0; index < QUEUES; index++) await channel.assertQueue(`queue-${index}`);
  const shareOfCore = async (pid: number): Promise<number> => {
    const before = cpuUs([pid]);
    await sleep(WINDOW_MS);
    return (cpuUs([pid]) - before) / 10 / WINDOW_MS;
  };
  const brokerPid = rabbit.nodes[0]!.process!.pid!;
  // The queues report a few times before they hibernate.
  await sleep(30_000);
  const alone = await shareOfCore(brokerPid);
  const sluice = await startSluice({ args: ['--headless', '--rabbitmq', rabbit.urlWithLogin] });
  await sleep(30_000);
  const [watched, own] = await Promise.all([shareOfCore(brokerPid), shareOfCore(sluice.process.pid!)]);

  const authorization = `Basic ${btoa(`${rabbitLogin.username}:${rabbitLogin.password}`)}`;
  const timed =
    (url: string, headers = {}) =>
    async () => ({ value: await elapsedMs(async () => (await fetch(url, { headers })).json()) });
  comparisonHeading('Management API');
  for (const [work, ours, theirs] of [
    ['The first 100 of 5,000 queues', { sort: 'name' }, 'sort=name'],
    ['The 100 longest', { sort: '-ready' }, 'sort=messages_ready&sort_reverse=true'],
    ['Those whose names hold some text', { search: '42' }, 'name=42'],
  ] as const) {
    const { sluiceList, ownList } = await alternate(
      {
        sluiceList: timed(sluice.url + apiPath('queue.list', { cluster, query: ours })),
        ownList: timed(`${rabbit.url}/api/queues?page=1&page_size=100&${theirs}`, { authorization }),
      },
      30,
    );
    compare(work, sluiceList, ownList, 'ms');
  }

  heading('With 5,000 queues', 'Result');
  report('Share of a core on the broker', [alone, '% alone'], [watched, '% while watched']);
  report('Share of a core in Sluice', [own, '%']);
  for (let index = 0; index < MOVED; index++)
    channel.sendToQueue('queue-0', Buffer.alloc(200, 'x'), { persistent: true });
  await channel.waitForConfirms();
  report('A peek at 10,000 messages', [
    await elapsedMs(() =>
      sluice.api.call('queue.peek', { cluster, queue: 'queue-0', body: { limit: 10_000 } }),
    ),
    'ms',
  ]);
  const movingMs = await elapsedMs(async () => {
    const { id } = await sluice.api.call('queue.move', {
      cluster,
      queue: 'queue-0',
      body: { destination: { cluster, topic: 'queue-1' } },
    });
    while ((await sluice.api.call('job.get', { cluster, job: id })).state === 'running') await sleep(50);
  });
  report('A move between classic queues', [
    ((await channel.checkQueue('queue-1')).messageCount * 1000) / movingMs,
    'a second',
  ]);
  await Promise.all([connection.close(), sluice.stop()]);
  await rabbit.stop();
}
