import { button, confirm, dialog, field, link, openTab, rows, submit, visit } from './support/console';
import { cluster, expect, test } from './support/test';

async function createChannel(page, sluice, fill) {
  await sluice.api.call('topic.create', { cluster, body: { name: 'orders' } });
  await visit(page, '/clusters/local/topics/orders');
  await button(page, 'Create channel').click();
  await field(page, 'Name').fill('billing');
  await fill();
  await submit(page, 'Create channel');
  await link(page, 'billing').click();
}

test('dead letters are listed with their cause, then discarded or requeued', async ({
  page,
  sluice,
  nsq,
}) => {
  await createChannel(page, sluice, () => field(page, 'Most attempts').fill('2'));
  let fixed = false;
  const billing = await nsq.subscribe('orders', 'billing', (message) =>
    fixed ? message.finish() : message.requeue(0, false),
  );
  await nsq.publish('orders', 'garbage', 'good');

  await openTab(page, 'Dead letters');
  const dead = rows(page, 'Dead letters');
  await expect(dead).toHaveText([/garbage2Requeued/, /good2Requeued/]);
  await dead.first().getByRole('checkbox').check();
  await button(page, 'Discard 1 selected').click();
  await confirm(page, 'Discard', 'billing');
  await expect(page.getByText('Discarded 1 message.')).toBeVisible();

  fixed = true;
  await button(page, 'Requeue all').click();
  await submit(page, 'Requeue');
  await expect.poll(() => billing.received.slice(4)).toEqual(['good']);
  await expect(page.getByRole('tab', { name: 'Dead letters' })).toHaveText('Dead letters0');
});

test('an ordered channel shows which message blocks a key, and keeps the order after it', async ({
  page,
  sluice,
  nsq,
}) => {
  await createChannel(page, sluice, () => field(page, 'Order').selectOption('By key'));
  let failing = true;
  const billing = await nsq.subscribe('orders', 'billing', (message) =>
    failing && message.body.toString() === 'a1' ? message.requeue(600_000, false) : message.finish(),
  );
  const messages = ['a1', 'a2', 'b1', 'a3'].map((value) => ({ key: `order-${value[0]}`, value }));
  await sluice.api.call('message.publish', { cluster, topic: 'orders', body: { messages } });

  await openTab(page, 'Blocked');
  await expect(rows(page, 'Blocked')).toHaveText([/order-aa12/]);
  await expect.poll(() => billing.received).toEqual(['a1', 'b1']);

  failing = false;
  await openTab(page, 'Deferred');
  await button(page, 'Requeue all').click();
  await submit(page, 'Requeue');
  await expect.poll(() => billing.received.slice(2)).toEqual(['a1', 'a2', 'a3']);

  await button(page, 'Rewind').click();
  await field(page, 'Rewind to').selectOption('earliest');
  await expect(dialog(page)).toContainText('get 4 messages again');
  await submit(page, 'Rewind channel');
  await expect.poll(() => billing.received.slice(5).toSorted()).toEqual(['a1', 'a2', 'a3', 'b1']);
});

test('the message that blocks a key is discarded where it is shown, even from a paused channel', async ({
  page,
  sluice,
  nsq,
}) => {
  const target = { cluster, topic: 'orders', channel: 'billing' };
  await sluice.api.call('topic.create', { cluster, body: { name: 'orders' } });
  await sluice.api.call('channel.create', { ...target, body: { name: 'billing', order: 'key' } });
  let poison;
  const billing = await nsq.subscribe('orders', 'billing', (message) =>
    message.body.toString() === 'poison' ? (poison = message) : message.finish(),
  );
  const messages = ['poison', 'next'].map((value) => ({ key: 'order-a', value }));
  await sluice.api.call('message.publish', { cluster, topic: 'orders', body: { messages } });
  await expect.poll(() => billing.received).toEqual(['poison']);

  await visit(page, '/clusters/local/topics/orders/channels/billing?tab=blocked');
  await rows(page, 'Blocked').getByRole('checkbox').check();
  await button(page, 'Pause').click();
  await expect(button(page, 'Resume')).toBeVisible();
  poison.requeue(0, false);
  await expect(rows(page, 'Blocked')).toContainText('Requeued');
  await button(page, 'Discard 1 selected').click();
  await expect(dialog(page)).toContainText(/Discard 1 blocking message of billing.*drops 1 message/);
  await confirm(page, 'Discard', 'billing');
  await button(page, 'Resume').click();
  await expect.poll(() => billing.received).toEqual(['poison', 'next']);
});
