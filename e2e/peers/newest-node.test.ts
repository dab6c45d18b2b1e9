/** Sluice is built and tested on the oldest Node that it supports. This runs the build on the newest LTS. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Kafka, CompressionTypes, logLevel } from 'kafkajs';
import { expect, onTestFinished, test } from 'vitest';
import { ensureBuilt } from '../../scripts/setup.js';
import { nsqClients } from '../journeys/support/clients';
import { startSluice } from '../support/sluice';
import { run } from './support/processes.js';

const NEWEST_LTS = 26;

/** NEWEST_NODE, or else conda-forge's build. Undefined without micromamba. */
async function newestNode() {
  if (process.env.NEWEST_NODE) return process.env.NEWEST_NODE;
  const prefix = join(
    process.env.SLUICE_PEERS_CACHE ?? join(homedir(), '.cache', 'sluice-peers'),
    `node-${NEWEST_LTS}`,
  );
  const node = join(prefix, 'bin', 'node');
  if (existsSync(node)) return node;
  if (!(await run('sh', ['-c', 'command -v micromamba || true']))) return undefined;
  await run(
    'micromamba',
    ['create', '--yes', '--quiet', '-p', prefix, '-c', 'conda-forge', `nodejs=${NEWEST_LTS}`],
    { timeoutMs: 300_000 },
  );
  return node;
}

test(
  `Node ${NEWEST_LTS} serves clients, searches and pages, and reopens its data after kill -9`,
  { timeout: 600_000 },
  async ({ skip }) => {
    const node = await newestNode();
    skip(!node, 'Install micromamba, or set NEWEST_NODE to the path of a node.');
    expect(parseInt((await run(node, ['--version'])).slice(1))).toBeGreaterThanOrEqual(NEWEST_LTS);
    ensureBuilt();
    const sluice = await startSluice({ node: [node] });
    onTestFinished(() => sluice.stop());

    const producer = new Kafka({ brokers: sluice.addresses.kafka, logLevel: logLevel.NOTHING }).producer();
    await producer.connect();
    await producer.send({
      topic: 'orders',
      compression: CompressionTypes.GZIP,
      messages: [{ value: '{"id":1}' }, { value: '{"id":2}' }],
    });
    await producer.disconnect();
    await sluice.restart('SIGKILL');

    const nsq = nsqClients(sluice.addresses.nsq);
    onTestFinished(nsq.close);
    const { received } = await nsq.subscribe('orders', 'billing');
    await expect.poll(() => received, { timeout: 30_000 }).toEqual(['{"id":1}', '{"id":2}']);
    const query = { filter: 'value.id == 2' };
    const { messages } = await sluice.api.call('message.browse', {
      cluster: 'local',
      topic: 'orders',
      query,
    });
    expect(messages).toMatchObject([{ offset: '1' }]);
    expect(await (await fetch(`${sluice.url}/clusters/local/topics/orders`)).text()).toContain('billing');
    expect(sluice.output()).not.toMatch(/Warning|"level":"error"/);
  },
);
