import type { Subject } from '@/lib/model/api/monitoring';
import type { NodeId } from '@/lib/model/snapshot';
import type { ClusterView } from '../collecting/cluster-view';
import { subjectLabel } from '../collecting/subject';
import { connectorBehind } from './rules/connectors';
import { groupsBlockedBy, targetOf } from './rules/transactions';

export function isDown(view: ClusterView, node: NodeId): boolean {
  return view.nodes.get(String(node))?.snapshot.up === false;
}

/** The label of the first of these nodes that is down. */
export function firstDown(
  view: ClusterView,
  nodes: Iterable<NodeId> = view.nodes.keys(),
): string | undefined {
  for (const node of nodes) if (isDown(view, node)) return `node ${node}`;
  return undefined;
}

/** Whether the cluster's own topics, which hold the groups' commits, refuse writes. */
export function commitsImpaired(view: ClusterView): boolean {
  if (view.states.offline + view.states.belowMinimum === 0) return false;
  return [...view.topics.values()].some(
    ({ snapshot, states }) => snapshot.internal && states.offline + states.belowMinimum > 0,
  );
}

/** The label of what is to blame for a consumer's backlog, where that is not the consumer itself. */
export function causeOfBacklog(view: ClusterView, { kind, name, topic = '' }: Subject): string | undefined {
  const group = kind === 'group' ? view.groups.get(name) : undefined;
  const consumer = group ?? (kind === 'channel' ? view.topics.get(topic)?.channels.get(name) : undefined);
  if (!consumer) return undefined;
  const connector = group && connectorBehind(view, name);
  if (connector) return subjectLabel(connector.subject);
  const { verdict, paused, topics } = consumer.status;
  if (verdict === 'paused' && !paused) {
    const pausedTopic = topics.map((each) => view.topics.get(each)).find((each) => each?.snapshot.paused);
    return pausedTopic && subjectLabel(pausedTopic.subject);
  }
  if (group && verdict === 'blocked') {
    const transaction = view.transactions.find((each) => groupsBlockedBy(view, each).includes(group));
    return transaction && subjectLabel(targetOf(transaction));
  }
  return group && verdict === 'stuck' && commitsImpaired(view) ? firstDown(view) : undefined;
}
