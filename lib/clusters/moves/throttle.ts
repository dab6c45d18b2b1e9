/** Kafka throttles the replicas that a topic lists, at the rates that each broker has. */
import { groupBy } from 'es-toolkit';
import { z } from 'zod';
import type { Move } from '@/lib/model/api/moves';
import type { ConfigEntry } from '@/lib/model/topic';
import { sideBySide } from '@/lib/support/side-by-side';
import type { Facets } from '../cluster';
import { ifMissing } from '../http-service';
import { newCopies } from './planner';

export type ThrottleFacets = Pick<Facets, 'topicConfig' | 'nodeConfig' | 'nodeTuning'>;

const changes = z.record(z.string(), z.string().nullable());

/** Settings of one topic or node, with what they were before. */
export const throttleSetting = z.object({
  on: z.union([z.string(), z.int()]),
  during: changes,
  after: changes,
});
export type ThrottleSetting = z.infer<typeof throttleSetting>;

const own = (entries: ConfigEntry[], name: string): string | null =>
  entries.find((entry) => entry.name === name && entry.overridden)?.value ?? null;

/** Changes nothing, so that the way back can be saved first. A node that is down is left out. */
export async function planThrottle(
  { topicConfig, nodeConfig }: ThrottleFacets,
  batch: Move[],
  { bytesPerSecond, isUp }: { bytesPerSecond: number; isUp: (node: number) => boolean },
): Promise<ThrottleSetting[]> {
  const copying = batch.filter((move) => newCopies(move).length > 0);
  const setting = (
    on: string | number,
    entries: ConfigEntry[],
    during: Record<string, string>,
  ): ThrottleSetting => ({
    on,
    during,
    after: Object.fromEntries(Object.keys(during).map((name) => [name, own(entries, name)])),
  });
  const ofTopics = Object.entries(groupBy(copying, ({ topic }) => `:${topic}`)).map(async ([, moves]) => {
    const { topic } = moves[0]!;
    const entries = await topicConfig.describe(topic);
    const listing = (side: string, nodesOf: (move: Move) => number[]): [string, string] => {
      const name = `${side}.replication.throttled.replicas`;
      const earlier = own(entries, name);
      const added = moves.flatMap((move) => nodesOf(move).map((node) => `${move.partition}:${node}`));
      return [
        name,
        earlier === '*' ? earlier : [...new Set([...(earlier ? earlier.split(',') : []), ...added])].join(),
      ];
    };
    return setting(
      topic,
      entries,
      Object.fromEntries([listing('leader', ({ before }) => before), listing('follower', newCopies)]),
    );
  });
  const rate = String(bytesPerSecond);
  const ofNodes = [...new Set(copying.flatMap(({ before, after }) => [...before, ...after]))]
    .filter(isUp)
    .map(async (node) =>
      setting(node, await nodeConfig.describe(node), {
        'leader.replication.throttled.rate': rate,
        'follower.replication.throttled.rate': rate,
      }),
    );
  return Promise.all([...ofTopics, ...ofNodes]);
}

/** Tries them all, and fails if one fails. A topic that is gone needs nothing. */
export async function applyThrottle(
  { topicConfig, nodeTuning }: ThrottleFacets,
  settings: ThrottleSetting[],
  phase: 'during' | 'after',
): Promise<void> {
  const failures: unknown[] = [];
  await sideBySide(settings, { atOnce: 16 }, ({ on, [phase]: values }) =>
    (typeof on === 'number'
      ? nodeTuning.alter(on, values)
      : topicConfig.alter(on, values).catch(ifMissing(undefined))
    ).catch((error: unknown) => void failures.push(error)),
  );
  if (failures.length > 0) throw failures[0];
}
