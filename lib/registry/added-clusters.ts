import { isDeepStrictEqual } from 'node:util';
import { get } from 'es-toolkit/compat';
import { z } from 'zod';
import { BUNDLED_ID } from '@/lib/model/broker-settings';
import { fieldsOf } from '@/lib/model/cluster-form';
import { Refusal } from '@/lib/support/refusal';
import { StateFile } from '@/lib/support/state-file';
import { takeTurns } from '@/lib/support/turns';
import { type ClusterEntry, clusterEntry, kindOf } from './cluster-entry';
import { type ClusterRegistry, connect } from './cluster-registry';
import { sectionsOf } from './sections';

const MAX_CLUSTERS = 100;
const MAX_REMOVED = 1000;

const savedClusters = z.object({
  entries: z.array(clusterEntry),
  /** Where each removed cluster was, so that another with its id does not inherit its history. */
  removed: z.array(z.object({ id: z.string(), addresses: z.array(z.string()) })),
});
type Saved = z.infer<typeof savedClusters>;

/** Ids name directories, and some file systems ignore case. */
const sameId = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

function addressesOf(entry: ClusterEntry): string[] {
  return fieldsOf(sectionsOf(entry)[0]!)
    .filter(({ guardsSecrets, type, when }) => guardsSecrets && !when && (type === 'list' || type === 'text'))
    .flatMap(({ path }) => (get(entry, path) as string | string[] | undefined) ?? []);
}

/** The clusters that admins add while Sluice runs. Each change is on disk before it takes effect. */
export class AddedClusters {
  private readonly inTurn = takeTurns();

  private constructor(
    private readonly file: StateFile<Saved>,
    private saved: Saved,
    private readonly registry: ClusterRegistry,
  ) {}

  /** Attaches those that were saved. One whose id the configuration has since taken waits until that is free. */
  static async open(
    path: string,
    registry: ClusterRegistry,
    warn: (message: string) => void,
  ): Promise<AddedClusters> {
    const file = new StateFile(path, { shape: savedClusters, maxMib: 16 });
    const saved = (await file.load()) ?? { entries: [], removed: [] };
    for (const entry of saved.entries) {
      if ([...registry.clusters.keys()].some((id) => sameId(id, entry.id)))
        warn(
          `The configuration has a cluster ${entry.id}, so the one that was added under that id is not attached.`,
        );
      else await registry.attach(await connect(entry, { fixed: false }), entry);
    }
    return new AddedClusters(file, saved, registry);
  }

  /** Of those that are here, or once were. */
  get ids(): string[] {
    return [...this.saved.entries, ...this.saved.removed].map(({ id }) => id);
  }

  entryOf(id: string): ClusterEntry {
    const managed = this.registry.clusters.get(id);
    if (!managed) throw new Refusal('not_found', `There is no cluster "${id}".`);
    if (managed.fixed)
      throw new Refusal(
        'conflict',
        `${managed.name} comes from a flag or the configuration file. Change it there.`,
      );
    return this.saved.entries.find((entry) => entry.id === id)!;
  }

  requireFree(id: string): void {
    const taken = [
      BUNDLED_ID,
      ...this.registry.clusters.keys(),
      ...this.saved.entries.map((entry) => entry.id),
    ];
    if (taken.some((other) => sameId(other, id)))
      throw Object.assign(new Refusal('already_exists', `The id ${id} is taken. Choose another.`), {
        field: 'id',
      });
    if (this.saved.entries.length >= MAX_CLUSTERS)
      throw new Refusal('limit_reached', `At most ${MAX_CLUSTERS} clusters can be added. Remove one first.`);
  }

  add(entry: ClusterEntry): Promise<void> {
    return this.inTurn(async () => {
      this.requireFree(entry.id);
      const connected = await connect(entry, { fixed: false });
      const { entries, removed } = this.saved;
      const earlier = removed.find(({ id }) => sameId(id, entry.id));
      await this.save({ entries: [...entries, entry], removed: removed.filter((each) => each !== earlier) });
      if (earlier && !addressesOf(entry).some((address) => earlier.addresses.includes(address)))
        await this.registry.eraseHistory(earlier.id);
      await this.registry.attach(connected, entry);
    });
  }

  replace(entry: ClusterEntry): Promise<void> {
    return this.inTurn(async () => {
      const before = this.entryOf(entry.id);
      const kind = kindOf(entry);
      const connected = isDeepStrictEqual(before[kind], entry[kind])
        ? null
        : await connect(entry, { fixed: false });
      await this.save({
        ...this.saved,
        entries: this.saved.entries.map((each) => (each === before ? entry : each)),
      });
      if (!connected) return this.registry.restyle(entry.id, entry);
      await this.registry.detach(entry.id, 'The cluster’s connection was changed. Start again.');
      await this.registry.attach(connected, entry);
    });
  }

  remove(id: string): Promise<void> {
    return this.inTurn(async () => {
      const entry = this.entryOf(id);
      await this.save({
        entries: this.saved.entries.filter((each) => each !== entry),
        removed: [...this.saved.removed, { id, addresses: addressesOf(entry) }].slice(-MAX_REMOVED),
      });
      await this.registry.remove(id);
    });
  }

  private async save(saved: Saved): Promise<void> {
    await this.file.save(saved);
    this.saved = saved;
  }
}
