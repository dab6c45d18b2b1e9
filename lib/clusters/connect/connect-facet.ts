import type { ClusterSnapshot } from '@/lib/model/snapshot';
import { Refusal } from '@/lib/support/refusal';
import type { LogFacet } from '../cluster';
import { ConnectCluster } from './connect-cluster';
import { ConnectWatch } from './connect-watch';
import type { ConnectSettings } from './settings';

/** The Connect clusters that run beside one Kafka cluster. */
export class ConnectFacet {
  private readonly members: Map<string, { cluster: ConnectCluster; watch: ConnectWatch }>;

  constructor(settings: ConnectSettings, log: LogFacet | undefined) {
    const clusters = settings.map((each) => new ConnectCluster(each));
    this.members = new Map(
      clusters.map((cluster) => [cluster.name, { cluster, watch: new ConnectWatch(cluster, log) }]),
    );
  }

  get names(): string[] {
    return [...this.members.keys()];
  }

  cluster(name: string): ConnectCluster {
    const found = this.members.get(name);
    if (!found) throw new Refusal('not_found', `There is no Connect cluster "${name.slice(0, 100)}".`);
    return found.cluster;
  }

  /** Runs a change, so that the next sample shows it. */
  change(name: string, work: (cluster: ConnectCluster) => Promise<void>): Promise<void> {
    return work(this.cluster(name)).finally(() => this.members.get(name)!.watch.forget());
  }

  async addTo(snapshot: ClusterSnapshot): Promise<ClusterSnapshot> {
    const samples = await Promise.all([...this.members.values()].map(({ watch }) => watch.sample(snapshot)));
    return {
      ...snapshot,
      connectors: samples.flatMap(({ connectors }) => connectors),
      gaps: [...snapshot.gaps, ...samples.flatMap(({ gaps }) => gaps)],
    };
  }
}
