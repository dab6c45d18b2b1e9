import { expect, test } from 'vitest';
import { channelOf, commitOf, groupOf, partitionOf, topicOf } from '@/lib/model/testing/snapshots';
import { replay } from '../testing/replay';
import { drawFlow } from './draw';
import { around, under } from './frame';

function draw(seconds, cluster) {
  const { view, findings } = replay(seconds, () => cluster);
  return drawFlow({
    cluster: 'local',
    view,
    findings,
    exchanges: [],
    bindings: [],
    transactions: [],
    copies: [],
  });
}

const topic = (name, changes) => topicOf(name, [partitionOf(0, 0)], changes);
const links = ({ edges }) =>
  edges.map(({ from, to, inferred }) => `${from} ${inferred ? '~>' : '->'} ${to}`).sort();

function groupAs(clientId, id, read) {
  const group = groupOf(id, 1, [commitOf(read, 0, 0)]);
  return { ...group, members: [{ ...group.members[0], clientId }] };
}

test('a service that reads and writes is inferred from its client id, unless that is a default', () => {
  const graph = draw(1, {
    topics: [
      topic('orders', { producers: [{ clientId: 'shop', rate: 5 }] }),
      topic('shipments', { producers: [{ clientId: 'packer', rate: 5 }] }),
      topic('clicks', { producers: [{ clientId: 'kafkajs', rate: 1 }] }),
      topic('counts-totals-changelog'),
    ],
    groups: [groupAs('packer', 'packing', 'orders'), groupAs('kafkajs', 'counts', 'orders')],
  });
  expect(links(graph)).toEqual([
    'group counts ~> topic counts-totals-changelog',
    'group packing ~> topic shipments',
    'producer kafkajs -> topic clicks',
    'producer shop -> topic orders',
    'topic orders -> group counts',
    'topic orders -> group packing',
  ]);
  expect(around(graph, 'group packing').nodes.map(({ name }) => name)).toEqual([
    'packing',
    'orders',
    'shop',
    'shipments',
  ]);
});

test('a large cluster opens on its trouble, and every fold leads on to its names', () => {
  const topics = Array.from({ length: 2000 }, (_, index) => topic(`team${index % 20}.topic-${index}`));
  topics[7].channels = [channelOf('billing', 0, { depth: 900 })];
  const graph = draw(31, { topics });
  const { nodes, edges } = under(graph, '');
  expect(nodes[0]).toMatchObject({ name: 'billing', backlog: 900, trouble: { rule: 'no_consumers' } });
  expect(links({ edges })).toEqual(['topic team7.topic-7 -> channel team7.topic-7/billing']);

  const namesUnder = (prefix) =>
    under(graph, prefix).nodes.flatMap(({ kind, name }) =>
      kind === 'fold' ? namesUnder(name) : kind === 'topic' ? name : [],
    );
  expect(nodes).toHaveLength(22);
  expect(new Set(namesUnder('')).size).toBe(2000);
});
