import { bytesToCopy, estimateMs, type MovePlan, planMoves } from '@/lib/clusters/moves/planner';
import type { MoveGoal } from '@/lib/model/api/moves';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';
import { invalidField, Refusal } from '@/lib/support/refusal';
import { counted, few } from '@/lib/support/words';
import { facet, findNode, findTopic } from '../lookup';
import type { Operations } from '../operation';

const MOVES_SHOWN = 200;

async function plan(managed: ManagedCluster, goal: MoveGoal): Promise<MovePlan> {
  const view = managed.collector.requireView();
  if (managed.collector.stale)
    throw new Refusal('unavailable', 'The cluster does not answer, so nothing can be planned.');
  for (const node of [goal.exclude ?? [], goal.goal === 'drain' ? goal.node : []].flat())
    findNode(managed, { node: String(node) });
  if (goal.goal === 'replicas') {
    const least = findTopic(managed, goal).snapshot.minInSyncReplicas ?? 1;
    if (goal.replicas < least)
      throw invalidField(
        'replicas',
        `Use at least ${least}, or lower the topic’s min.insync.replicas first.`,
      );
  }
  const nodes = [...view.nodes.values()].map(({ snapshot: { id, rack = null, up } }) => ({
    id: Number(id),
    rack,
    open: up,
  }));
  const down = nodes.filter(({ open }) => !open).map(({ id }) => id);
  if (goal.goal === 'balance' && down.length > 0)
    throw new Refusal('conflict', `Node ${few(down)} is down. Bring it back or drain it first.`);

  const sizes = await facet(managed, 'reassignments').sizes();
  const partitions = [...view.topics.values()].flatMap(({ snapshot: { name: topic, partitions } }) =>
    partitions
      .filter(({ replicas }) => replicas.length > 0)
      .map(({ id, replicas, isr }) => ({
        topic,
        partition: id,
        replicas: replicas as number[],
        isr: isr as number[],
        sizeBytes: sizes.get(topic)?.[id] ?? 0,
      })),
  );
  const planned = planMoves(goal, nodes, partitions);
  const offline = planned.moves.filter(
    ({ topic, partition }) => view.topics.get(topic)!.partition(partition)?.leader === null,
  );
  if (offline.length > 0)
    throw new Refusal(
      'partition_offline',
      `${few(offline.map(({ topic, partition }) => `${topic}/${partition}`))} cannot be copied while offline.`,
    );
  return planned;
}

function warningsOn(
  { collector: { view } }: ManagedCluster,
  { nodes, moves, racksLost }: MovePlan,
  throttle: number,
): string[] {
  const overfull = nodes.filter(
    ({ id, before, after }) =>
      after.bytes - before.bytes > (view.nodes.get(String(id))?.snapshot.disk?.freeBytes ?? Infinity),
  );
  if (overfull.length > 0)
    throw new Refusal(
      'disk_full',
      `Node ${few(overfull.map(({ id }) => id))} lacks the disk space for this.`,
    );
  const outpacing = [...new Set(moves.map(({ topic }) => topic))].filter((name) => {
    const { inRate, messages, snapshot } = view.topics.get(name)!;
    return inRate && messages && (inRate * (snapshot.sizeBytes ?? 0)) / messages > throttle;
  });
  return [
    racksLost > 0 &&
      `${counted(racksLost, 'partition')} will lie on fewer racks, for want of a node on another.`,
    outpacing.length > 0 && `${few(outpacing)} grows faster than the throttle, so the move may never end.`,
  ].filter((warning) => warning !== false);
}

export const moveOperations = {
  'move.list': ({ managed, services }) => ({ jobs: services.moves.list(managed.id) }),

  'move.start': async ({ managed, services, body, binding, identity, change }) => {
    services.moves.requireIdle(managed.id);
    if ((await facet(managed, 'reassignments').list()).length > 0)
      throw new Refusal('conflict', 'Other partitions are being reassigned. Wait until they have arrived.');
    const { moves, nodes, warnings } = await binding.pin(async () => {
      const planned = await plan(managed, body);
      return { ...planned, warnings: warningsOn(managed, planned, body.throttleBytesPerSecond) };
    });
    const bytes = bytesToCopy(moves);
    const election = body.goal === 'balance' ? ' Then every partition goes to its preferred leader.' : '';
    change.before = undefined;
    change.after = { ...body, partitions: moves.length, bytes };
    return {
      preview: {
        summary:
          moves.length === 0
            ? 'Nothing needs to move.'
            : `This changes ${counted(moves.length, 'partition')}, ${body.batchSize} at a time. Clients go on meanwhile.${election}`,
        partitions: moves.length,
        bytes,
        estimatedMs: estimateMs(moves, body.batchSize, body.throttleBytesPerSecond),
        nodes,
        moves: moves.slice(0, MOVES_SHOWN),
        warnings,
      },
      apply: () => services.moves.start({ cluster: managed.id, user: identity.user, request: body }, moves),
    };
  },

  'move.cancel': ({ managed, services, params }) => services.moves.cancel(managed.id, params.job),
} satisfies Partial<Operations>;
