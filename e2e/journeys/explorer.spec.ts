import { button, choose, dialog, fact, field, openTab, rows, submit, visit } from './support/console';
import { expectAccessible, searchFor, START_MS, stageOrders } from './support/messages';
import { cluster, expect, test } from './support/test';

test.use({ timezoneId: 'UTC' });

const ORDERS = '/clusters/local/topics/orders?tab=messages';
const status = (page, text) => expect(page.getByRole('status').filter({ hasText: text })).toBeVisible();

test.beforeEach(({ sluice, kafka }) => stageOrders(sluice, cluster, kafka.publish));

test('a search finds what the eye sees, and names a near miss', async ({ page }) => {
  await visit(page, ORDERS);
  await searchFor(page, 'Malmö');
  await status(page, /^20 matches .* The search is complete/);
  await expect(rows(page, 'Messages').first().locator('mark')).toHaveText('Malmö');

  await searchFor(page, 'malmö');
  await expect(page.getByText('Recent messages hold this text in another case.')).toBeVisible();
  await button(page, 'Correct it and search').click();
  await expect(button(page, 'Ignore case')).toHaveAttribute('aria-pressed', 'true');
  await status(page, /^20 matches/);

  await page.getByRole('searchbox').fill('order-1\\d"');
  await button(page, 'Regular expression').click();
  await status(page, /^10 matches/);
  await rows(page, 'Messages').first().click();
  await expect(page.getByRole('group', { name: 'Value', exact: true }).locator('mark')).toHaveText(
    'order-19"',
  );
  await page.keyboard.press('Escape');

  await page.getByRole('searchbox').fill('');
  await button(page, 'Filters').click();
  await field(page, 'Expression').fill('key != "" && value.to');
  await expect(page.locator('datalist option[value=\'key != "" && value.total\']')).toHaveCount(1);
  await field(page, 'Expression').fill('value.total == "7"');
  await page.keyboard.press('Enter');
  await expect(page.getByText('value.total is a number in recent messages')).toBeVisible();
  await button(page, 'Correct it and search').click();
  await expect(field(page, 'Expression')).toHaveValue('value.total == 7');
  await expect(rows(page, 'Messages')).toHaveCount(1);
});

test('the histogram narrows the range, and a field becomes a column, a filter and a saved search', async ({
  page,
}) => {
  await visit(page, ORDERS);
  await expect(page.getByText('Counted all: 60 messages.')).toBeVisible();
  await expectAccessible(page);
  const bars = page.getByRole('application', { name: /^Histogram/ }).locator('> span');
  // The orders are a minute apart, and each bar is half a minute.
  await bars.nth(20).dragTo(bars.nth(39));
  await expect(rows(page, 'Messages')).toHaveCount(10);
  expect(new URL(page.url()).searchParams.get('from')).toBe(new Date(START_MS + 600_000).toISOString());
  await button(page, 'Any time').click();

  await rows(page, 'Messages').filter({ hasText: 'order-57' }).click();
  await button(page, 'Column for value.address.city').click();
  await expectAccessible(page);
  await button(page, 'Filter by value.address.city').click();
  await expect(rows(page, 'Messages')).toHaveCount(20);
  await expect(page.getByRole('columnheader', { name: 'value.address.city' })).toBeVisible();
  await expect(rows(page, 'Messages').first().getByRole('cell').nth(4)).toHaveText('Malmö');

  await choose(page, 'Save or delete a search', 'Saved searches');
  await field(page, 'Name').fill('Sweden');
  await page.getByLabel('Share it').check();
  await submit(page, 'Save');
  await visit(page, ORDERS);
  await choose(page, 'Sweden, shared by', 'Saved searches');
  await expect(rows(page, 'Messages')).toHaveCount(20);
  await expect(page.getByRole('columnheader', { name: 'value.address.city' })).toBeVisible();
});

test('messages are counted by a field, a row is replayed, and the topic has a profile', async ({ page }) => {
  await visit(page, ORDERS);
  await button(page, 'Group by').click();
  await button(page, 'value.address.city').click();
  await field(page, 'Sum, minimum and maximum of').fill('value.total');
  await button(page, 'Count').click();
  await button(page, 'Sum').click();
  await expect(rows(page, 'Messages by value.address.city')).toHaveText([
    /^Porto2033%610259/,
    /^Lyon2033%590158/,
    /^Malmö2033%570057/,
  ]);
  await expectAccessible(page);

  await rows(page, 'Messages by value.address.city')
    .last()
    .getByRole('button', { name: 'Replay these 20' })
    .click();
  await field(page, 'To topic').fill('shipments');
  await expect(dialog(page)).toContainText('Messages with value.address.city == "Malmö", in the whole topic');
  await expect(dialog(page)).toContainText('This copies 20 messages');
  await page.keyboard.press('Escape');

  await button(page, 'Profile').click();
  await expect(rows(page, 'Messages by Key').first()).toContainText(/^hot30/);
  await expect(fact(page, 'Different keys')).toHaveText('31');
  await expect(fact(page, 'Tombstones')).toHaveText('0');
  await expectAccessible(page);
});

test('an id is followed across topics, and two messages are compared', async ({ page, sluice, kafka }) => {
  await sluice.api.call('channel.create', { cluster, topic: 'shipments', body: { name: 'labels' } });
  await kafka.publish('shipments', [
    { value: 'packed order-42', timestamp: `${START_MS + 42 * 60_000 + 1500}` },
  ]);
  await visit(page, ORDERS);
  await button(page, 'Follow an id').click();
  await searchFor(page, 'order-42');
  await field(page, 'Another topic').fill('shipments');
  await button(page, 'Add').click();
  await expect(page.getByRole('list', { name: 'Timeline' }).getByRole('listitem')).toHaveText([
    /^orders.*order-42.*Nothing reads this topic/,
    /^shipments.*2s later.*packed order-42.*labels: not yet read/,
  ]);
  await expectAccessible(page);

  await visit(page, ORDERS);
  await rows(page, 'Messages').filter({ hasText: 'order-58' }).click();
  await button(page, 'Compare').click();
  await page.keyboard.press('Escape');
  await rows(page, 'Messages').filter({ hasText: 'order-52' }).click();
  await page.getByRole('button', { name: /^Compare with/ }).click();
  await expect(rows(dialog(page), 'Differences')).toHaveText([
    'value.id"order-58""order-52"',
    'value.total5852',
  ]);
  await expectAccessible(page);
});

test('a link does not narrow the next search, and a replay sends what was typed and shown', async ({
  page,
  sluice,
  kafka,
}) => {
  await visit(page, `${ORDERS}&at=1-3&message=1-3`);
  await expect(page.getByText('The link starts this list in partition 1, from offset 3')).toBeVisible();
  await page.keyboard.press('Escape');
  await searchFor(page, 'Lyon');
  await status(page, /^20 matches in 60 of 60 .* The search is complete/);

  await page.getByRole('searchbox').fill('order-7');
  await choose(page, 'Replay to a topic', 'Replay or export');
  await field(page, 'To topic').fill('shipments');
  await expect(dialog(page)).toContainText('Messages with the text “order-7”');
  await expect(dialog(page)).toContainText('This copies 1 message ');
  await kafka.publish('orders', Array(40).fill({ value: 'order-7 again' }));
  await button(page, 'Start replay').click();
  await expect(page.getByRole('list', { name: 'Replays' })).toContainText('Copied 1 message ');

  await sluice.api.call('topic.create', {
    cluster,
    body: { name: 'small', config: { 'max.message.bytes': '1024' } },
  });
  await kafka.publish('orders', [{ value: 'x'.repeat(2000) }]);
  await sluice.api.call('job.copy', {
    cluster,
    topic: 'orders',
    body: { destination: { cluster, topic: 'small' } },
  });
  await expect(
    page.getByText(/The destination refuses the message at partition \d, offset \d+/),
  ).toBeVisible();
  await button(page, 'Skip it and go on').click();
  await expect(page.getByText(/Copied 100 messages .* Skipped 1 message/)).toBeVisible();
});

test('a table is imported with a key column, and what Windows wrote is edited as text', async ({
  page,
  sluice,
}) => {
  await visit(page, '/clusters/local/topics/shipments?tab=messages');
  await choose(page, 'Import a file', 'Replay or export');
  const buffer = Buffer.from('Parcels;;\r\n\r\nid;to;note\r\n007;Malmö;"two\r\nlines"\r\n');
  await field(page, 'File').setInputFiles({ name: 'parcels.csv', mimeType: 'text/csv', buffer });
  await field(page, 'Key column').selectOption('id');
  await expect(rows(dialog(page), 'The first messages')).toHaveText([
    '4007{"id":"007","to":"Malmö","note":"two\\r\\nlines"}',
  ]);
  await expect(field(page, 'Place keys with')).toBeVisible();
  await expectAccessible(page);
  await submit(page, 'Publish messages');

  const value = '\uFEFF{\r\n  "n": 1\r\n}';
  const target = { cluster, topic: 'shipments' };
  await sluice.api.call('message.publish', {
    ...target,
    body: { messages: [{ key: '007', value, partition: 2 }] },
  });
  await button(page, 'Search').click();
  await rows(page, 'Messages').filter({ hasText: '"n": 1' }).click();
  await expect(button(page, 'JSON')).toBeVisible();
  await button(page, 'Edit and resend').click();
  await field(page, 'The value is').selectOption('Base64');
  await expect(field(dialog(page), 'Value')).toHaveValue(Buffer.from(value).toString('base64'));
  await field(page, 'The value is').selectOption('Text');
  await submit(page, 'Publish');
  await button(page, 'Edit and resend').click();
  await field(dialog(page), 'Value').fill('{\n  "n": 2\n}');
  await submit(page, 'Publish');
  const { messages } = await sluice.api.call('message.browse', {
    ...target,
    query: { partition: 2, limit: 3 },
  });
  expect(messages.map((message) => message.value)).toEqual(['{\r\n  "n": 2\r\n}', value, value]);
});

test('the tail holds without pausing the topic, and reconnects after a restart', async ({ page, sluice }) => {
  const publish = (value) =>
    sluice.api.call('message.publish', { cluster, topic: 'shipments', body: { messages: [{ value }] } });
  await visit(page, '/clusters/local/topics/shipments');
  await openTab(page, 'Live tail');
  await expect(page.getByText('Listening')).toBeVisible();
  await expect(button(page, 'Pause topic')).toBeVisible();
  await button(page, 'Hold').click();
  await publish('first');
  await expect(button(page, '1 new')).toBeVisible();
  await expect(rows(page, 'Live messages')).toHaveCount(0);
  await button(page, 'Hold').click();
  await expect(rows(page, 'Live messages')).toHaveText([/first/]);

  await sluice.restart();
  await expect(page.getByText(/The tail was disconnected once between/)).toBeVisible();
  await publish('second');
  await expect(rows(page, 'Live messages')).toHaveText([/second/, /first/]);
});

test('while the registry fails, the publish form does not send plain text unasked', async ({ page }) => {
  await page.route('**/formats', async (route) => {
    const formats = await (await route.fetch()).json();
    await route.fulfill({ json: { ...formats, problem: 'The schema registry answered with status 500' } });
  });
  await visit(page, ORDERS);
  await button(page, 'Publish').click();
  await field(dialog(page), 'Value').fill('{"id":1}');
  await expect(button(dialog(page), 'Publish')).toBeDisabled();
  await page.getByLabel('Send it as typed all the same').check();
  await submit(page, 'Publish');
});
