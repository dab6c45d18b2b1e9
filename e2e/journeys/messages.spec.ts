import { readFile } from 'node:fs/promises';
import { button, choose, dialog, field, openTab, rows, submit, visit } from './support/console';
import { cluster, expect, test } from './support/test';

test.use({ timezoneId: 'Asia/Kolkata' });

const ORDER = '73314510714175489';
const BULK = 'Replay or export';

async function createTopics(sluice, ...names) {
  for (const name of names) await sluice.api.call('topic.create', { cluster, body: { name, partitions: 2 } });
}

async function contentsOf(sluice, topic) {
  const { messages } = await sluice.api.call('message.browse', {
    cluster,
    topic,
    query: { from: 'earliest' },
  });
  return messages.map(({ key, value, headers }) => JSON.stringify({ key, value, headers })).sort();
}

async function search(page, text) {
  await page.getByRole('searchbox').fill(text);
  await page.keyboard.press('Enter');
}

test('did that order arrive, and was it consumed?', async ({ page, sluice, kafka, nsq }) => {
  await createTopics(sluice, 'orders');
  await sluice.api.call('channel.create', { cluster, topic: 'orders', body: { name: 'shipping' } });
  const billing = await nsq.subscribe('orders', 'billing');
  const others = Array.from({ length: 999 }, (_, id) => ({ value: `{"id":${id}}` }));
  await kafka.publish('orders', others.toSpliced(500, 0, { key: 'eu', value: `{"id":${ORDER}}` }));
  await expect.poll(() => billing.received.length).toBe(1000);

  await visit(page, '/clusters/local/topics/orders?tab=messages');
  await search(page, ORDER);
  await expect(page.getByText(/1 match in 1,000 of 1,000 messages.*The search is complete/)).toBeVisible();

  // A time copied from the table means the same in the form.
  const found = rows(page, 'Messages');
  const time = await found.locator('time').textContent();
  await field(page, 'Start from').selectOption('From a time');
  await field(page, 'From (UTC+05:30)').fill(time);
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(/from=\d{4}/);
  expect(new URL(page.url()).searchParams.get('from')).toBe(
    await found.locator('time').getAttribute('datetime'),
  );

  await found.click();
  await expect(page).toHaveURL(/message=/);
  await visit(page, page.url());
  await expect(page.getByRole('group', { name: 'Value', exact: true })).toContainText(`"id": ${ORDER}`);
  const consumers = page.getByRole('list', { name: 'Consumers' }).getByRole('listitem');
  await expect(consumers.filter({ hasText: 'billing' })).toContainText('Past it');
  await expect(consumers.filter({ hasText: 'shipping' })).toContainText('Not yet read');

  await page.keyboard.press('Escape');
  await openTab(page, 'Live tail');
  await expect(page.getByText('Listening')).toBeVisible();
  await expect(page.getByText('Waiting for a message that matches')).toBeVisible();
  await expect(page.getByText('first message')).toHaveCount(0);
  await nsq.publish('orders', 'another order', `refund ${ORDER}`);
  await expect(rows(page, 'Live messages')).toHaveText([/refund/]);
});

test('dead letters are grouped by error, tested, and replayed byte for byte', async ({
  page,
  sluice,
  kafka,
}) => {
  await createTopics(sluice, 'orders', 'orders.dead');
  const letter = (index, error) => ({
    key: `order-${index}`,
    value: Buffer.from([0xff, index]),
    headers: { error, 'origin-partition': Buffer.from([0, 0, 1, 2]) },
  });
  await kafka.publish(
    'orders.dead',
    Array.from({ length: 6 }, (_, index) => letter(index, index % 3 ? 'Timeout' : 'BadCard')),
  );

  await visit(page, '/clusters/local/topics/orders.dead?tab=messages');
  await rows(page, 'Messages').first().click();
  await expect(page.getByRole('list', { name: 'Headers' })).toContainText('int32 258');
  await page.keyboard.press('Escape');
  await button(page, 'Group by').click();
  await button(page, 'headers["error"]').click();
  await button(page, 'Timeout').click();
  await expect(field(page, 'Expression')).toHaveValue('headers["error"] == "Timeout"');
  await expect(rows(page, 'Messages')).toHaveCount(4);

  await choose(page, 'Replay to a topic', BULK);
  await field(page, 'To topic').fill('orders');
  // Slow enough that the job is still running when it is cancelled.
  await field(page, 'Messages a second').fill('0.1');
  await expect(dialog(page)).toContainText('4 messages');
  await expect(page.getByLabel('Send one as a test')).toBeChecked();
  await button(page, 'Start replay').dblclick();

  const jobs = page.getByRole('list', { name: 'Replays' }).getByRole('listitem');
  await expect(jobs).toContainText('Waiting for you');
  expect(await contentsOf(sluice, 'orders')).toHaveLength(1);
  await expect(button(jobs, 'Cancel')).toBeVisible();
  await button(jobs, 'Send the rest').click();
  await expect(jobs).toContainText('Running');
  await button(jobs, 'Cancel').click();
  await button(jobs, 'Resume').click();
  await expect(jobs).toContainText('Done', { timeout: 60_000 });
  await expect(jobs).toHaveCount(1);
  const timeouts = (await contentsOf(sluice, 'orders.dead')).filter((text) => text.includes('Timeout'));
  expect(await contentsOf(sluice, 'orders')).toEqual(timeouts);
});

test('null, empty and binary differ, and survive a resend, an export and an import', async ({
  page,
  sluice,
}) => {
  await createTopics(sluice, 'source', 'resent', 'imported');
  const headers = [
    { name: 'hop', value: 'a' },
    { name: 'hop', value: null },
    { name: 'raw', value: { base64: '/wA=' } },
  ];
  const messages = [
    { key: null, value: '' },
    { key: '', value: null },
    { key: 'two\nlines', value: 'null\r\n', headers },
  ].map((message) => ({ ...message, partition: 0 }));
  await sluice.api.call('message.publish', { cluster, topic: 'source', body: { messages } });

  await visit(page, '/clusters/local/topics/source?tab=messages&from=earliest');
  await expect(rows(page, 'Messages')).toHaveText([/no keyempty/, /emptytombstone/, /linesnull/]);
  for (const offset of [0, 1, 2]) {
    await rows(page, 'Messages').nth(offset).getByRole('button').click();
    await button(
      page.getByRole('region', { name: `Partition 0, offset ${offset}` }),
      'Edit and resend',
    ).click();
    await field(dialog(page), 'Topic').fill('resent');
    await submit(page, 'Publish');
  }
  expect(await contentsOf(sluice, 'resent')).toEqual(await contentsOf(sluice, 'source'));

  await page.keyboard.press('Escape');
  const download = page.waitForEvent('download');
  await choose(page, 'Export as JSON Lines', BULK);
  const exported = await readFile(await (await download).path());

  await visit(page, '/clusters/local/topics/imported?tab=messages');
  await choose(page, 'Import a file', BULK);
  const upload = (name, buffer) =>
    field(page, 'File').setInputFiles({ name, mimeType: 'text/plain', buffer });
  await upload('broken.jsonl', Buffer.concat([exported, Buffer.from('{"value":\n')]));
  await expect(dialog(page).getByRole('alert')).toContainText(/line 4/i);
  await upload('export.jsonl', exported);
  await submit(page, 'Publish messages');
  await expect(rows(page, 'Messages')).toHaveCount(3);
  expect(await contentsOf(sluice, 'imported')).toEqual(await contentsOf(sluice, 'source'));
});
