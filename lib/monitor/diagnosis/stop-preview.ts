import type { StopPreview } from '@/lib/model/api/nodes';
import type { NodeId } from '@/lib/model/snapshot';
import { counted, few } from '@/lib/support/words';
import type { ClusterView } from '../collecting/cluster-view';
import type { ConsumerTracker } from '../collecting/consumer-tracker';
import type { NodeTracker } from '../collecting/node-tracker';
import { majorityOf, roleIn, survivesWithout } from './quorum';
import { refusesWrites, stateWithout } from './replication';

const SHOWN = 100;

type Places = StopPreview['offline']['partitions'];

interface Cost {
  offline: Places;
  belowMinimum: Places;
  /** Partitions whose in-sync replicas span racks now, and would all be in one. */
  singleRack: Places;
  consumers: Set<ConsumerTracker>;
  leadersMoved: number;
  quorumLost: boolean;
}

/** What stopping one node would do to partitions, to the controllers' quorum and to the spread over racks. */
export function previewStop(view: ClusterView, node: NodeTracker): StopPreview {
  const cost = costOfStopping(view, [node.snapshot.id]);
  const affected = (places: Places): StopPreview['offline'] => ({
    count: places.length,
    partitions: places.slice(0, SHOWN),
  });
  return {
    summary: summarize(view, node, cost),
    leadersMoved: cost.leadersMoved,
    offline: affected(cost.offline),
    belowMinimum: affected(cost.belowMinimum),
    singleRack: affected(cost.singleRack),
    quorumLost: cost.quorumLost,
    rack: rackOf(view, node),
    consumers: [...cost.consumers]
      .slice(0, SHOWN)
      .map(({ status: { kind, name, topic } }) => ({ kind, name, topic })),
  };
}

function costOfStopping(view: ClusterView, stopped: NodeId[]): Cost {
  const nodes = new Map([...view.nodes.values()].map(({ snapshot }) => [snapshot.id, snapshot]));
  const isGone = (node: NodeId): boolean => stopped.includes(node) || nodes.get(node)?.up === false;
  const rackCount = (ids: NodeId[]): number => new Set(ids.map((id) => nodes.get(id)?.rack)).size;
  const cost: Cost = {
    offline: [],
    belowMinimum: [],
    singleRack: [],
    consumers: new Set(),
    leadersMoved: 0,
    quorumLost: view.quorum ? !survivesWithout(view.quorum, isGone) : false,
  };
  const hasRacks = rackCount([...nodes.keys()]) > 1;
  for (const topic of view.topics.values()) {
    let topicHit = false;
    for (const partition of topic.snapshot.partitions) {
      const { id, leader, isr } = partition;
      if (leader === null || !isr.some((node) => stopped.includes(node))) continue;
      const place = { topic: topic.subject.name, partition: id };
      const state = stateWithout(isGone, partition, topic.snapshot);
      if (stopped.includes(leader) && state !== 'offline') cost.leadersMoved++;
      if (refusesWrites(state)) topicHit = cost[state].push(place) > 0;
      else if (hasRacks && rackCount(isr) > 1 && rackCount(isr.filter((node) => !isGone(node))) === 1)
        cost.singleRack.push(place);
    }
    if (topicHit)
      for (const consumer of [...topic.channels.values(), ...topic.groups]) cost.consumers.add(consumer);
  }
  return cost;
}

function rackOf(view: ClusterView, { snapshot: { rack }, safeToStop }: NodeTracker): StopPreview['rack'] {
  if (!rack) return null;
  const nodes = [...view.nodes.values()]
    .filter(({ snapshot }) => snapshot.rack === rack)
    .map(({ snapshot }) => snapshot.id);
  const { offline, belowMinimum, quorumLost } = costOfStopping(view, nodes);
  return {
    name: rack,
    nodes,
    safeToStop: offline.length + belowMinimum.length > 0 || quorumLost ? false : safeToStop,
  };
}

function summarize(view: ClusterView, node: NodeTracker, cost: Cost): string {
  const { id, up } = node.snapshot;
  if (!up) return `Node ${id} is already down.`;
  if (!node.replicates)
    return `Without node ${id}, the messages that it holds are out of reach until it returns.`;
  const part = view.queues.length > 0 ? 'queue' : 'partition';
  const harms = [
    cost.offline.length > 0 && `${counted(cost.offline.length, part)} would go offline`,
    cost.belowMinimum.length > 0 &&
      `${counted(cost.belowMinimum.length, part)} would have too few in-sync replicas to take writes`,
  ].filter(Boolean);
  const sentences = [
    cost.quorumLost && `Node ${id} is not safe to stop. ${quorumInWords(view, id)}`,
    harms.length > 0 && `Without node ${id}, ${harms.join(' and ')}.`,
  ].filter(Boolean);
  if (sentences.length > 0) return sentences.join(' ');
  if (node.safeToStop === null) {
    const hidden =
      view.quorum === null ? 'which nodes are controllers' : 'how many replicas its partitions have and need';
    return `Sluice cannot tell whether node ${id} is safe to stop, because the cluster does not show ${hidden}.`;
  }
  return [
    `Node ${id} is safe to stop: every ${part} stays writable, and ${counted(cost.leadersMoved, 'leader')} would move.`,
    roleIn(view.quorum, id) === 'active' && 'It is the active controller, and another would take over.',
    cost.singleRack.length > 0 &&
      `Until it is back, all in-sync replicas of ${counted(cost.singleRack.length, 'partition')} would be in a single rack.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function quorumInWords({ quorum }: ClusterView, id: NodeId): string {
  const { leader, voters, allNodes } = quorum!;
  if (allNodes)
    return `The cluster needs ${majorityOf(quorum!)} of its ${counted(voters.length, 'node')} to take connections and change definitions.`;
  const consequence = 'no partition could get a new leader';
  if (leader === null) return `No controller answers, so ${consequence}.`;
  if (voters.length === 1 && leader === id)
    return `It is the only controller, and without it ${consequence}.`;
  const running = voters.filter(({ up }) => up).map((voter) => voter.id);
  return `The controllers need ${majorityOf(quorum!)} of their ${voters.length} votes, and only ${few(running)} are running. Without it, ${consequence}.`;
}
