import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { sluiceBin } from '../support/sluice';
import { checkedApi, expect, numbered, openEvents, test } from './support';

const run = (...args) => promisify(execFile)(process.execPath, [sluiceBin, ...args]);
const portOf = (address) => address.split(':').at(-1);

test('a taken port or a locked directory ends the start with the flag to change', async ({
  sluice,
  launch,
}) => {
  const taken = {
    '--port': portOf(sluice.url),
    '--nsq-port': portOf(sluice.addresses.nsq),
    '--data-dir': sluice.dataDirectory,
  };
  for (const [flag, value] of Object.entries(taken)) {
    await expect(launch({ args: ['--headless', flag, value] })).rejects.toThrow(
      new RegExp(`^Sluice exited with 1:\\nsluice: [^\\n]*${flag}\\b[^\\n]*\\n$`),
    );
  }
});

test('SIGTERM stops it cleanly with streams open, and nothing is lost', async ({ launch }) => {
  const sluice = await launch();
  const api = checkedApi(sluice);
  await api('topic.create', { body: { name: 'kept' } });
  await api('message.publish', { topic: 'kept', body: numbered(3) });
  await openEvents(sluice, 'live.watch', {});
  await openEvents(sluice, 'message.tail', { topic: 'kept' });
  // A stop that takes over three seconds exits with 1.
  expect(await sluice.kill('SIGTERM')).toBe(0);
  await sluice.start();
  expect((await api('topic.get', { topic: 'kept' })).messages).toBe(3);
  expect((await api('audit.list')).entries.map(({ action }) => action)).toEqual([
    'message.tail',
    'message.publish',
    'topic.create',
  ]);
  expect(sluice.output()).not.toContain('"level":"error"');
});

test('`sluice backup` writes a copy that starts as a data directory', async ({ launch }) => {
  const sluice = await launch({ args: ['--headless'] });
  await checkedApi(sluice)('topic.create', { body: { name: 'saved' } });
  await checkedApi(sluice)('message.publish', { topic: 'saved', body: numbered(3) });
  const copy = join(sluice.dataDirectory, '..', 'copy');
  expect((await run('backup', copy, '--port', portOf(sluice.url))).stdout).toContain(copy);
  const restored = await launch({ args: ['--headless', '--data-dir', copy] });
  expect((await checkedApi(restored)('message.browse', { topic: 'saved' })).messages).toHaveLength(3);
  await restored.stop();
});

test('under a base path, pages, assets, the API and streams all keep the prefix', async ({
  launch,
  page,
}) => {
  const sluice = await launch({ args: ['--base-path', '/ops/queues'] });
  const strays = [];
  page.on(
    'response',
    (response) =>
      (response.status() >= 400 || !response.url().startsWith(sluice.url)) && strays.push(response.url()),
  );
  await page.goto(sluice.url);
  await page.getByRole('link', { name: 'Topics', exact: true }).first().click();
  await expect(page).toHaveURL(`${sluice.url}/clusters/local/topics`);
  await checkedApi(sluice)('topic.create', { body: { name: 'prefixed' } });
  await expect(page.getByText(/^(prefixed|1 new)/).first()).toBeVisible();
  expect(strays).toEqual([]);
  expect((await fetch(`${sluice.url}/healthz`)).status).toBe(200);
});
