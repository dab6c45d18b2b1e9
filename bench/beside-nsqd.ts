import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { selfSignedCertificate } from '@/e2e/clients/support/certificate';
import { alternate, elapsedMs, quantile, type Sample, throughput } from './measure';
import {
  Connection,
  type Consuming,
  latencyMs,
  MESSAGE_BYTES,
  publish,
  publishCommand,
  subscribe,
} from './nsq-load';
import { inMemory, type NsqServer, onTopic, startBareServer, startBroker, startNsqd } from './nsq-servers';
import { compare, comparisonHeading } from './report';
import { postAll } from './http-load';
import { bareFlushes } from './bare-flushes';

type Work = (server: NsqServer) => Promise<Sample>;
const MIB = 1024 * 1024;
/** As many as a memory topic holds without dropping any. */
const LARGE_MESSAGES = 120;

function publishing(
  connections: number,
  batch: number,
  messages: number,
  { bytes = MESSAGE_BYTES, ca = undefined as string | undefined } = {},
): Work {
  return (server) =>
    onTopic(server, ['c'], (topic) =>
      throughput(server.pids, async () => {
        await publish(server.tcp, {
          connections,
          commands: [publishCommand(topic, batch, bytes)],
          total: messages / batch,
          ca,
        });
        return messages;
      }),
    );
}

function consuming(
  total: number,
  { bytes = MESSAGE_BYTES, ...options }: Partial<Consuming> & { bytes?: number } = {},
): Work {
  const batch = bytes === MESSAGE_BYTES ? 200 : 1;
  return (server) =>
    onTopic(server, ['c'], async (topic) => {
      await publish(server.tcp, {
        connections: 16,
        commands: [publishCommand(topic, batch, bytes)],
        total: total / batch,
      });
      const consume = await subscribe(server.tcp, {
        topic,
        channel: 'c',
        connections: 2,
        ready: 2500,
        total,
        ...options,
      });
      return throughput(server.pids, () => consume().then(() => total));
    });
}

function fanningOut(total: number, channels: string[]): Work {
  return (server) =>
    onTopic(server, channels, async (topic) => {
      const consumers = await Promise.all(
        channels.map((channel) =>
          subscribe(server.tcp, { topic, channel, connections: 1, ready: 2500, total }),
        ),
      );
      return throughput(server.pids, async () => {
        const published = publish(server.tcp, {
          connections: 4,
          commands: [publishCommand(topic, 200)],
          total: total / 200,
        });
        await Promise.all([published, ...consumers.map((consume) => consume())]);
        return total;
      });
    });
}

/** The median wait of a lone publisher, while each of many channels delivers a backlog. */
function publishingAmid(channelCount: number, total: number): Work {
  const channels = Array.from({ length: channelCount }, (_, index) => `c${index}`);
  return (server) =>
    onTopic(server, channels, async (topic) => {
      await publish(server.tcp, {
        connections: 4,
        commands: [publishCommand(topic, 200)],
        total: total / 200,
      });
      const consumers = await Promise.all(
        channels.map((channel) =>
          subscribe(server.tcp, { topic, channel, connections: 1, ready: 2500, total }),
        ),
      );
      const publisher = await Connection.open(server.tcp);
      const waitsMs: number[] = [];
      let isBusy = true;
      void Promise.all(consumers.map((consume) => consume())).then(() => (isBusy = false));
      for (; isBusy; await sleep(10))
        waitsMs.push(await elapsedMs(() => publisher.ask(publishCommand('lone', 1))));
      await publisher.close();
      return { value: quantile(waitsMs, 0.5) };
    });
}

function delivering(identity: Consuming['identity']): Work {
  return (server) =>
    onTopic(server, ['c'], async (topic) => ({ value: await latencyMs(server.tcp, topic, identity) }));
}

function posting(requests: number, lines: number): Work {
  const body = `${'x'.repeat(MESSAGE_BYTES)}\n`.repeat(lines);
  return (server) =>
    onTopic(server, ['c'], (topic) =>
      throughput(server.pids, async () => {
        await postAll(server.http, `/${lines > 1 ? 'mpub' : 'pub'}?topic=${topic}`, body, {
          connections: 16,
          requests,
        });
        return requests * lines;
      }),
    );
}

async function row(
  name: string,
  ours: NsqServer,
  theirs: NsqServer,
  work: Work,
  unit?: string,
): Promise<void> {
  if (!new RegExp(process.env.BENCH_ROWS ?? '').test(name)) return;
  const { sluice, nsqd } = await alternate({ sluice: () => work(ours), nsqd: () => work(theirs) });
  compare(name, sluice, nsqd, unit);
}

/** A row that a flush decides is run again on a memory topic, like for like. */
async function rows(
  name: string,
  ours: Awaited<ReturnType<typeof startBroker>>,
  theirs: NsqServer,
  work: Work,
  unit?: string,
): Promise<void> {
  await row(name, ours, theirs, work, unit);
  await row(`${name}; memory topic`, inMemory(ours), theirs, work, unit);
}

export async function besideNsqd(): Promise<void> {
  const servers = await Promise.all([
    startBroker(),
    startBroker('--nodes', '1'),
    startNsqd(),
    startNsqd('--mem-queue-size=0', '--sync-every=1'),
  ]);
  const [sluice, oneNode, nsqd, flushing] = servers;
  comparisonHeading('nsqd');
  await row(
    'Publish, batches of 200, 16 connections; one node',
    oneNode,
    nsqd,
    publishing(16, 200, 1_000_000),
  );
  await row('The same publish; three nodes', sluice, nsqd, publishing(16, 200, 1_000_000));
  await rows('Single publishes, 64 connections', sluice, nsqd, publishing(64, 1, 100_000));
  await row('Single publishes; nsqd flushing each', sluice, flushing, (server) =>
    publishing(64, 1, server === sluice ? 100_000 : 2000)(server),
  );
  await row('Consume and finish', sluice, nsqd, consuming(1_000_000));
  await rows(
    'Publish and consume through 4 channels',
    sluice,
    nsqd,
    fanningOut(300_000, ['a', 'b', 'c', 'd']),
  );
  await rows(
    'Publish to delivery at 10,000/s, p99; RDY 2500, default buffering',
    sluice,
    nsqd,
    delivering({}),
    'ms',
  );
  await rows('The same delivery; buffering off', sluice, nsqd, delivering({ output_buffer_size: -1 }), 'ms');
  await Promise.all(servers.map((server) => server.stop()));
}

export async function besideNsqdWidely(): Promise<void> {
  const directory = mkdtempSync(join(tmpdir(), 'sluice-bench-'));
  const { certificate, key } = selfSignedCertificate();
  const tlsFlags = Object.entries({ cert: certificate, key }).map(([name, pem]) => {
    writeFileSync(join(directory, name), pem);
    return `--tls-${name}=${join(directory, name)}`;
  });
  const [sluice, nsqd] = await Promise.all([
    startBroker(...tlsFlags),
    startNsqd(...tlsFlags, '--https-address=127.0.0.1:0'),
  ]);
  comparisonHeading('nsqd');
  await rows('Publish 1 MiB messages', sluice, nsqd, publishing(4, 1, LARGE_MESSAGES, { bytes: MIB }));
  await rows('Consume 1 MiB messages', sluice, nsqd, consuming(LARGE_MESSAGES, { bytes: MIB, ready: 8 }));
  await rows('Single publishes, one connection', sluice, nsqd, publishing(1, 1, 10_000));
  await row('Publish batches over TLS', sluice, nsqd, publishing(16, 200, 600_000, { ca: certificate }));
  await row('Consume over TLS', sluice, nsqd, consuming(400_000, { identity: { ca: certificate } }));
  await rows(
    'Consume on 5,000 connections',
    sluice,
    nsqd,
    consuming(200_000, { connections: 5000, ready: 10 }),
  );
  await rows('Requeue each message four times', sluice, nsqd, consuming(100_000, { failures: 4 }));
  await row('A publish while 50 channels deliver backlogs', sluice, nsqd, publishingAmid(50, 20_000), 'ms');
  await rows('HTTP /pub', sluice, nsqd, posting(20_000, 1));
  await row('HTTP /mpub, 200 lines', sluice, nsqd, posting(2000, 200));
  comparisonHeading('A bare loop that writes and flushes three files');
  for (const [name, bytes, total] of [
    ['Single publishes, one connection', MESSAGE_BYTES, 10_000],
    ['Publish 1 MiB messages, one connection', MIB, LARGE_MESSAGES],
  ] as const) {
    const work = publishing(1, 1, total, { bytes });
    await row(name, sluice, nsqd, (server) =>
      server === sluice ? work(server) : bareFlushes(directory, bytes, total),
    );
  }
  const bare = await startBareServer();
  comparisonHeading('A bare Node server that only says OK');
  await row(
    'Single publishes, 64 connections; memory topic',
    inMemory(sluice),
    bare,
    publishing(64, 1, 100_000),
  );
  await row(
    'Single publishes, one connection; memory topic',
    inMemory(sluice),
    bare,
    publishing(1, 1, 20_000),
  );
  await row('HTTP /pub; memory topic', inMemory(sluice), bare, posting(20_000, 1));
  await Promise.all([sluice.stop(), nsqd.stop(), bare.stop()]);
  rmSync(directory, { recursive: true });
}
