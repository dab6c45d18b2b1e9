import { expect, it } from 'vitest';
import { TestBroker } from './testing/test-broker';

const HEAP_BYTES = 2 * 1024 ** 2;
const outsider = { generation: -1, memberId: '', instanceId: null };

it('refuses more groups before the heap is full, goes on serving the others, and reopens them in any heap', async () => {
  const test = await new TestBroker({ heapLimitBytes: HEAP_BYTES }).start();
  const topic = await test.topic('t');
  const commit = (group, offset = 0) =>
    test.broker.groups.commit(group, outsider, [
      { topic, partition: 0, commit: { offset, leaderEpoch: -1, metadata: '' } },
    ]);
  const answers = await test.until(
    Promise.allSettled(Array.from({ length: 500 }, (_, index) => commit(`g${index}`))),
  );
  const accepted = answers.filter(({ status }) => status === 'fulfilled').length;
  expect(accepted).toBeGreaterThan(10);
  expect(answers.at(-1).reason).toMatchObject({
    code: 'limit_reached',
    message: expect.stringContaining('max-old-space-size'),
  });
  expect(test.broker.groups.all.size).toBe(accepted);

  await test.shutDown();
  await test.start({ heapLimitBytes: HEAP_BYTES / 2 });
  expect(test.broker.groups.all.size).toBe(accepted);
  await test.until(commit('g0', 1));
  await expect(test.topic('another')).rejects.toMatchObject({ code: 'limit_reached' });
  for (let index = 0; index < accepted; index++) await test.until(test.broker.groups.delete(`g${index}`));
  await test.topic('another');
});
