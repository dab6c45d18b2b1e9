/** How a reset gets past a group's members, where the cluster takes one only from an idle group. */
import type { ArmedReset } from '@/lib/model/api/groups';
import type { GroupSnapshot } from '@/lib/model/snapshot';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { isRefusal, Refusal } from '@/lib/support/refusal';
import { facet, findGroup } from '../lookup';
import type { Call } from '../operation';

/** It is given the group as it stands once its members read no more. */
type Move = (group: GroupSnapshot) => Promise<void>;

async function lookAgain(managed: ManagedCluster, group: string): Promise<GroupSnapshot> {
  managed.collector.invalidate();
  await managed.collector.settle();
  return findGroup(managed, { group }).snapshot;
}

/** A group that was paused before stays paused. */
export async function duringPause(
  managed: ManagedCluster,
  { id, paused, pausing: isPausing }: GroupSnapshot,
  move: Move,
): Promise<void> {
  const pausing = facet(managed, 'groupPausing');
  try {
    await pausing.setPaused(id, true).catch((error: unknown) => {
      if (!isRefusal(error) || error.code !== 'partial_failure') throw error;
      throw new Refusal(
        'conflict',
        `A member of ${id} hangs on to its partitions, so nothing was moved. Restart it, and try again.`,
      );
    });
    await move(await lookAgain(managed, id));
  } finally {
    if (!paused && !isPausing) await pausing.setPaused(id, false);
  }
}

export function onceEmpty(call: Call<'group.reset'>, move: Move): ArmedReset {
  const { managed, params, identity, address, services, change } = call;
  const { before, after } = change;
  const { user } = identity;
  const reset = managed.armedResets.arm(params.group, {
    user,
    async attempt() {
      const group = await lookAgain(managed, params.group);
      if (services.registry.clusters.get(managed.id)?.readOnly)
        throw new Error('The cluster was made read-only.');
      if (group.members.length > 0 || group.problem || managed.collector.problem) return false;
      if (group.membersHidden && group.state !== 'Empty') return false;
      if (managed.armedResets.of(params.group) !== reset) return false;
      try {
        await move(group);
        return true;
      } catch (error) {
        // A member may have joined since the look.
        if ((await lookAgain(managed, params.group)).members.length > 0) return false;
        throw error;
      }
    },
    ended(error) {
      services.audit
        .record({
          user,
          via: 'api',
          address,
          action: 'group.reset',
          cluster: managed.id,
          target: { group: params.group },
          reason: 'It was armed earlier.',
          outcome: error === null ? 'done' : 'refused',
          error,
          before,
          after,
        })
        .catch(services.onError);
    },
  });
  change.target = { armedUntil: reset.until };
  return reset;
}
