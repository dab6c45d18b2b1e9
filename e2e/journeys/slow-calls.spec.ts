import { button, choose, dialog, field, goTo, heading, visit } from './support/console';
import { cluster, expect, test } from './support/test';

const notifications = (page) => page.getByRole('region', { name: 'Notifications' });

/** Keeps the POSTs to a path from the server. Gives their routes, for the test to answer. */
async function hold(page, path) {
  const held = [];
  const isCall = ({ pathname, searchParams }) =>
    pathname === `/api/v1/clusters/local/${path}` && !searchParams.has('dryRun');
  await page.route(isCall, (route) =>
    route.request().method() === 'POST' ? held.push(route) : route.continue(),
  );
  return async (count) => {
    await expect.poll(() => held.length).toBe(count);
    return held.at(-1);
  };
}

test('a slow call is sent once, and its end neither hides nor gets in the way', async ({ page, sluice }) => {
  await sluice.api.call('topic.create', { cluster, body: { name: 'orders' } });
  const creation = await hold(page, 'topics');
  async function createAndClose(name) {
    await button(page, 'Create topic').click();
    await field(page, 'Name').fill(name);
    // Both clicks come before the next render, as they do on a busy page.
    await button(dialog(page), 'Create topic').evaluate((submit) => (submit.click(), submit.click()));
    await expect(button(dialog(page), 'Cancel')).toBeDisabled();
    await page.keyboard.press('Escape');
  }
  await visit(page, '/clusters/local/topics');

  await createAndClose('failed');
  await (await creation(1)).fulfill({ status: 502 });
  await expect(notifications(page)).toContainText(/Create a topic: .* 502/);

  await createAndClose('late');
  await goTo(page, 'Nodes');
  await expect(heading(page)).toHaveText('Nodes');
  const opened = [];
  page.on('request', (request) => opened.push(new URL(request.url()).pathname));
  await (await creation(2)).continue();
  await expect(notifications(page)).toContainText('Created the topic late.');
  await goTo(page, 'Consumers');
  await expect(heading(page)).toHaveText('Consumers');
  expect(opened).not.toContain('/clusters/local/topics/late');

  const emptying = await hold(page, 'topics/orders/empty');
  await visit(page, '/clusters/local/topics/orders');
  await choose(page, 'Empty topic');
  await dialog(page).getByLabel('to confirm').fill('orders');
  await button(dialog(page), 'Empty topic').click();
  await page.keyboard.press('Escape');
  await choose(page, 'Delete topic');
  await (await emptying(1)).continue();
  await expect(notifications(page)).toContainText('Emptied');
  await dialog(page).getByLabel('to confirm').fill('orders');
  await button(dialog(page), 'Delete topic').click();
  await expect(heading(page)).toHaveText('Topics');
});

test('a pause that a member holds up says so, and can be called off', async ({ page, kafka, sluice }) => {
  await sluice.api.call('topic.create', { cluster, body: { name: 'orders' } });
  await kafka.publish('orders', [{ value: 'slow' }]);
  let finish;
  // KafkaJS sends no heartbeat while it handles a message.
  const handle = () => new Promise((resolve) => (finish = resolve));
  await kafka.join('billing', 'orders', handle, { sessionTimeout: 120_000, rebalanceTimeout: 120_000 });
  await expect.poll(() => finish).toBeDefined();
  try {
    await visit(page, '/clusters/local/groups/billing');
    await button(page, 'Pause').click();
    await expect(button(page, 'Pausing…')).toBeDisabled();
    await expect(notifications(page)).toContainText(/pause is saved.*journey on/, { timeout: 30_000 });

    await visit(page, page.url());
    await expect(page.getByText('pausing', { exact: true })).toBeVisible();
    await button(page, 'Resume').click();
    await expect(button(page, 'Pause')).toBeEnabled();
    await expect(page.getByText('pausing', { exact: true })).toBeHidden();
  } finally {
    finish(true);
  }
});
