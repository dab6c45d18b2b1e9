/** The package's import, in a process of its own, as a user's tests would run it. */
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from './support';
import { ask } from '../../bench/kafka-load';
import { Metadata } from '../../lib/wire/kafka/schemas/cluster';

/** Gives what the script prints. It must end by itself, and leave its temporary directory empty. */
async function run(script) {
  const TMPDIR = mkdtempSync(join(tmpdir(), 'sluice-library-'));
  const source = `import { startSluice } from 'sluice-console';
    const get = async (url) => (await fetch(url, { headers: { connection: 'close' } })).text();
    console.log(JSON.stringify(await (async () => { ${script} })()));`;
  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    ['--input-type=module', '-e', source],
    {
      env: { ...process.env, TMPDIR, FORCE_COLOR: undefined },
    },
  );
  expect([stderr, readdirSync(TMPDIR)]).toEqual(['', []]);
  rmSync(TMPDIR, { recursive: true });
  return JSON.parse(stdout);
}

test('several run at once, each with its own topics, API and pages, and change nothing in their process', async () => {
  test.slow();
  const seen = await run(`
    const state = () => JSON.stringify([process.env, process.eventNames(), String(fetch)]);
    const before = state();
    const all = await Promise.all(['apples', 'pears'].map((name) => startSluice({ topics: [name] })));
    await all[0].stopNode(2);
    const seen = [];
    for (const { url, registry } of all) {
      const { nodes } = JSON.parse(await get(url + '/api/v1/clusters/local/nodes'));
      const page = await get(url + '/clusters/local/topics');
      await get(url + '/api/v1/clusters/local/topics/apples/messages?filter=true');
      seen.push([nodes.map(({ up }) => up), [...new Set(page.match(/apples|pears/g))], await get(registry + '/subjects')]);
    }
    await Promise.all(all.flatMap((sluice) => [sluice.stop(), sluice.stop()]));
    return [seen, state() === before, await all[0].startNode(2).catch(({ message }) => message)];`);
  expect(seen).toEqual([
    [
      [[true, false, true], ['apples'], '[]'],
      [[true, true, true], ['pears'], '[]'],
    ],
    true,
    'This Sluice has stopped.',
  ]);
});

test('a mistake in the options is named, and a process that exits early leaves nothing either', async () => {
  const messages = await run(`
    const options = [{ topic: [] }, { nodes: 0 }, { topics: [{ name: 'a', config: { 'retention.ms': 'long' } }] }];
    const messages = await Promise.all(options.map((each) => startSluice(each).catch(({ message }) => message)));
    await startSluice();
    setImmediate(() => process.exit());
    return messages;`);
  expect(messages).toEqual([
    'topic: There is no such option.',
    expect.stringContaining('nodes must be between'),
    expect.stringMatching(/^topics: a: retention.ms must be/),
  ]);
});

test('the configuration seeds topics once, and sets what Kafka clients get by default', async ({
  launch,
}) => {
  const topics = [
    'plain',
    { name: 'prices', partitions: 2, config: { 'cleanup.policy': 'compact', 'retention.ms': 5 } },
  ];
  const sluice = await launch({
    config: { topics },
    args: ['--headless', '--default-partitions', '4', '--no-auto-create-topics'],
  });
  await sluice.api.call('topic.grow', { cluster: 'local', topic: 'prices', body: { total: 3 } });
  await sluice.restart();
  const wanted = ['plain', 'prices', 'absent'].map((name) => ({ name }));
  const answer = await ask(sluice.addresses.kafka[0], Metadata, {
    topics: wanted,
    allowAutoTopicCreation: true,
  });
  expect(answer.topics.map(({ partitions }) => partitions.length)).toEqual([4, 3, 0]);
});

test('the console decodes with the broker’s own registry', async ({ launch }) => {
  const sluice = await launch({ args: ['--headless'] });
  const body = JSON.stringify({
    schema: '{"type":"record","name":"Order","fields":[{"name":"id","type":"int"}]}',
  });
  await fetch(`${sluice.addresses.registry}/subjects/orders-value/versions`, { method: 'POST', body });
  await fetch(`http://${sluice.addresses.nsqHttp}/pub?topic=orders`, {
    method: 'POST',
    body: Buffer.of(0, 0, 0, 0, 1, 14),
  });
  const { messages } = await sluice.api.call('message.browse', {
    cluster: 'local',
    topic: 'orders',
    query: { filter: 'value.id == 7' },
  });
  expect(messages).toHaveLength(1);
  await sluice.api.call('subject.delete', { cluster: 'local', subject: 'orders-value' });
  const { entries } = await sluice.api.call('audit.list', {});
  expect(entries.map(({ action }) => action).filter((action) => action.startsWith('subject'))).toEqual([
    'subject.delete',
    'subject.register',
  ]);
});
