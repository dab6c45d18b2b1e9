import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { sluiceBin } from '../support/sluice';
import { expect, kafkaOf, numbered, test } from './support';

const cluster = 'local';

/** Runs `sluice` with the words of a line, and then any further arguments. */
function cliOf(sluice, env = {}) {
  const start = (line, ...more) => {
    const child = spawn(process.execPath, [sluiceBin, ...line.split(' '), ...more], {
      env: { ...process.env, FORCE_COLOR: undefined, SLUICE_URL: sluice.url, ...env },
    });
    const result = { out: '', err: '', code: null, child };
    child.stdout.on('data', (chunk) => (result.out += chunk));
    child.stderr.on('data', (chunk) => (result.err += chunk));
    return { result, ended: once(child, 'close').then(([code]) => Object.assign(result, { code })) };
  };
  return Object.assign((...args) => start(...args).ended, { start });
}

test('commands create, publish, list, search, tail, export and reset', async ({ sluice }) => {
  const cli = cliOf(sluice);
  await cli('topics create cli.orders --partitions 1 --config retention.ms=86400000');
  const tail = cli.start('tail cli.orders --json');
  await expect.poll(() => tail.result.err).toContain('Waiting');
  await cli('publish cli.orders --key k', '{"n":1}', 'red \x1b[31m\ntext');
  await expect.poll(() => tail.result.out.trim().split('\n').length).toBe(2);
  tail.result.child.kill();
  expect(JSON.parse(tail.result.out.split('\n')[0])).toMatchObject({ key: 'k', value: '{"n":1}' });

  expect((await cli('topics list --search cli.')).out).toMatch(/^NAME +HEALTH.*\ncli\.orders +\w+ +1 +3 +2 /);
  expect((await cli('search cli.orders --text red')).out).toMatch(/^0\/1 .* k {2}red \\u001b\[31m\\ntext\n$/);
  expect((await cli('messages export cli.orders')).out.trim().split('\n')).toHaveLength(2);
  expect(JSON.parse((await cli('findings --json')).out)).toHaveProperty('findings');

  const admin = kafkaOf(sluice).admin();
  await admin.setOffsets({
    groupId: 'cli',
    topic: 'cli.orders',
    partitions: [{ partition: 0, offset: '2' }],
  });
  await admin.disconnect();
  const reset = await cli('groups reset cli --to shift --by -1 --yes --json');
  expect(JSON.parse(reset.out).partitions).toMatchObject([{ before: '2', after: '1' }]);
});

test('a destructive command shows its preview and needs a yes, and exit codes say what went wrong', async ({
  sluice,
}) => {
  const cli = cliOf(sluice);
  await sluice.api.call('topic.create', { cluster, body: { name: 'cli.doomed' } });
  await sluice.api.call('message.publish', { cluster, topic: 'cli.doomed', body: numbered(3) });
  const { authorization } = await sluice.bearer('cli-viewer', [{ role: 'viewer' }]);
  const [unasked, forbidden, misspelt, missing] = await Promise.all([
    cli('topics delete cli.doomed'),
    cliOf(sluice, { SLUICE_TOKEN: authorization.slice(7) })('topics delete cli.doomed --yes'),
    cli('topics list --serch x'),
    cli('topics get cli.missing'),
  ]);
  expect(unasked).toMatchObject({ code: 7, err: expect.stringContaining('drops 3 messages') });
  expect([forbidden.code, misspelt.code, missing.code]).toEqual([5, 2, 4]);
  expect((await cli('topics delete cli.doomed --yes --reason tidy')).code).toBe(0);
  const { entries } = await sluice.api.call('audit.list', { query: { search: 'cli.doomed tidy' } });
  expect(entries).toMatchObject([{ action: 'topic.delete', outcome: 'done' }]);
});

test('bash completes commands, flags and choices', () => {
  const complete = (...words) =>
    `COMP_WORDS=(sluice ${words.join(' ')}); COMP_CWORD=${words.length}; _sluice; echo "\${COMPREPLY[@]}"`;
  const script = [
    'sluice() { "$NODE" "$BIN" "$@"; }',
    'eval "$(sluice completion bash)"',
    complete('topics', 'cr'),
    complete('groups', 'reset', '--to', 'e'),
    complete('tail', '--ke'),
  ];
  const env = { NODE: process.execPath, BIN: sluiceBin };
  expect(execFileSync('bash', ['-c', script.join('\n')], { env, encoding: 'utf8' })).toBe(
    'create\nearliest\n--key\n',
  );
});

const FILE = `
topics:
  - name: orders
    partitions: 2
    replicas: 3
    config: { retention.ms: 86400000 }
  - name: 1.10
channels:
  - { topic: orders, name: billing, maxAttempts: 5 }
alertRules:
  - { name: deep, kind: channel, metric: backlog, value: 1000 }
`;

test('apply makes a cluster match a file, once, and deletes only when asked', async ({
  launch,
}, testInfo) => {
  const sluice = await launch({ args: ['--headless'] });
  const cli = cliOf(sluice);
  const file = testInfo.outputPath('cluster.yaml');
  const names = async () => (await sluice.api.call('topic.list', { cluster })).topics.map(({ name }) => name);
  await sluice.api.call('topic.create', { cluster, body: { name: 'stray' } });

  writeFileSync(file, FILE);
  expect(await cli('plan', file)).toMatchObject({
    code: 3,
    out: '+ topic orders\n+ topic 1.10\n+ channel orders/billing\n+ alert rule deep\n',
  });
  expect(await names()).toEqual(['stray']);
  expect((await cli('apply', file)).code).toBe(0);
  expect(await cli('apply', file)).toMatchObject({ code: 0, out: expect.stringContaining('No changes') });

  writeFileSync(file, FILE.replace('2', '4').replace('864', '964').replace('5', '6').replace('1000', '10'));
  expect((await cli('apply', file)).code).toBe(7);
  expect((await cli('apply --yes', file)).err).toBe('Made 4 changes.\n');
  expect([(await cli('plan', file)).code, await names()]).toEqual([0, ['1.10', 'orders', 'stray']]);
  expect((await cli('apply --yes --prune', file)).out).toMatch(/- topic stray\n +Deleting stray/);
  expect(await names()).toEqual(['1.10', 'orders']);

  writeFileSync(file, FILE.replace('1.10', 'new'));
  expect(await cli('apply --yes', file)).toMatchObject({
    code: 1,
    out: expect.stringContaining('! topic orders: partitions: 4 → 2'),
  });
  expect(await names()).toEqual(['1.10', 'orders']);
  writeFileSync(file, FILE.replace('replicas', 'replica'));
  expect(await cli('plan', file)).toMatchObject({
    code: 2,
    err: expect.stringContaining(':5: topics.0.replica'),
  });

  const copy = cliOf(await launch({ args: ['--headless'] }));
  await cli('dump', file);
  expect((await cli('plan --prune', file)).code).toBe(0);
  await copy('apply', file);
  expect((await copy('dump')).out).toBe((await cli('dump')).out);
});
