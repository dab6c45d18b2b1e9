import { button, dialog, field, goTo, rows, submit, visit } from './support/console';
import { cluster, expect, test } from './support/test';

const topic = 'payments';
const card = '4111111111111234';

test('a mask is tried out and saved, and someone with the right unmasks with a reason', async ({
  page,
  sluice,
}) => {
  await sluice.api.call('topic.create', { cluster, body: { name: topic } });
  const value = JSON.stringify({ order: 7, card, customer: { email: 'ada@example.com' } });
  await sluice.api.call('message.publish', { cluster, topic, body: { messages: [{ key: 'o-7', value }] } });
  await visit(page, '/access');
  await button(page, 'Add mask').click();
  await field(page, 'Name').fill('Cards');
  await field(page, 'Topics').fill('pay*');
  await expect(field(page, 'Preview')).toContainText(card);
  await field(page, 'Fields').fill('card, customer.email');
  await field(page, 'Show').selectOption('last4');
  await expect(field(page, 'Preview')).toContainText('"card":"****1234"');
  await submit(page, 'Save mask');
  await expect(rows(page, 'Masking')).toContainText(['pay* on every cluster']);
  await button(page, 'Create token').click();
  await field(dialog(page), 'Name').fill('fraud');
  await field(page, 'Role').selectOption('reader');
  await field(page, 'May unmask, on giving a reason').check();
  await button(dialog(page), 'Create token').click();
  const [secret] = /sluice_[\w-]+/.exec(
    await dialog(page)
      .getByText(/sluice_[\w-]{20}/)
      .first()
      .textContent(),
  );

  await page.setExtraHTTPHeaders({ authorization: `Bearer ${secret}` });
  await visit(page, '/clusters/local/topics/payments?tab=messages');
  await expect(rows(page, 'Messages')).toContainText(['****1234']);
  await button(page, 'Unmask').click();
  await field(page, 'Reason').fill('Case 12');
  await submit(page, 'Unmask');
  await expect(rows(page, 'Messages')).toContainText([card]);
  await button(page, 'Mask again').click();
  await expect(rows(page, 'Messages')).toContainText(['****1234']);

  await page.setExtraHTTPHeaders({});
  await visit(page, '/audit');
  await expect(
    page.getByRole('row').filter({ hasText: 'message.search' }).filter({ hasText: 'Case 12' }),
  ).toHaveCount(1);
});

test('a topic gets an owner, whom its findings name and a webhook serves', async ({ page, sluice }) => {
  await sluice.api.call('topic.create', { cluster, body: { name: topic } });
  await sluice.api.call('channel.create', { cluster, topic, body: { name: 'billing' } });
  await sluice.api.call('alertRule.save', {
    name: 'idle',
    body: { kind: 'channel', metric: 'backlog', when: 'below', value: 1, forSeconds: 0 },
  });
  await visit(page, '/clusters/local/topics/payments');
  await button(page, 'Edit the owner').click();
  await field(page, 'Owner').fill('Team Money');
  await field(page, 'Description').fill('Card payments, one for each order.');
  await field(page, 'Runbook').fill('https://wiki.example.com/payments');
  await submit(page, 'Save');
  await expect(page.getByText('Card payments, one for each order.')).toBeVisible();
  await goTo(page, 'Overview');
  await expect(page.getByText('Owner: Team Money')).toBeVisible();
  await expect(page.getByRole('link', { name: 'Runbook' })).toHaveAttribute(
    'href',
    'https://wiki.example.com/payments',
  );

  await goTo(page, 'Alerts');
  await button(page, 'Add webhook').click();
  await field(page, 'Name').fill('Pager');
  await field(page, 'Format').selectOption('pagerduty');
  await field(page, 'URL').fill(`${sluice.url}/nowhere`);
  await field(page, 'Integration key').fill('k'.repeat(32));
  await field(page, 'Takes').selectOption('critical');
  await field(page, 'Owned by').fill('Team Money');
  await submit(page, 'Add webhook');
  await expect(rows(page, 'Webhooks')).toContainText(['Critical only owned by Team Money']);
});
