import { fork } from 'node:child_process';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { startNsqDaemon } from '@/e2e/peers/support/nsq-daemon';
import { type Sluice, startSluice } from '@/e2e/support/sluice';

/** nsqd, or Sluice as NSQ clients see it. */
export interface NsqServer {
  tcp: string;
  http: string;
  pids: number[];
  /** Where topics need more than nsqd's API to create. */
  createTopic?(name: string): Promise<unknown>;
  stop(): Promise<void>;
}

export async function startNsqd(...flags: string[]): Promise<NsqServer> {
  const daemon = await startNsqDaemon('nsqd', flags);
  return { ...daemon, tcp: daemon.tcp!, pids: [daemon.process.pid!] };
}

export async function startBroker(...args: string[]): Promise<NsqServer & { sluice: Sluice }> {
  const sluice = await startSluice({ args });
  const { nsq: tcp, nsqHttp: http } = sluice.addresses;
  return { sluice, tcp, http, pids: [sluice.process.pid!], stop: () => sluice.stop() };
}

export async function startBareServer(): Promise<NsqServer> {
  const child = fork(new URL('bare-server.js', import.meta.url));
  const [[tcp, http]] = (await once(child, 'message')) as [[string, string]];
  return { tcp, http, pids: [child.pid!], stop: () => Promise.resolve(child.disconnect()) };
}

/** The same broker, with topics that skip the disk as nsqd's do. */
export function inMemory(server: NsqServer & { sluice: Sluice }): NsqServer {
  const config = { durability: 'memory' };
  const createTopic = (name: string): Promise<unknown> =>
    server.sluice.api.call('topic.create', { cluster: 'local', body: { name, config } });
  return { ...server, createTopic };
}

/** Not `fetch`, which would be slower than either server. */
export async function post(server: NsqServer, path: string, body?: string): Promise<void> {
  const sent = request(`http://${server.http}${path}`, { method: 'POST' }).end(body);
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`${path}: ${await text(response)}`);
  await once(response.resume(), 'end');
}

let topics = 0;

/** Runs work on a new topic with these channels, and deletes it afterwards. */
export async function onTopic<T>(
  server: NsqServer,
  channels: string[],
  work: (topic: string) => Promise<T>,
): Promise<T> {
  const topic = `bench-${topics++}`;
  await (server.createTopic?.(topic) ?? post(server, `/topic/create?topic=${topic}`));
  for (const channel of channels) await post(server, `/channel/create?topic=${topic}&channel=${channel}`);
  const result = await work(topic);
  await post(server, `/topic/delete?topic=${topic}`);
  return result;
}
