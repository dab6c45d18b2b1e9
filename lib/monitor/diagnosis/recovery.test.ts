import { expect, test } from 'vitest';
import { channelOf, partitionOf, snapshotOf, topicOf } from '@/lib/model/testing/snapshots';
import { replay } from '../testing/replay';
import { recoveryOf } from './recovery';

const withDead = (dead) => ({
  topics: [topicOf('t', [partitionOf(0, 0)], { channels: [channelOf('c', 1, { dead })] })],
});

test('a break in the counters is no proof that dead letters have stopped', () => {
  const { view, findings } = replay(120, withDead);
  const recoveryAt = (second) => {
    const atMs = second * 1000;
    view.update(snapshotOf(atMs, withDead(121)), { atMs, elapsedMs: 1000, broken: second === 121 });
    return recoveryOf(findings[0], view);
  };
  const answers = Array.from({ length: 61 }, (_, index) => recoveryAt(121 + index));
  expect(answers.indexOf('It has gained no dead letter for a minute.')).toBe(60);
});
