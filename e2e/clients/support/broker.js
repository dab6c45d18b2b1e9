import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { FileDisk, startBroker as start, systemClock } from '@/lib/broker';
import { eventually } from './nsq-socket.js';

/** The engine and its listeners in this process, on a temporary directory and free ports. */
export async function startBroker(overrides = {}) {
  const dataDirectory = mkdtempSync(join(tmpdir(), 'sluice-clients-'));
  const anyPorts = { nsqPort: 0, nsqHttpPort: 0, lookupPort: 0, kafkaPort: 0 };
  const settings = {
    dataDirectory,
    host: '127.0.0.1',
    advertiseHost: '127.0.0.1',
    ...anyPorts,
    ...overrides,
  };
  let running;

  async function open() {
    running = await start(settings, {
      disk: new FileDisk(),
      clock: systemClock,
      log: { warn: (message) => sluice.logged.push(message), error: (error) => sluice.logged.push(error) },
      audit: (action) => sluice.audited.push(action),
    });
    Object.assign(sluice, running.addresses, { broker: running.broker });
  }

  async function close() {
    await running?.stop();
    running = undefined;
  }

  const sluice = {
    audited: [],
    logged: [],
    setTokens: (tokens) => running.setTokens(tokens),
    createChannel: async (topic, channel, options) =>
      (await sluice.broker.topics.ensure(topic, 'console')).channels.create(channel, options),
    stopNode: (id) => sluice.broker.controller.stop(id),
    /** Waits until the node is back in every ISR. */
    async startNode(id) {
      await sluice.broker.controller.start(id);
      const replicas = () =>
        [...sluice.broker.topics.partitionsOnDisk()].flatMap((partition) => partition.replicas);
      await eventually(() => expect(replicas().every(({ inSync }) => inSync)).toBe(true));
    },
    /** The addresses change. */
    async restart() {
      await close();
      await open();
    },
    async stop() {
      await close();
      rmSync(dataDirectory, { recursive: true, force: true });
    },
  };
  try {
    await open();
  } catch (error) {
    await sluice.stop();
    throw error;
  }
  return sluice;
}
