/** The jobs of docs/on-call.md, each from the Clusters page and in at most five clicks. Typing is not counted. */
import { checkAccess } from './support/accessibility';
import { button, dialog, fact, field, goTo, heading, link, openTab, rows, visit } from './support/console';
import { searchFor, stageOrders } from './support/messages';
import { cluster, expect, test } from './support/test';

const MOST_CLICKS = 5;

test('each job of an on-call night takes at most five clicks', async ({ page, sluice, kafka }) => {
  const { api } = sluice;
  let clicks = 0;
  await page.exposeFunction('countClick', () => clicks++);
  await page.addInitScript(() => addEventListener('pointerdown', () => globalThis.countClick(), true));
  const job = (name, steps) =>
    test.step(name, async () => {
      await visit(page, '/clusters');
      clicks = 0;
      await steps();
      expect(clicks).toBeGreaterThan(0);
      expect(clicks).toBeLessThanOrEqual(MOST_CLICKS);
    });
  async function jumpTo(name) {
    await page.getByRole('button', { name: 'Jump to…' }).click();
    await page.keyboard.type(`${name}\n`);
    await expect(heading(page)).toHaveText(name);
  }

  for (const name of ['payments', 'refunds', 'refunds.dlq'])
    await api.call('topic.create', { cluster, body: { name } });
  await kafka.join('ledger', 'payments', (value) => value !== 'poison');
  for (const value of ['one', 'two', 'three']) {
    await kafka.publish('payments', [{ value }]);
    await expect.poll(async () => (await api.call('group.get', { cluster, group: 'ledger' })).lag).toBe(0);
  }
  await kafka.publish('payments', [{ value: 'poison' }, { value: 'behind it' }]);
  await stageOrders(sluice, cluster, kafka.publish);
  const billing = await kafka.join('billing', 'orders');
  await expect.poll(() => billing.received).toHaveLength(60);

  await job('did an order arrive, and was it consumed?', async () => {
    await jumpTo('orders');
    await openTab(page, 'Messages');
    await searchFor(page, 'order-42');
    await expect(page.getByRole('status').filter({ hasText: /^1 match .* is complete/ })).toBeVisible();
    await rows(page, 'Messages').click();
    await expect(page.getByRole('list', { name: 'Consumers' })).toContainText(/billing.*Past it/);
  });

  await job('dead letters are replayed by their cause, one first', async () => {
    const errors = ['Timeout', 'BadCard', 'Timeout', 'Timeout'];
    await kafka.publish(
      'refunds.dlq',
      errors.map((error) => ({ value: 'refund', headers: { error } })),
    );
    await jumpTo('refunds.dlq');
    await link(page, 'Replay by cause').click();
    await button(page, 'Replay these 3').click();
    await page.keyboard.type('refunds');
    await expect(dialog(page)).toContainText('This copies 3 messages');
    await button(dialog(page), 'Start replay').click();
    await button(page, 'Send the rest').click();
    await expect(page.getByRole('list', { name: 'Replays' })).toContainText('Done');
    expect((await api.call('topic.get', { cluster, topic: 'refunds' })).messages).toBe(3);
  });

  await job('a bad deploy is stopped and rewound, and the trail shows who did it', async () => {
    await jumpTo('billing');
    await button(page, 'Pause').click();
    await expect(button(page, 'Resume')).toBeVisible();
    await button(page, 'Reset offsets').click();
    await page.keyboard.type('2020-01-01 00:00');
    await field(page, 'Reason').fill('Release 41 charged twice');
    await expect(dialog(page)).toContainText('It reads 60 messages again');
    await checkAccess(page, 'the reset of a paused group');
    await button(dialog(page), 'Reset and resume').click();
    await expect.poll(() => billing.received, { timeout: 30_000 }).toHaveLength(120);
    await button(page, 'Show in Audit').click();
    await expect(page.getByRole('region', { name: 'group.reset' })).toContainText(
      /Release 41 charged twice.*Before.*"offset":"[1-9].*After.*"offset":"0"/s,
    );
  });

  await job('is the lag real, and whose is it?', async () => {
    const behind = page.getByRole('row').filter({ hasText: 'ledger' });
    await expect(behind).toContainText('Stuck', { timeout: 60_000 });
    await link(behind, 'ledger').click();
    await expect(page.getByRole('main')).toContainText('It has made no progress');
    await expect(fact(page, 'Lag')).toHaveText('2');
    await expect(rows(page, 'Partitions of this group')).toContainText('journey on');
  });

  await job('a poison message is read and skipped', async () => {
    await link(page, 'ledger').click();
    await link(page, 'Open the message').first().click();
    await expect(page.getByRole('group', { name: 'Value', exact: true })).toContainText('poison');
    await page.getByRole('list', { name: 'Consumers' }).getByRole('link').click();
    await button(page, 'Skip the message').first().click();
    await expect(dialog(page)).toContainText('skips 1 message');
    await button(dialog(page), 'Skip message').click();
    await expect(page.getByText('Reset ledger. It skips 1 message.')).toBeVisible();
  });

  await job('a node is down: what is hit, and is the next one safe to stop?', async () => {
    await api.call('node.stop', { cluster, node: 3 });
    await expect(page.getByRole('main')).toContainText('Node 3 is down');
    await page.getByRole('main').getByRole('heading', { level: 2 }).getByRole('link').click();
    await goTo(page, 'Nodes');
    await expect(rows(page, 'Partitions by nodes').first()).toContainText('Under-replicated');
    await expect(rows(page, 'Nodes').getByText('No', { exact: true })).toHaveCount(2);
    await button(page, 'Start node 3').click();
    await expect(rows(page, 'Nodes').getByText('Yes', { exact: true })).toHaveCount(3);
  });
});
