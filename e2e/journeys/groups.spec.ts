import {
  button,
  choose,
  confirm,
  dialog,
  fact,
  field,
  goTo,
  heading,
  link,
  rows,
  submit,
  visit,
} from './support/console';
import { cluster, expect, test } from './support/test';

const values = (...list) => list.map((value) => ({ value }));

test('a group is paused, reset with an undo, and deleted, whatever its id', async ({
  page,
  kafka,
  sluice,
}) => {
  const id = 'dc-1/pay.ments %2F?#é';
  await sluice.api.call('topic.create', { cluster, body: { name: 'orders' } });
  await kafka.publish('orders', values('one', 'two'));
  const member = await kafka.join(id, 'orders');
  await expect.poll(() => member.received).toEqual(['one', 'two']);

  await visit(page, '/clusters/local/consumers');
  await link(page, id).click();
  await expect(heading(page)).toHaveText(id);
  await visit(page, page.url());
  await expect(heading(page)).toHaveText(id);
  await expect(rows(page, 'Partitions of this group')).toContainText('journey on');

  await button(page, 'Pause').click();
  await expect(button(page, 'Resume')).toBeVisible();
  await kafka.publish('orders', values('three'));
  await expect(fact(page, 'Lag')).toHaveText('1');
  expect(member.received).toHaveLength(2);
  await button(page, 'Resume').click();
  await expect.poll(() => member.received).toHaveLength(3);

  await button(page, 'Reset offsets').click();
  await field(page, 'Move to').selectOption('earliest');
  await expect(dialog(page)).toContainText(/It reads 3 messages again.*pauses the group/);
  await submit(page, 'Reset offsets');
  await expect.poll(() => member.received.slice(3)).toEqual(['one', 'two', 'three']);
  await visit(page, page.url());

  await member.leave();
  await button(page, 'Reset offsets').click();
  await field(page, 'Move to').selectOption('earliest');
  await expect(dialog(page)).toContainText(/It reads 3 messages again.*3 back/);
  await submit(page, 'Reset offsets');
  await expect(fact(page, 'Lag')).toHaveText('3');
  await button(page, 'Undo').click();
  await expect(fact(page, 'Lag')).toHaveText('0');

  await choose(page, 'Delete group');
  await confirm(page, 'Delete group', id);
  await expect(page.getByText('No consumers yet')).toBeVisible();
});

test('a wide group lists its partitions by the page, furthest behind first', async ({
  page,
  kafka,
  sluice,
}) => {
  await sluice.api.call('topic.create', { cluster, body: { name: 'wide', partitions: 103, replicas: 1 } });
  await kafka.publish('wide', [{ partition: 102, value: 'unread' }]);
  await kafka.commit(
    'billing',
    'wide',
    Array.from({ length: 103 }, (_, partition) => ({ partition, offset: '0' })),
  );
  await expect.poll(async () => (await sluice.api.call('group.list', { cluster })).groups[0]?.lag).toBe(1);

  await visit(page, '/clusters/local/groups/billing');
  const ids = rows(page, 'Partitions of this group').locator('td:nth-child(2)');
  await expect(page.getByText('1–100 of 103 partitions')).toBeVisible();
  await expect(ids.first()).toHaveText('102');
  await button(page, 'Topic').click();
  await button(page, 'Next page').click();
  await expect(ids).toHaveText(['100', '101', '102']);
});

test('a page for lag leads to the poison message, which is copied aside and skipped', async ({
  page,
  kafka,
  sluice,
}) => {
  test.slow();
  for (const name of ['orders', 'orders.dead'])
    await sluice.api.call('topic.create', { cluster, body: { name } });
  const member = await kafka.join('billing', 'orders', (value) => value !== 'poison');
  // Only a group that has been seen at work can be told from one that commits rarely.
  const working = setInterval(() => kafka.publish('orders', values('fine')), 500);
  await expect.poll(() => member.received.length).toBeGreaterThan(6);
  clearInterval(working);
  await kafka.publish('orders', values('poison', 'next'));

  await test.step('is it real, since when, and will it clear?', async () => {
    await visit(page, '/clusters');
    await expect(page.locator('main li')).toContainText(/Critical|Warning/, { timeout: 90_000 });
    await link(page.locator('main li'), 'Local broker').click();
    await link(page.getByRole('region', { name: 'Findings' }), 'Group billing').click();
    await expect(page.getByText('Stuck.', { exact: true })).toBeVisible();
    await expect(fact(page, 'Lag')).toHaveText('2');
    await expect(fact(page, 'Oldest unread')).toHaveText(/\d+[sm]/);
    await expect(rows(page, 'Partitions of this group')).toContainText(/journey on.*Stuck/);
  });

  await test.step('a link keeps the range, and a zoom', async () => {
    await button(page, '1h').click();
    await expect(page).toHaveURL(/range=1h/);
    await visit(page, page.url());
    await expect(button(page, '1h')).toHaveAttribute('aria-pressed', 'true');
    const chart = page.getByRole('img', { name: /^Lag:/ }).locator('svg');
    await chart.hover({ position: { x: 300, y: 80 } });
    await expect(page.locator('.recharts-tooltip-cursor')).toHaveCount(3);
    await page.mouse.down();
    await chart.hover({ position: { x: 500, y: 80 } });
    await expect(page.locator('.recharts-reference-area')).toBeVisible();
    await page.mouse.up();
    await expect(page).toHaveURL(/start=.*end=/);
  });

  await test.step('open the message, and copy it aside', async () => {
    await link(page, 'Open the message').click();
    await expect(page.getByRole('group', { name: 'Value', exact: true })).toHaveText('poison');
    await expect(page.getByText(/^Group billing\. It has made no progress/)).toBeVisible();
    await button(page, 'Edit and resend').click();
    await field(dialog(page), 'Topic').fill('orders.dead');
    await submit(page, 'Publish');
    const { messages } = await sluice.api.call('message.browse', { cluster, topic: 'orders.dead' });
    expect(messages).toMatchObject([{ key: null, value: 'poison' }]);
    await link(page.getByRole('list', { name: 'Consumers' }), 'billing').click();
  });

  await test.step('skip it from its finding, while the member runs', async () => {
    await goTo(page, 'Overview');
    await button(page.getByRole('region', { name: 'Findings' }), 'Skip the message').click();
    await expect(dialog(page)).toContainText(/skips 1 message.*pauses the group/);
    await submit(page, 'Skip message');
    await expect(page.getByText('Reset billing. It skips 1 message.')).toBeVisible();
    const billing = await sluice.api.call('group.get', { cluster, group: 'billing' });
    expect(billing).toMatchObject({ paused: false, clientCount: 1 });
    // This client stops reading a partition for good once its handler has failed.
    await member.leave();
    const restarted = await kafka.join('billing', 'orders');
    await expect.poll(() => restarted.received).toEqual(['next']);
    await visit(page, '/clusters/local/groups/billing');
    await expect(fact(page, 'Lag')).toHaveText('0');
  });
});
