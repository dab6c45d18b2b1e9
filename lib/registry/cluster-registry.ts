import { EventEmitter, setMaxListeners } from 'node:events';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Cluster } from '@/lib/clusters/cluster';
import { ConnectFacet } from '@/lib/clusters/connect/connect-facet';
import type { ClusterKind } from '@/lib/clusters/kind';
import { kinds } from '@/lib/clusters/kinds';
import { SchemasFacet } from '@/lib/clusters/schema-registry/schemas-facet';
import type { Jobs } from '@/lib/messages/jobs/jobs';
import type { Job } from '@/lib/model/api/jobs';
import type { Alerts } from '@/lib/monitor/alerts/alerts';
import { Collector } from '@/lib/monitor/collecting/collector';
import { HistoryStore } from '@/lib/monitor/history/history-store';
import type { Owners } from '@/lib/monitor/owners';
import { Refusal } from '@/lib/support/refusal';
import { ArmedResets } from './armed-resets';
import { type ClusterEntry, type ClusterPresentation, kindOf } from './cluster-entry';
import type { ManagedCluster } from './managed-cluster';

export interface RegistryOptions {
  historyDirectory: string;
  historyBytes: number;
  /** Of the whole console. */
  readOnly: boolean;
  alerts: Alerts;
  owners: Owners;
  onError(this: void, error: unknown): void;
}

/** A cluster that is ready to be watched. */
export type Connected = Pick<ManagedCluster, 'id' | 'kind' | 'traits' | 'cluster' | 'fixed'>;

/** Checks the settings and loads the client, but does not wait for the cluster. */
export async function connect(entry: ClusterEntry, { fixed }: { fixed: boolean }): Promise<Connected> {
  const kindId = kindOf(entry);
  const kind: ClusterKind = kinds[kindId];
  return {
    id: entry.id,
    kind: kindId,
    traits: kind.traits,
    cluster: await kind.attach(entry[kindId]),
    fixed,
  };
}

/**
 * Owns each cluster's life: its collector and history, its alerts, the copies and streams that use it, and
 * its connections. Emits `change` after each sample with the cluster's id, and without one when the list changes.
 */
export class ClusterRegistry extends EventEmitter<{ change: [cluster?: string] }> {
  private readonly managed = new Map<string, ManagedCluster<Collector>>();
  private readonly detachers = new Map<string, AbortController>();
  private jobs: Jobs | undefined;

  constructor(private readonly options: RegistryOptions) {
    super();
  }

  get clusters(): ReadonlyMap<string, ManagedCluster<Collector>> {
    return this.managed;
  }

  /** Copies resume as they are opened, so that has to wait until the clusters are attached. */
  ownJobs(jobs: Jobs): void {
    this.jobs = jobs;
  }

  async attach(connected: Connected, presentation: ClusterPresentation): Promise<ManagedCluster<Collector>> {
    const { id, cluster } = connected;
    const { historyDirectory, historyBytes, alerts, owners, onError } = this.options;
    const history = await HistoryStore.open(join(historyDirectory, id), historyBytes);
    const presented = this.present(connected, presentation);
    const source: Pick<Cluster, 'snapshot' | 'roster'> = {
      roster: cluster.roster,
      snapshot: async () => {
        const snapshot = await cluster.snapshot();
        return (this.managed.get(id) ?? presented).companions.connect?.addTo(snapshot) ?? snapshot;
      },
    };
    const collector = new Collector(source, {
      history,
      ownRules: () => alerts.rulesFor(id),
      ownershipOf: (topic) => owners.of({ cluster: id, topic }),
      onError,
    });
    collector.on('sample', () => {
      alerts.review(id, collector.findings, (finding) => collector.recoveryOf(finding));
      this.emit('change', id);
    });
    const detacher = new AbortController();
    setMaxListeners(0, detacher.signal);
    const managed = {
      ...connected,
      ...presented,
      collector,
      armedResets: new ArmedResets(detacher.signal),
      detached: detacher.signal,
    };
    this.detachers.set(id, detacher);
    this.managed.set(id, managed);
    this.emit('change');
    return managed;
  }

  /** Changes all but the connection, so that findings and tails go on. */
  async restyle(id: string, presentation: ClusterPresentation): Promise<void> {
    const managed = this.managed.get(id)!;
    Object.assign(managed, this.present(managed, presentation));
    if (presentation.readOnly)
      await this.cancel(this.copiesUsing(id).filter(({ request }) => request.destination.cluster === id));
    this.emit('change');
  }

  /** Ends all that uses a cluster. Its streams end with the reason. Its history stays on disk. */
  async detach(id: string, reason: string): Promise<void> {
    const { collector, cluster } = this.managed.get(id)!;
    const copies = this.copiesUsing(id);
    this.managed.delete(id);
    this.detachers.get(id)!.abort(new Refusal('not_found', reason));
    this.detachers.delete(id);
    collector.removeAllListeners('sample');
    await this.cancel(copies);
    await Promise.all(
      [collector.close(), cluster.close()].map((closing) => closing.catch(this.options.onError)),
    );
    this.emit('change');
  }

  /** Nobody can tell any more whether its alerts are over, so they end without an all-clear. */
  async remove(id: string): Promise<void> {
    await this.detach(id, 'The cluster was removed from this console.');
    this.options.alerts.forgetCluster(id);
  }

  eraseHistory(id: string): Promise<void> {
    return rm(join(this.options.historyDirectory, id), { recursive: true, force: true });
  }

  /** The copies under way that read or write a cluster. */
  copiesUsing(id: string): Job[] {
    return [...this.managed.keys()]
      .flatMap((source) => this.jobs?.list(source) ?? [])
      .filter(({ state }) => state === 'running' || state === 'paused')
      .filter(({ source, request }) => source.cluster === id || request.destination.cluster === id);
  }

  /** Every part gets its chance to close, whichever fails. */
  async close(): Promise<void> {
    const clusters = [...this.managed.values()];
    await Promise.all([
      this.jobs?.close(),
      ...clusters.map(async ({ cluster }) => cluster.sampleTraffic?.stop()),
    ]);
    const results = await Promise.allSettled(
      clusters.flatMap(({ cluster, collector }) => [collector.close(), cluster.close()]),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  private async cancel(copies: Job[]): Promise<void> {
    await Promise.all(copies.map(({ source, id }) => this.jobs!.cancel(source.cluster, id)));
  }

  private present(
    { id, cluster }: Connected,
    {
      name = id,
      connect,
      environment,
      readOnly,
      requireApproval = false,
      schemaRegistry,
      protobuf,
    }: ClusterPresentation,
  ): Pick<
    ManagedCluster,
    'name' | 'environment' | 'readOnly' | 'requireApproval' | 'formats' | 'companions'
  > {
    return {
      name,
      environment: environment ?? null,
      readOnly: readOnly || this.options.readOnly,
      requireApproval,
      formats: { schemaRegistry, protobuf },
      companions: {
        ...(connect?.length && { connect: new ConnectFacet(connect, cluster.log) }),
        ...(schemaRegistry && { schemas: new SchemasFacet(schemaRegistry) }),
      },
    };
  }
}
