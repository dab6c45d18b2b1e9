import { button, dialog, fact, field, heading, link, rows, submit, visit } from './support/console';
import { cluster, expect, test } from './support/test';

test('the console works by keyboard alone', async ({ page, nsq }) => {
  for (const topic of ['apples', 'pears', 'plums']) await nsq.publish(topic, 'one');
  await visit(page, '/clusters/local');
  await page.keyboard.type('?');
  await expect(dialog(page)).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('main')).toBeFocused();
  await page.keyboard.type('gt');
  await expect(rows(page, 'Topics')).toHaveCount(3);
  await page.keyboard.type('jjjk');
  await page.keyboard.press('Enter');
  await expect(heading(page)).toHaveText('pears');

  await button(page, 'More actions').press('Enter');
  await expect(page.getByRole('menuitem').first()).toBeFocused();
  await page.keyboard.press('End');
  await expect(page.getByRole('menuitem', { name: 'Delete topic' })).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(dialog(page).getByLabel('to confirm')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(button(page, 'More actions')).toBeFocused();

  // Enter comes before the server's answer, while the list still holds other names.
  await page.keyboard.press('Control+k');
  await expect(page.getByRole('option', { name: 'apples' })).toBeAttached();
  let answer;
  const entered = new Promise((resolve) => (answer = resolve));
  await page.route(/text=plu$/, (route) => entered.then(() => route.continue()));
  await page.keyboard.insertText('plu');
  await page.keyboard.press('Enter');
  answer();
  await expect(heading(page)).toHaveText('plums');

  await page.keyboard.type('gt');
  await expect(heading(page)).toHaveText('Topics');
  await page.keyboard.type('/app');
  await expect(rows(page, 'Topics')).toHaveText([/apples/]);
  await expect(page).toHaveURL(/search=app/);
  await page.keyboard.press('Escape');
  await page.keyboard.type('j');
  await expect(link(page, 'apples')).toBeFocused();
});

test('an Enter that is held opens a dialog, and does not confirm it', async ({ page, nsq }) => {
  await nsq.publish('apples', 'one');
  await visit(page, '/clusters/local/topics/apples');
  await button(page, 'More actions').press('Enter');
  await expect(page.getByRole('menuitem', { name: 'Add partitions' })).toBeFocused();
  await page.keyboard.down('Enter');
  await expect(button(dialog(page), 'Add partitions')).toBeEnabled();
  await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');
  await field(dialog(page), 'Total partitions').fill('5');
  await submit(page, 'Add partitions');
  await expect(fact(page, 'Partitions')).toHaveText('5');
});

test('rows keep their places when the ranking reverses, until they are re-sorted', async ({ page, nsq }) => {
  await nsq.publish('first', 'a', 'b');
  await nsq.publish('second', 'a');
  await visit(page, '/clusters/local/topics?sort=-backlog');
  const topics = rows(page, 'Topics');
  await expect(topics).toHaveText([/^first/, /^second/]);
  // The order settles with the first fresh answer.
  await nsq.publish('first', 'c');
  await expect(topics.first().getByRole('cell', { name: '3', exact: true })).not.toHaveCount(0);

  await nsq.publish('second', 'b', 'c', 'd');
  await expect(button(page, 'Re-sort')).toBeVisible();
  await expect(topics).toHaveText([/^first/, /^second/]);
  await button(page, 'Re-sort').click();
  await expect(topics).toHaveText([/^second/, /^first/]);

  await topics.first().hover();
  await nsq.publish('third', 'a');
  await expect(button(page, '1 new')).toBeVisible();
  await expect(topics).toHaveCount(2);

  // Coming back a minute later, the order is the current one and not the one that was left.
  await link(page, 'first').click();
  await expect(heading(page)).toHaveText('first');
  await nsq.publish('first', 'd', 'e');
  await expect(fact(page, 'Messages')).toHaveText('5');
  await page.clock.setSystemTime(Date.now() + 60_000);
  await page.goBack();
  await expect(topics).toHaveText([/^first/, /^second/, /^third/]);
});

test('long lists are paged, and render only the rows in view', async ({ page, sluice }) => {
  await sluice.api.call('topic.create', { cluster, body: { name: 'wide', partitions: 250 } });
  await visit(page, '/clusters/local/topics/wide?tab=partitions');
  await page.getByRole('group', { name: 'Partitions' }).press('End');
  await expect(link(page, '99')).toBeVisible();
  expect(await rows(page, 'Partitions').count()).toBeLessThan(60);

  await visit(page, '/clusters/local/nodes');
  await button(page, '250 partitions').click();
  await button(page, 'Next page').click();
  await expect(rows(page, 'Partitions by nodes').first()).toContainText('wide100');
});

test.describe('on a phone', () => {
  test.use({
    viewport: { width: 390, height: 800 },
    settings: { config: { local: { environment: 'production' } } },
  });

  test('the cluster is named, and tables keep what matters in view', async ({ page, nsq }) => {
    await nsq.publish('orders', 'one');
    await visit(page, '/clusters/local/topics/orders');
    await expect(page.getByText('On Local broker production')).toBeVisible();
    await visit(page, '/clusters/local/nodes');
    for (const header of ['Safe to stop', 'Start or stop'])
      await expect(page.getByRole('columnheader', { name: header })).toBeInViewport({ ratio: 0.99 });
  });
});

test.describe('under a base path, read-only', () => {
  test.use({ settings: { args: ['--base-path', '/ops/queues', '--read-only'] } });

  test('links, streams and calls keep the prefix, and actions say why they are off', async ({
    page,
    sluice,
    nsq,
  }) => {
    await nsq.publish('orders', 'one');
    await visit(page, new URL('/ops/queues/clusters/local/topics', sluice.url).href);
    await expect(button(page, 'Create topic')).toBeDisabled();
    await expect(button(page, 'Create topic')).toHaveAccessibleDescription(/read-only/);
    await button(page, 'Create topic').press('Enter');
    await expect(page.getByRole('region', { name: 'Notifications' })).toHaveText(/read-only/);
    await link(page, 'orders').click();
    await expect(page).toHaveURL(/\/ops\/queues\/clusters\/local\/topics\/orders$/);
    await nsq.publish('orders', 'two');
    await expect(fact(page, 'Messages')).toHaveText('2');
    await page.getByRole('tab', { name: 'Messages' }).click();
    await expect(rows(page, 'Messages')).toHaveCount(2);
  });
});

test('twenty windows all follow a tail over HTTP/1.1', async ({ context, sluice, nsq }) => {
  test.slow();
  await sluice.api.call('topic.create', { cluster, body: { name: 'orders' } });
  const windows = [];
  while (windows.length < 20) {
    windows.push(await context.newPage());
    await windows.at(-1).goto('/clusters/local/topics/orders?tab=tail');
    await expect(windows.at(-1).getByText('Listening', { exact: true })).toBeVisible();
  }
  await nsq.publish('orders', 'for everybody');
  for (const page of windows) await expect(page.getByText('for everybody')).toBeVisible();
});
