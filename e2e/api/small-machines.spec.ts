import { ask } from '../../bench/kafka-load';
import { OffsetCommit } from '../../lib/wire/kafka/schemas/groups';
import { expect, restart, test } from './support';

const POLICY_VIOLATION = 44;

const post = (sluice, path) =>
  fetch(`http://${sluice.addresses.nsqHttp}${path}`, { method: 'POST', body: 'x' });

test('under ulimit -n 1024, 400 topics take no node out, and open again', async ({ launch }) => {
  const node = ['sh', '-c', 'ulimit -n 1024 && exec "$@"', 'sh', process.execPath];
  const sluice = await launch({ node, args: ['--headless'] });
  const publishToAll = async () => {
    for (let from = 0; from < 400; from += 50) {
      const answers = await Promise.all(
        Array.from({ length: 50 }, (_, index) => post(sluice, `/pub?topic=t${from + index}`)),
      );
      expect(new Set(await Promise.all(answers.map((answer) => answer.text())))).toEqual(new Set(['OK']));
    }
  };
  await publishToAll();
  await restart(sluice);
  await publishToAll();
  const { events } = await sluice.api.call('event.list', { cluster: 'local' });
  expect(events.filter(({ kind }) => kind === 'nodeDown')).toEqual([]);
});

test('with a heap of 192 MB, groups are refused before they fill it, and those that were taken open again', async ({
  launch,
}) => {
  test.slow();
  const sluice = await launch({ args: ['--headless'], env: { NODE_OPTIONS: '--max-old-space-size=192' } });
  await post(sluice, '/pub?topic=t');
  const commit = async (groupId) => {
    const topics = [{ name: 't', partitions: [{ index: 0, offset: 0 }] }];
    const answer = await ask(sluice.addresses.kafka[0], OffsetCommit, { groupId, topics });
    return answer.topics[0].partitions[0].errorCode;
  };
  let accepted = 0;
  for (let codes = [0]; codes.every((code) => code === 0) && accepted < 38_000;) {
    codes = await Promise.all(Array.from({ length: 200 }, (_, index) => commit(`group-${accepted + index}`)));
    accepted += codes.filter((code) => code === 0).length;
  }
  expect(await commit('one more')).toBe(POLICY_VIOLATION);
  await restart(sluice, 'SIGKILL');
  expect((await sluice.api.call('group.list', { cluster: 'local' })).total).toBe(accepted);
  expect(await commit('group-0')).toBe(0);
});
