import { expect, test } from 'vitest';
import { nodeOf, partitionOf, topicOf } from '@/lib/model/testing/snapshots';
import { replay } from '../testing/replay';
import { previewStop } from './stop-preview';

const voters = (...up) => up.map((isUp, index) => ({ id: index + 1, up: isUp, lag: 0 }));

function stopping(id, cluster) {
  const { view, findings } = replay(1, () => ({ topics: [topicOf('t', [partitionOf(0, 0)])], ...cluster }));
  const node = view.nodes.get(String(id));
  return { ...node.row(), ...previewStop(view, node), findings };
}

test.each([
  ['the only controller', 1, { leader: 1, voters: voters(true) }, false, 'It is the only controller'],
  ['a broker beside the only controller', 2, { leader: 1, voters: voters(true) }, true, 'is safe to stop'],
  [
    'the active one of three',
    1,
    { leader: 1, voters: voters(true, true, true) },
    true,
    'another would take over',
  ],
  [
    'one of the last two of three',
    2,
    { leader: 1, voters: voters(true, true, false) },
    false,
    'need 2 of their 3 votes',
  ],
  [
    'any broker while no controller answers',
    2,
    { leader: null, voters: voters(true) },
    false,
    'No controller answers',
  ],
  ['a broker whose quorum is hidden', 1, null, null, 'cannot tell'],
  ['a broker of a cluster without a quorum', 1, undefined, true, 'is safe to stop'],
])('%s', (_, id, quorum, safeToStop, words) => {
  expect(stopping(id, { quorum })).toMatchObject({ safeToStop, summary: expect.stringContaining(words) });
});

test('a node that has died counts as out of sync before the cluster says so', () => {
  const nodes = [nodeOf(1), nodeOf(2), nodeOf(3, { up: false })];
  expect(stopping(1, { nodes })).toMatchObject({ safeToStop: false, belowMinimum: { count: 1 } });
});

test('racks count, for a node and for all of its rack', () => {
  const nodes = [nodeOf(1, { rack: 'a' }), nodeOf(2, { rack: 'b' }), nodeOf(3, { rack: 'b' })];
  expect(stopping(1, { nodes })).toMatchObject({
    summary: expect.stringContaining('would be in a single rack'),
    singleRack: { count: 1 },
    rack: { name: 'a', nodes: [1], safeToStop: true },
  });
  expect(stopping(2, { nodes })).toMatchObject({
    safeToStop: true,
    singleRack: { count: 0 },
    rack: { name: 'b', nodes: [2, 3], safeToStop: false },
  });
});

test('a controller that is no broker is reported when it stops following', () => {
  const quorum = { leader: 1, voters: [...voters(true, true), { id: 100, up: false, lag: null }] };
  expect(stopping(1, { quorum }).findings).toMatchObject([{ rule: 'controller_down', cause: 'node 100' }]);
});

test('a service that lists no replicas is not refusing writes, nor is its node called safe to stop', () => {
  const topics = [topicOf('t', [partitionOf(0, 5, { replicas: [], isr: [] })])];
  expect(stopping(1, { topics })).toMatchObject({ findings: [], leaders: 1, safeToStop: null });
});
