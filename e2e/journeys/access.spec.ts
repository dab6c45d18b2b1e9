import { signInThroughProvider, startProvider } from '../support/oidc-provider';
import { startSluice } from '../support/sluice';
import {
  button,
  choose,
  confirm,
  dialog,
  field,
  goTo,
  heading,
  link,
  openTab,
  rows,
  submit,
  visit,
} from './support/console';
import { startRelay } from './support/relay';
import { cluster, expect, test } from './support/test';

const PASSWORD = 'a long password';

/** Fills in a page that signs the browser in, and waits for the console behind it. */
async function enter(page, name, act = 'Sign in') {
  // Next adds this once the page's scripts run. What is typed before then would be lost.
  await page.locator('next-route-announcer').waitFor({ state: 'attached' });
  await field(page, 'Name').fill(name);
  await field(page, 'Password').fill(PASSWORD);
  const streaming = page.waitForEvent('websocket');
  await button(page, act).click();
  await streaming;
}

async function signOut(page) {
  await page.getByRole('button', { name: /^Account:/ }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await expect(heading(page)).toHaveText('Sign in');
}

test.describe('off loopback', () => {
  test.use({ settings: { args: ['--host', '0.0.0.0'] } });

  test('the first admin comes by the printed link, and hands out a limited role and a token', async ({
    page,
    sluice,
    nsq,
  }) => {
    await nsq.publish('shop.orders', 'one');
    await nsq.publish('payroll', 'two');
    await page.goto('/');
    await expect(page.getByText('This console has no users yet')).toBeVisible();
    await page.goto(sluice.firstAdminLink);
    await enter(page, 'root', 'Create admin');

    await goTo(page, 'Access');
    await button(page, 'Add user').click();
    await field(page, 'Name').fill('shop');
    await field(page, 'Password').fill(PASSWORD);
    await field(page, 'Role').selectOption('operator');
    await field(page, 'Topics').fill('shop.*');
    await submit(page, 'Add user');
    await expect(rows(page, 'Users')).toHaveText([/rootAdmin/, /shopOperator of shop\.\*/]);

    await button(page, 'Create token').click();
    await field(page, 'Name').fill('prometheus');
    await button(dialog(page), 'Create token').click();
    const headers = { authorization: `Bearer ${await page.getByText(/^sluice_/).textContent()}` };
    const scrape = async () => (await fetch(`${sluice.url}/metrics`, { headers })).status;
    expect(await scrape()).toBe(200);
    await button(page.getByRole('dialog', { name: 'Token prometheus' }), 'Close').click();
    await button(page, 'Revoke prometheus').click();
    await submit(page, 'Revoke');
    expect(await scrape()).toBe(401);

    await signOut(page);
    await page.goto('/clusters/local/topics');
    await enter(page, 'shop');
    await expect(rows(page, 'Topics')).toHaveText([/shop\.orders/]);
    await visit(page, '/clusters/local/topics/payroll');
    await expect(page.getByText('This needs the viewer role on the topic payroll.')).toBeVisible();
    await page.context().clearCookies();
    // Any call now leads to the login, so the sidebar may be gone before it could be clicked.
    await page.keyboard.type('go');
    await expect(heading(page)).toHaveText('Sign in');
  });
});

test('each role gets what it may, and the audit trail proves who dropped a backlog', async ({
  page,
  sluice,
  nsq,
}) => {
  const target = { cluster, topic: 'orders', channel: 'billing' };
  await sluice.api.call('topic.create', { cluster, body: { name: 'orders' } });
  await sluice.api.call('channel.create', { ...target, body: { name: 'billing' } });
  await nsq.publish('orders', 'bad-1', 'bad-2', 'bad-3');
  const admin = sluice.apiWith(await sluice.bearer('setup', [{ role: 'admin' }]));
  for (const role of ['admin', 'viewer', 'reader', 'operator'])
    await admin.call('user.create', { body: { name: role, password: PASSWORD, grants: [{ role }] } });

  await page.goto('/clusters/local/topics/orders');
  await enter(page, 'viewer');
  await openTab(page, 'Messages');
  await expect(page.getByText('This needs the reader role.')).toBeVisible();
  const refused = await page.request.post('/api/v1/clusters/local/topics/orders/channels/billing/empty');
  expect(refused.status()).toBe(403);
  await signOut(page);

  await page.goto('/clusters/local/topics/orders?tab=messages');
  await enter(page, 'reader');
  await expect(rows(page, 'Messages')).toHaveCount(3);
  await expect(button(page, 'Publish')).toHaveAccessibleDescription('This needs the operator role.');
  await signOut(page);

  await page.goto('/clusters/local/topics/orders/channels/billing');
  await enter(page, 'operator');
  await button(page, 'Pause').click();
  await expect(button(page, 'Resume')).toBeVisible();
  await choose(page, 'Empty channel');
  await expect(dialog(page)).toContainText('drops 3 messages');
  await dialog(page).getByLabel('Reason').fill('Bad deploy');
  await confirm(page, 'Empty channel', 'billing');
  await button(page, 'Resume').click();
  await expect(button(page, 'Pause')).toBeVisible();
  await goTo(page, 'Access');
  await expect(page.getByText('This needs the admin role.')).toBeVisible();
  await signOut(page);

  await page.goto('/audit?search=billing');
  await enter(page, 'admin');
  const trail = rows(page, 'Audit trail');
  await expect(trail).toHaveText([
    /operatorchannel\.resume.*Done/,
    /operatorchannel\.empty.*DoneBad deploy/,
    /operatorchannel\.pause.*Done/,
    /viewerchannel\.empty.*Refused/,
    /localchannel\.create.*Local broker/,
  ]);
  await trail.nth(1).getByRole('button').click();
  await expect(page.getByText('"messages": 3')).toBeVisible();
  await trail.nth(2).getByRole('button').click();
  await expect(page.locator('pre')).toHaveText([/"paused": false/, /"paused": true/]);
  const { marks } = await admin.call('history.get', {
    cluster,
    query: { kind: 'channel', topic: 'orders', name: 'billing', to: new Date().toISOString() },
  });
  expect(marks.map(({ label }) => label)).toContain('channel.empty orders/billing');
});

const withProvider = test.extend({
  baseURL: async ({}, use) => {
    const relay = await startRelay(() => sluice.url);
    const provider = await startProvider(relay.url);
    const sluice = await startSluice({ config: { publicUrl: relay.url, oidc: provider.settings } });
    await use(relay.url);
    await sluice.stop();
    provider.stop();
    relay.stop();
  },
});

withProvider('an OIDC group gives its role, and a user in none is turned away', async ({ page }) => {
  await page.goto('/audit');
  await signInThroughProvider(page, 'outsider');
  await expect(page.getByText('None of your groups has a role here')).toBeVisible();
  await page.context().clearCookies();
  await page.goto('/api/v1/login/oidc/callback?code=forged&state=forged');
  await expect(page.getByText('That login did not go through')).toBeVisible();

  await page.goto('/audit?search=example.com');
  await signInThroughProvider(page, 'oncall');
  await expect(rows(page, 'Audit trail')).toHaveText([
    /oidc:oncall@example\.com.*Done/,
    /oidc:outsider@example\.com.*Refused/,
  ]);
  await link(page, 'Access').click();
  await expect(page.getByText('You are oidc:oncall@example.com. Operator.')).toBeVisible();
});
