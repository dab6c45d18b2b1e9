import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startBroker } from '../clients/support/broker.js';
import { compactedTopic } from '../clients/support/compacted-topic.js';
import { call, eventually, NsqSocket } from '../clients/support/nsq-socket.js';
import { background, run } from './support/processes.js';
import { goClient, kcat, pythonPath } from './support/tools';

let sluice;
beforeAll(async () => {
  sluice = await startBroker();
});
afterAll(() => sluice.stop());

const numbers = (count) => Array.from({ length: count }, (_, n) => n);

describe('kcat', () => {
  const cat = (args, input) => run(kcat(), ['-b', sluice.kafka[0], ...args.split(' ')], { input });
  const lines = numbers(2000)
    .map((n) => `order number ${n}\n`)
    .join('');

  test.each(['none', 'gzip', 'snappy', 'lz4', 'zstd'])(
    'writes with %s, for itself and for a channel to read',
    async (codec) => {
      await cat(`-P -t kcat-${codec} -X compression.codec=${codec}`, lines);
      expect(await cat(`-C -t kcat-${codec} -e -q`)).toBe(lines);
      const messages = await (await NsqSocket.subscribe(sluice.nsq, `kcat-${codec}`, 'c', 2000)).take(2000);
      expect(messages.map(({ body }) => `${body}\n`).join('')).toBe(lines);
    },
  );

  test.each(['acks=0', 'acks=1', 'enable.idempotence=true'])('writes with %s', async (setting) => {
    const topic = setting.replace('=', '-');
    await cat(`-P -t ${topic} -X ${setting} -X batch.num.messages=50`, lines);
    expect(await cat(`-C -t ${topic} -c 2000 -q`)).toBe(lines);
  });

  test('reads in a group what an NSQ client wrote, and resumes from its commit', async () => {
    const consume = '-G kcat-readers -X auto.offset.reset=earliest -q -e from-nsq';
    await call(sluice.nsqHttp, 'POST /mpub?topic=from-nsq', 'a\nb');
    expect(await cat(consume)).toBe('a\nb\n');
    await call(sluice.nsqHttp, 'POST /pub?topic=from-nsq', 'c');
    expect(await cat(consume)).toBe('c\n');
  });

  test('reads across the gaps of a compacted topic', async () => {
    const expected = await compactedTopic(sluice, 'compacted');
    expect(await cat('-C -t compacted -e -q -Z')).toBe(
      expected.map((value) => `${value ?? 'NULL'}\n`).join(''),
    );
  });

  test('a static member that is killed and restarted gets its partitions back without a rebalance', async () => {
    await sluice.broker.topics.create({ name: 'static', partitions: 4 }, 'kafka');
    const member = (id) =>
      background(kcat(), `-b ${sluice.kafka[0]} -G static -X group.instance.id=${id} static`.split(' '));
    const group = () => [...sluice.broker.groups.snapshots()].find(({ id }) => id === 'static');
    const share = (running) => running.stderr.match(/assigned: .*/g)?.at(-1);
    const [first, second] = ['a', 'b'].map(member);
    await eventually(() =>
      expect([first, second].map((each) => share(each)?.split(',').length)).toEqual([2, 2]),
    );
    const { generation } = group();
    for (const [id, running] of [
      ['a', first],
      ['b', second],
    ]) {
      await running.kill();
      const restarted = member(id);
      await eventually(() => expect(share(restarted)).toBe(share(running)));
    }
    expect(group()).toMatchObject({ state: 'Stable', generation });
  });

  test('lists the cluster', async () => {
    expect(JSON.parse(await cat('-L -J')).brokers.map(({ name }) => name)).toEqual(sluice.kafka);
  });

  test('writes in a transaction', async () => {
    await cat('-P -t kcat-transaction -X transactional.id=t', lines);
    expect(await cat('-C -t kcat-transaction -e -q')).toBe(lines);
  });
});

test('kafka-python administers, produces and consumes in a group', async () => {
  const output = await run('python3', ['e2e/peers/python/kafka_client.py', sluice.kafka[0]], {
    env: { PYTHONPATH: pythonPath() },
  });
  expect(JSON.parse(output)).toEqual({ values: numbers(500), committed: 500, listed: true });
});

test('franz-go delivers each record once across a cooperative rebalance', async () => {
  expect(JSON.parse(await run(goClient('franz'), [sluice.kafka[0]]))).toEqual({
    delivered: 3000,
    bothRead: true,
    protocol: 'cooperative-sticky',
    members: 2,
    lag: 0,
  });
});
