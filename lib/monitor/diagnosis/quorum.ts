import type { NodeId, Quorum } from '@/lib/model/snapshot';

export function majorityOf({ voters }: Quorum): number {
  return Math.floor(voters.length / 2) + 1;
}

/** Whether the controllers could still elect leaders without some nodes. */
export function survivesWithout(quorum: Quorum, isGone: (node: NodeId) => boolean): boolean {
  const left = quorum.voters.filter(({ id, up }) => up && !isGone(id));
  return quorum.leader !== null && left.length >= majorityOf(quorum);
}

export function roleIn(quorum: Quorum | null | undefined, node: NodeId): 'active' | 'standby' | null {
  if (!quorum?.voters.some(({ id }) => id === node) || quorum.allNodes) return null;
  return quorum.leader === node ? 'active' : 'standby';
}
