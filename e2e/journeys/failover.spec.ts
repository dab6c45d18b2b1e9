import { button, confirm, dialog, fact, goTo, link, openTab, rows, submit, visit } from './support/console';
import { cluster, expect, test } from './support/test';

test('a node goes down: what it costs, what is hit, and when the next is safe to restart', async ({
  page,
  sluice,
  nsq,
}) => {
  await sluice.api.call('topic.create', { cluster, body: { name: 'copied', partitions: 3 } });
  await sluice.api.call('topic.create', { cluster, body: { name: 'single', replicas: 1 } });
  const node = (await sluice.api.call('topic.get', { cluster, topic: 'single' })).partitions[0].leader;
  const reader = await nsq.subscribe('copied', 'billing');
  const map = rows(page, 'Partitions by nodes');
  const marks = (name) => map.getByRole('img', { name });

  await visit(page, '/clusters/local/nodes');
  await expect(marks('Leader')).toHaveCount(4);
  await button(page, `Stop node ${node}`).click();
  await expect(dialog(page)).toContainText('Would go offlinesingle/0');
  await submit(page, 'Stop node');
  await expect(marks('Node down')).toHaveCount(4);
  await expect(marks('Leader')).toHaveCount(3);
  await expect(rows(page, 'Nodes').getByText('Down', { exact: true })).toHaveClass(/text-critical/);
  await nsq.publish('copied', 'a', 'b', 'c');
  await expect.poll(() => reader.received).toHaveLength(3);

  await visit(page, '/clusters/local');
  await expect(fact(page, 'Nodes up')).toHaveText('2 of 3');
  await expect(link(page.getByRole('region', { name: 'Findings' }), `Node ${node}`).first()).toBeVisible();

  await goTo(page, 'Nodes');
  await expect(map).toHaveText([/single.*Offline/, ...Array(3).fill(/copied.*Under-replicated/)]);
  await expect(rows(page, 'Nodes').getByText('No', { exact: true })).toHaveCount(2);

  await button(page, `Start node ${node}`).click();
  await expect(map.filter({ hasText: 'In sync' })).toHaveCount(4);
  await expect(rows(page, 'Nodes').getByText('Yes', { exact: true })).toHaveCount(2);
  for (const event of ['Node down', 'Election', 'Left the ISR', 'Joined the ISR']) {
    await expect(rows(page, 'Timeline').getByText(event, { exact: true }).first()).toBeAttached();
  }
});

test('an offline partition gets a leader by force, once the loss has been shown', async ({
  page,
  sluice,
  nsq,
}) => {
  const config = { 'min.insync.replicas': '1' };
  await sluice.api.call('topic.create', { cluster, body: { name: 'orders', replicas: 2, config } });
  const [leader, follower] = (await sluice.api.call('topic.get', { cluster, topic: 'orders' })).partitions[0]
    .replicas;
  await nsq.publish('orders', 'kept');
  await sluice.api.call('node.stop', { cluster, node: follower });
  await nsq.publish('orders', 'lost', 'lost too');
  await sluice.api.call('node.stop', { cluster, node: leader });
  await sluice.api.call('node.start', { cluster, node: follower });

  await test.step('a phone shows the repair and the timeline without scrolling sideways', async () => {
    const desktop = page.viewportSize();
    await page.setViewportSize({ width: 390, height: 800 });
    await visit(page, '/clusters/local/nodes');
    await expect(button(page, 'Force election')).toBeVisible();
    for (const name of ['Partitions by nodes', 'Timeline']) {
      const table = page.getByRole('group', { name, exact: true });
      expect(await table.evaluate((box) => box.scrollWidth - box.clientWidth), name).toBe(0);
    }
    await page.setViewportSize(desktop);
  });

  await visit(page, '/clusters/local/topics/orders?tab=partitions');
  await expect(fact(page, 'Messages')).toHaveText('—');
  await button(page, 'Force election').click();
  await expect(dialog(page)).toContainText(`Node ${follower} would lead without 2 messages`);
  await confirm(page, 'Force election', 'orders');
  await expect(fact(page, 'Messages')).toHaveText('1');

  await link(page, `Node ${follower}`).click();
  await button(page, 'Slow down').click();
  await submit(page, 'Slow down');
  await expect(page.getByText('Slowed 2s')).toBeVisible();
  await button(page, 'Restore speed').click();
  await expect(button(page, 'Slow down')).toBeVisible();
});

test('the page says when its figures are stale, and recovers by itself', async ({ page, nsq }) => {
  await nsq.publish('orders', 'one');
  // As behind a proxy that passes no WebSocket on, so that the stream comes over HTTP.
  await page.routeWebSocket(/\/api\/v1\/live/, (socket) => socket.close());
  const streaming = page.waitForRequest(/\/api\/v1\/live/);
  await page.goto('/clusters/local/topics/orders');
  await streaming;
  await expect(fact(page, 'Messages')).toHaveText('1');
  await page.route(/\/api\/v1\/live/, (route) => route.abort());
  // Without the charts, the page asks for another stream.
  await openTab(page, 'Partitions');
  await expect(page.getByRole('banner')).toContainText('Stale since');
  await expect(page.getByRole('main').getByText('Unknown', { exact: true })).toBeVisible();
  await expect(rows(page, 'Partitions')).toHaveCount(1);
  await nsq.publish('orders', 'two');
  await expect(fact(page, 'Messages')).toHaveText('1');

  await page.unrouteAll();
  await expect(page.getByRole('banner')).toContainText('Live');
  await expect(fact(page, 'Messages')).toHaveText('2');
});
