import type { NodeId, NodeSnapshot } from '@/lib/model/snapshot';
import { replication, runtime } from './answers';
import type { Servers } from './servers';
import type { BrokerSet } from './topology';

const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
/** By default, a broker refuses writes from here on. */
const FULL_DISK_SHARE = 0.9;

export interface BrokerFigures {
  /** The master, and then its replicas. */
  nodes: NodeSnapshot[];
  inSync: NodeId[];
}

/** A master goes by its name, and a replica by that and its id. */
export async function brokerFigures(servers: Servers, broker: BrokerSet): Promise<BrokerFigures> {
  const isUp = broker.problem === null;
  const [stats, links] = await Promise.all([
    isUp ? servers.read(broker.address, 'runtime', {}, runtime).catch(() => null) : null,
    isUp && broker.replicas.size > 0
      ? servers.read(broker.address, 'replication', {}, replication).catch(() => null)
      : null,
  ]);
  const {
    brokerVersionDesc,
    commitLogMaxOffset,
    commitLogMinOffset,
    commitLogDirCapacity = '',
    commitLogDiskRatio,
  } = stats?.table ?? {};
  const [totalBytes, freeBytes] = [...commitLogDirCapacity.matchAll(/([\d.,]+) (\w*B)/g)].map(
    ([, size, unit]) => Math.round(Number(size!.replace(',', '.')) * 1024 ** UNITS.indexOf(unit!)),
  );
  const unknown = { version: null, directory: null, storedBytes: null, disk: null, slowdownMs: null };
  const master: NodeSnapshot = {
    ...unknown,
    id: broker.name,
    address: broker.address,
    up: isUp,
    problem:
      broker.problem ??
      (Number(commitLogDiskRatio) > FULL_DISK_SHARE
        ? 'Its disk is over 90% full, so it refuses writes.'
        : null),
    version: brokerVersionDesc?.slice(1).replaceAll('_', '.') ?? null,
    storedBytes: commitLogMaxOffset ? Number(commitLogMaxOffset) - Number(commitLogMinOffset) : null,
    disk: totalBytes && freeBytes !== undefined ? { totalBytes, freeBytes } : null,
  };
  const replicas = [...broker.replicas].map(([id, { address, registered }]) => ({
    ...unknown,
    id: `${broker.name}:${id}`,
    address,
    up: registered,
    problem: registered ? null : 'No name server lists it any more.',
  }));
  // A master knows its replicas by host alone, so each link that is in sync vouches for one replica on that host.
  const hostOf = (address: string): string => address.replace(/^\/|:\d+$/g, '');
  const hosts = links?.haConnectionInfo.filter(({ inSync }) => inSync).map(({ addr }) => hostOf(addr)) ?? [];
  const inSync = replicas.filter(
    ({ address, up }) =>
      up && hosts.includes(hostOf(address)) && hosts.splice(hosts.indexOf(hostOf(address)), 1),
  );
  return { nodes: [master, ...replicas], inSync: isUp ? [master, ...inSync].map(({ id }) => id) : [] };
}
