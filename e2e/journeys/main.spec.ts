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
  openTab,
  rows,
  submit,
  visit,
} from './support/console';
import { expect, test } from './support/test';

test('an operator runs a topic from creation to deletion, and its clients see each effect', async ({
  page,
  nsq,
  sluice,
}) => {
  const toTopic = () => link(page.getByRole('navigation', { name: 'Breadcrumb' }), 'orders').click();
  let hold = false;
  let billing;

  await test.step('an empty console says how to begin', async () => {
    await visit(page, '/');
    await expect(page.getByText(`http://${sluice.addresses.nsqHttp}/pub?topic=hello`)).toBeVisible();
  });

  await test.step('create a topic and a channel', async () => {
    await goTo(page, 'Topics');
    await button(page, 'Create topic').click();
    await field(page, 'Name').fill('no spaces');
    await expect(field(page, 'Name')).toHaveAccessibleDescription(/Use 1 to 249 letters/);
    await field(page, 'Name').fill('orders');
    await field(page, 'Partitions').fill('3');
    await submit(page, 'Create topic');
    await expect(fact(page, 'Partitions')).toHaveText('3');
    await button(page, 'Create channel').click();
    await field(page, 'Name').fill('billing');
    await submit(page, 'Create channel');
  });

  await test.step('messages show in the tail, and the depth rises', async () => {
    await openTab(page, 'Live tail');
    await expect(page.getByText('Listening')).toBeVisible();
    for (const body of ['one', 'two', '<b>three</b>']) await nsq.publish('orders', body);
    await expect(rows(page, 'Live messages')).toHaveCount(3);
    await expect(page.getByText('<b>three</b>')).toBeVisible();
    await openTab(page, 'Summary');
    await link(page, 'billing').click();
    await expect(fact(page, 'Depth')).toHaveText('3');
  });

  await test.step('a paused channel delivers nothing until it is resumed', async () => {
    await button(page, 'Pause').click();
    await expect(button(page, 'Resume')).toBeVisible();
    billing = await nsq.subscribe('orders', 'billing', (message) => hold || message.finish());
    await expect(rows(page, 'Clients')).toHaveCount(1);
    expect(billing.received).toEqual([]);
    await button(page, 'Resume').click();
    await expect.poll(() => billing.received.toSorted()).toEqual(['<b>three</b>', 'one', 'two']);
    await expect(fact(page, 'Depth')).toHaveText('0');
  });

  await test.step('requeue one of two messages in flight', async () => {
    hold = true;
    await nsq.publish('orders', 'slow', 'slower');
    await openTab(page, 'In flight');
    await expect(rows(page, 'In flight')).toHaveCount(2);
    await expect.poll(() => billing.received).toHaveLength(5);
    hold = false;
    await rows(page, 'In flight').filter({ hasText: 'slower' }).getByRole('checkbox').check();
    await button(page, 'Requeue 1 selected').click();
    await submit(page, 'Requeue');
    await expect.poll(() => billing.received.slice(3).toSorted()).toEqual(['slow', 'slower', 'slower']);
    await expect(page.getByRole('tab', { name: 'In flight' })).toHaveText('In flight1');
  });

  await test.step('a paused topic holds back what is published', async () => {
    await toTopic();
    await expect(heading(page)).toHaveText('orders');
    await button(page, 'Pause topic').click();
    await expect(button(page, 'Resume')).toBeVisible();
    await button(page, 'Publish').click();
    await field(page, 'Value').fill('held');
    await submit(page, 'Publish');
    await expect(page.getByText('1 held by the topic')).toBeVisible();
    expect(billing.received).not.toContain('held');
    await button(page, 'Resume').click();
    await expect.poll(() => billing.received).toContain('held');
  });

  await test.step('clients work on through a stopped node', async () => {
    await goTo(page, 'Nodes');
    await button(page, 'Stop node 1').click();
    await submit(page, 'Stop node');
    await expect(rows(page, 'Nodes').first()).toContainText('Down');
    await nsq.publish('orders', 'after the stop');
    await expect.poll(() => billing.received).toContain('after the stop');
  });

  await test.step('nobody gets what was emptied', async () => {
    billing.close();
    await visit(page, '/clusters/local/topics/orders/channels/billing');
    await expect(page.getByText('No client is connected', { exact: true })).toBeVisible();
    await nsq.publish('orders', 'unwanted');
    await toTopic();
    await expect(heading(page)).toHaveText('orders');
    await choose(page, 'Empty topic');
    await expect(dialog(page)).toContainText('channel billing: 2');
    await expect(button(dialog(page), 'Empty topic')).toBeDisabled();
    await confirm(page, 'Empty topic', 'orders');
    await expect(fact(page, 'Backlog')).toHaveText('0');
    billing = await nsq.subscribe('orders', 'billing');
    await nsq.publish('orders', 'fresh');
    await expect.poll(() => billing.received).toEqual(['fresh']);
    billing.close();
  });

  await test.step('delete the topic, and find that in the audit trail', async () => {
    await choose(page, 'Delete topic');
    await field(page, 'Reason').fill('The shop has closed');
    await confirm(page, 'Delete topic', 'orders');
    await expect(page.getByText('No topics yet')).toBeVisible();
    expect((await fetch(`http://${sluice.addresses.lookup}/lookup?topic=orders`)).status).toBe(404);
    await goTo(page, 'Audit');
    await expect(rows(page, 'Audit trail').first()).toContainText(/topic\.delete.*The shop has closed/);
  });
});

test('a topic’s settings and partitions change, and a bad value changes nothing', async ({ page, nsq }) => {
  await nsq.publish('orders', 'one');
  await visit(page, '/clusters/local/topics/orders?tab=settings');
  await button(page, 'Change retention.ms').click();
  await field(page, 'Value').fill('soon');
  await button(dialog(page), 'Save').click();
  await expect(dialog(page).getByRole('alert')).toContainText('retention.ms');
  await field(page, 'Value').fill('3600000');
  await submit(page, 'Save');
  await expect(page.getByText('kept for 1h')).toBeVisible();

  await choose(page, 'Add partitions');
  await field(page, 'Total partitions').fill('4');
  await submit(page, 'Add partitions');
  await openTab(page, 'Partitions');
  await expect(rows(page, 'Partitions')).toHaveCount(4);
});
