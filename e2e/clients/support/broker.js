import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Broker } from '@/lib/broker/engine/broker';
import { systemClock } from '@/lib/broker/engine/clock';
import { FileDisk } from '@/lib/broker/engine/storage/file-disk';
import { listen } from '@/lib/broker/listeners/listen';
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
  let listening;

  async function open() {
    sluice.broker = await Broker.open({ ...settings, clock: systemClock, disk: new FileDisk() });
    listening = await listen(sluice.broker, settings, (action) => sluice.audited.push(action));
    Object.assign(sluice, listening.addresses);
  }

  async function close() {
    await listening?.close();
    await sluice.broker?.close();
  }

  const sluice = {
    audited: [],
    setTokens: (tokens) => listening.setTokens(tokens),
    createChannel: (topic, channel, options) =>
      sluice.broker.topics.ensure(topic, 'console').channels.create(channel, options),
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
