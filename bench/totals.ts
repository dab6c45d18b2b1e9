/** Clients that each stay within their limits, and together would take gigabytes. */
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { splitAddress } from '@/lib/support/address';
import { Fetch } from '@/lib/wire/kafka/schemas/log';
import { createTopic, startBystander } from './bystander';
import { ask, batchOf, dial, encode, leadersOf, produceToAll } from './kafka-load';
import { elapsedMs, residentMb } from './measure';
import { Connection } from './nsq-load';
import { post, startBroker } from './nsq-servers';
import { heading, report } from './report';

const MIB = 1024 * 1024;
const WATCHED_MS = 12_000;

export async function totals(): Promise<void> {
  heading(
    'Stuck clients, each kind added to those before',
    'Most resident memory, a bystander’s worst wait, and a healthy fetch',
  );
  const broker = await startBroker('--headless');
  const { addresses, url } = broker.sluice;
  const { kafka } = addresses;
  await createTopic(broker, 'plain', 150);
  await produceToAll(kafka, 'plain', batchOf(900, 1000, 'none'));
  await createTopic(broker, 'packed', 100);
  for (let index = 0; index < 20; index++)
    await post(broker, `/channel/create?topic=packed&channel=c${index}`);
  await produceToAll(kafka, 'packed', batchOf(10_000, 100, 'gzip'));
  const [[address, led]] = (await leadersOf(kafka, 'plain')) as [[string, number[]]];
  const fetchAll = {
    maxBytes: 50 * MIB,
    topics: [{ name: 'plain', partitions: led.map((index) => ({ index, maxBytes: MIB })) }],
  };

  const worstWait = await startBystander(broker);
  const sockets: Socket[] = [];
  const stuck = async (to: string, ...parts: (Buffer | string)[]): Promise<void> => {
    const socket = (await dial(to)).pause();
    for (const part of parts) socket.write(part);
    sockets.push(socket);
  };
  const halfFrame = Buffer.alloc(50 * MIB);
  halfFrame.writeInt32BE(100 * MIB - 4);
  const { host, port } = splitAddress(new URL(url).host);
  const messages = '/api/v1/clusters/local/topics/plain';
  const kinds: [name: string, count: number, add: (index: number) => Promise<void>][] = [
    ['None', 0, () => sleep(0)],
    [
      '60 Kafka clients that send one Fetch and never read',
      60,
      () => stuck(address, ...encode(Fetch, fetchAll, 12)),
    ],
    ['30 half-sent Produce frames of 100 MiB', 30, () => stuck(address, halfFrame)],
    [
      '20 channels over 100 gzip partitions, with 2,000 messages in flight',
      20,
      async (index) => {
        const connection = await Connection.open(broker.tcp);
        await connection.ask(`SUB packed c${index}\nRDY 100\n`);
        sockets.push(connection.socket);
      },
    ],
    [
      '100 exports and searches that nobody reads',
      100,
      (index) =>
        stuck(
          `${host}:${port}`,
          `GET ${messages}/${index % 2 ? 'export' : 'search?from=earliest&contains=x'} HTTP/1.1\r\nHost: ${host}:${port}\r\n\r\n`,
        ),
    ],
  ];
  for (const [name, count, add] of kinds) {
    await worstWait.take();
    for (let index = 0; index < count; index++) await add(index);
    const fetchMs = await elapsedMs(() => ask(address, Fetch, { ...fetchAll, maxBytes: MIB }, 12));
    let mostMb = 0;
    for (let waitedMs = 0; waitedMs < WATCHED_MS; waitedMs += 100, await sleep(100))
      mostMb = Math.max(mostMb, residentMb(broker.pids));
    report(name, [mostMb, 'MiB'], [await worstWait.take(), 'ms'], [fetchMs, 'ms']);
  }
  for (const socket of sockets) socket.destroy();
  await worstWait.stop();
  await broker.stop();
}
