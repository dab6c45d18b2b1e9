import type { Cluster } from '../cluster';
import { DeadLetters } from './dead-letters';
import { GroupAdmin } from './group-admin';
import { messageIndex } from './message-index';
import { RocketLog } from './rocket-log';
import { RocketSnapshots } from './rocket-snapshots';
import { Servers } from './servers';
import type { RocketSettings } from './settings';
import { TopicAdmin } from './topic-admin';
import { Topology } from './topology';

export function rocketCluster(settings: RocketSettings): Cluster {
  const servers = new Servers(settings);
  const topology = new Topology(servers, settings.nameServers);
  const log = new RocketLog(servers, topology);
  const snapshots = new RocketSnapshots(servers, topology, log);
  const topics = new TopicAdmin(servers, topology);
  const groups = new GroupAdmin(servers, topology);
  return {
    addresses: { nameServers: settings.nameServers },
    snapshot: () => snapshots.take(),
    topics,
    log,
    messageIndex: messageIndex(servers, topology),
    groups,
    groupPausing: groups,
    groupDeadLetters: new DeadLetters(servers, topology, log, topics),
    roster: topology,
    close: () => Promise.resolve(servers.close()),
  };
}
