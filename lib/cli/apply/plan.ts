import { ApiError } from '@/lib/model/api/client';
import { abilities } from '@/lib/model/capabilities';
import type { Connection } from '../connection';
import { Failure } from '../failure';
import { readPages } from '../perform';
import { printable, tell } from '../terminal';
import { resources, type Sections } from './file';
import type { Change, Live, Resource } from './resource';

export interface Step extends Change {
  /** Such as `topic orders`. */
  subject: string;
}

export async function openLive(connection: Connection, prune = false): Promise<Live> {
  const { api } = connection;
  const cluster = await api.call('cluster.get', { cluster: await connection.cluster() });
  if (cluster.stale || cluster.problem !== null)
    throw new Failure(
      'unreachable',
      `${cluster.name} does not answer, so what it holds is unknown. ${cluster.problem ?? ''}`,
    );
  for (const { source, reason } of cluster.gaps)
    tell(printable(`Warning: ${source} did not answer, so some things may be missing. ${reason}`));
  const params = { cluster: cluster.id };
  return {
    api,
    cluster,
    prune,
    list: async (name, key) => (await readPages(connection, { name, params }))[key] as never,
  };
}

const supports = ({ cluster }: Live, { needs, unless }: Resource): boolean =>
  (needs === null || cluster.capabilities.includes(needs)) &&
  !(unless && cluster.capabilities.includes(unless));

/** Deletions come last and in reverse, so that a channel goes before its topic. */
export async function planSteps(live: Live, sections: Sections): Promise<Step[]> {
  const steps: Step[] = [];
  let removals: Step[] = [];
  for (const [key, resource] of Object.entries(resources)) {
    const wanted = sections[key];
    if (!wanted) continue;
    if (!supports(live, resource)) {
      if (wanted.length > 0)
        steps.push({
          subject: key,
          action: 'impossible',
          detail: resource.needs
            ? `This cluster cannot ${abilities[resource.needs]}.`
            : `On this cluster, use the section ${resource.unless}.`,
        });
      continue;
    }
    const stepOf = (item: unknown, change: Change): Step => ({
      ...change,
      subject: `${resource.noun} ${resource.idOf(item)}`,
    });
    const unclaimed = new Map((await resource.read(live, wanted)).map((item) => [resource.idOf(item), item]));
    for (const item of wanted) {
      const current = unclaimed.get(resource.idOf(item));
      unclaimed.delete(resource.idOf(item));
      const changes = current ? resource.update(current, item, live) : [resource.create(item, live)].flat();
      steps.push(...changes.map((change) => stepOf(item, change)));
    }
    if (live.prune)
      removals = [
        ...[...unclaimed.values()].map((item) => stepOf(item, resource.remove(item, live))),
        ...removals,
      ];
  }
  return [...steps, ...removals];
}

/** All that the cluster holds, as far as the token may see it. */
export async function readCluster(live: Live): Promise<Sections> {
  const sections: Sections = {};
  for (const [key, resource] of Object.entries(resources)) {
    if (!supports(live, resource)) continue;
    try {
      const items = await resource.read(live);
      if (items.length > 0) sections[key] = items;
    } catch (error) {
      if (!(error instanceof ApiError && ['forbidden', 'unsupported'].includes(error.code))) throw error;
      tell(printable(`Left out ${key}: ${error.message}`));
    }
  }
  return sections;
}
