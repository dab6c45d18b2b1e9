/** Finds what a path names, or refuses with its name. */
import { abilities, type Capability } from '@/lib/model/capabilities';
import type { Facets } from '@/lib/clusters/cluster';
import { Refusal } from '@/lib/support/refusal';
import type { ChannelTracker } from '@/lib/monitor/collecting/channel-tracker';
import type { GroupTracker } from '@/lib/monitor/collecting/group-tracker';
import type { NodeTracker } from '@/lib/monitor/collecting/node-tracker';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';
import { invalidField } from '@/lib/support/refusal';
import { facetsOf, type ManagedCluster } from '@/lib/registry/managed-cluster';
import type { Services } from './services';
import { connectorId, type ConnectorName } from '@/lib/model/connect';
import type { ConnectorTracker } from '@/lib/monitor/collecting/connector-tracker';

export function facet<Name extends Capability>(managed: ManagedCluster, capability: Name): Facets[Name] {
  const found = facetsOf(managed)[capability];
  if (!found)
    throw new Refusal('unsupported', `The cluster ${managed.name} cannot ${abilities[capability]}.`);
  return found;
}

function found<Item>(item: Item | undefined, noun: string, name: string): Item {
  if (item === undefined) throw new Refusal('not_found', `There is no ${noun} "${name.slice(0, 300)}".`);
  return item;
}

export function findCluster({ clusters }: Pick<Services, 'clusters'>, id: string): ManagedCluster {
  return found(clusters.get(id), 'cluster', id);
}

export function findTopic({ collector }: ManagedCluster, { topic }: { topic: string }): TopicTracker {
  return found(collector.requireView().topics.get(topic), 'topic', topic);
}

/** For actions on a topic, or a partition of it, that may have been created since the last sample. */
export async function findTopicNow(
  managed: ManagedCluster,
  params: { topic: string },
  partition?: number,
): Promise<TopicTracker> {
  const known = managed.collector.view.topics.get(params.topic);
  if (!known || (partition !== undefined && !known.partition(partition))) {
    managed.collector.invalidate();
    await managed.collector.settle();
  }
  return findTopic(managed, params);
}

export function findChannel(
  managed: ManagedCluster,
  params: { topic: string; channel: string },
): ChannelTracker {
  return found(
    findTopic(managed, params).channels.get(params.channel),
    'channel',
    `${params.topic}/${params.channel}`,
  );
}

export function findGroup({ collector }: ManagedCluster, { group }: { group: string }): GroupTracker {
  return found(collector.requireView().groups.get(group), 'group', group);
}

export function findConnector(
  { collector }: ManagedCluster,
  { connect, connector }: ConnectorName,
): ConnectorTracker {
  return found(
    collector.requireView().connectors.get(connectorId({ connect, name: connector })),
    'connector',
    connector,
  );
}

export function findNode({ collector }: ManagedCluster, { node }: { node: string }): NodeTracker {
  return found(collector.requireView().nodes.get(node), 'node', node);
}

export function wholeNumber(field: string, text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw invalidField(field, 'Use a whole number.');
  return Number(text);
}
