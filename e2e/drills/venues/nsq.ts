import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startNsqDaemon } from '../../peers/support/nsq-daemon';
import { sparePorts } from '../../peers/support/ports';
import type { Incident } from '../drill';
import { type Ground, operator } from './ground';
import { nsqClients } from './nsq-clients';

const cluster = 'nsq';

/** A daemon that can be started again at the same addresses. */
async function lasting(name: 'nsqd' | 'nsqlookupd', flags: string[] = []) {
  const [tcp, http] = (await sparePorts(2)).map((port) => `127.0.0.1:${port}`) as [string, string];
  const launch = () => startNsqDaemon(name, [`--tcp-address=${tcp}`, `--http-address=${http}`, ...flags]);
  let daemon = await launch();
  return {
    tcp,
    http,
    start: async () => void (daemon = await launch()),
    async stop(how: 'gracefully' | 'abruptly' = 'abruptly') {
      if (how === 'gracefully')
        await Promise.all([once(daemon.process, 'exit'), daemon.process.kill('SIGTERM')]);
      await daemon.stop();
    },
  };
}

export async function nsqGround(): Promise<Ground> {
  const directory = mkdtempSync(join(tmpdir(), 'sluice-drills-'));
  const lookupd = await lasting('nsqlookupd');
  const startNsqd = () =>
    lasting('nsqd', [
      `--lookupd-tcp-address=${lookupd.tcp}`,
      `--data-path=${mkdtempSync(join(directory, 'nsqd-'))}`,
    ]);
  const nsqds = [await startNsqd(), await startNsqd()];
  const nsqd = (id: string) => nsqds.find(({ http }) => http === id)!;

  const lookupdDies: Incident = {
    name: 'the lookupd dies',
    exclusive: true,
    async stage() {
      await lookupd.stop();
      return {
        rule: 'incomplete_view',
        subject: 'cluster',
        says: /^nsqlookupd /,
        advises: /Check that source/,
        repair: lookupd.start,
      };
    },
  };

  return {
    config: { id: cluster, nsq: { lookupds: [lookupd.http] } },
    async stop() {
      await Promise.all([lookupd, ...nsqds].map((daemon) => daemon.stop()));
      rmSync(directory, { recursive: true, force: true });
    },
    venues: (sluice) => [
      {
        ...operator(sluice, cluster, 'channel'),
        ...nsqClients(nsqds),
        features: ['channels', 'topicPausing', 'consumerPausing', 'separateQueues'],
        ownDrills: [lookupdDies],
        nodes: {
          ids: nsqds.map(({ http }) => http),
          stop: (id, how) => nsqd(id).stop(how),
          start: (id) => nsqd(id).start(),
          retire: async (node) => void (await sluice.api.call('node.retire', { cluster, node })),
        },
      },
    ],
  };
}
