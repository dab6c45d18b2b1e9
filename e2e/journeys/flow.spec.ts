import { checkAccess } from './support/accessibility';
import { button, choose, dialog, goTo, heading, link, openTab, rows, submit, visit } from './support/console';
import { cluster, expect, test } from './support/test';

test.use({ settings: { args: ['--demo'] }, permissions: ['clipboard-read', 'clipboard-write'] });

test('a staged incident shows on the map, is repaired there, and is told afterwards', async ({
  page,
  sluice,
}) => {
  test.slow();
  const node = (name) => page.getByTestId(`rf__node-${name}`).getByRole('button');
  const selection = page.getByRole('region', { name: 'Selection' });
  const tracking = () => sluice.api.call('group.get', { cluster, group: 'demo.tracking' }).catch(() => null);

  await test.step('the chain is drawn, and the keyboard follows it', async () => {
    await expect.poll(async () => (await tracking())?.outRate, { timeout: 60_000 }).toBeGreaterThan(25);
    await visit(page, '/clusters/local/flow');
    await choose(page, 'A poison message', 'Stage an incident');
    await node('channel demo.orders/fulfilment').press('Enter');
    await expect(selection).toContainText(
      /Upstream.*demo-shop.*Downstream.*demo\.shipments.*sender.*is inferred/,
    );
    await checkAccess(page, 'the map');
    await button(page, 'Table').click();
    await expect(rows(page, 'Flow').filter({ hasText: /^demo\.shipments/ })).toContainText(
      'fulfilment (inferred)',
    );
    await checkAccess(page, 'the map as a table');
  });

  await test.step('a topic shows its neighbours, and its messages have a schema', async () => {
    await visit(page, '/clusters/local/topics/demo.shipments');
    await openTab(page, 'Flow');
    await expect(page.getByRole('list', { name: 'Downstream' })).toContainText('demo.tracking');
    await checkAccess(page, 'a neighbourhood');
    await openTab(page, 'Messages');
    await expect(rows(page, 'Messages').first()).toContainText('carrier');
  });

  await test.step('the wall covers the window, and goes again', async () => {
    await visit(page, '/clusters?wall=true');
    await expect(page.getByRole('navigation', { name: 'Main' })).toBeHidden();
    await checkAccess(page, 'the wall');
    await button(page, 'Leave the wall').click();
  });

  await test.step('the stuck group is skipped past while its members run', async () => {
    await goTo(page, 'Flow');
    const place = await node('group demo.tracking').boundingBox();
    await expect(node('group demo.tracking')).toContainText('Stuck', { timeout: 70_000 });
    expect(await node('group demo.tracking').boundingBox()).toEqual(place);
    await node('group demo.tracking').click();
    await button(selection, 'Skip the message').click();
    await expect(dialog(page)).toContainText('skips 1 message');
    await submit(page, 'Skip message');
    await expect(page.getByText('Reset demo.tracking. It skips 1 message.')).toBeVisible();
    await expect(node('group demo.tracking')).not.toContainText('Stuck');
  });

  await test.step('the incident stays, with what was done', async () => {
    await goTo(page, 'Incidents');
    await expect(rows(page, 'Incidents').filter({ hasText: 'demo.tracking' })).toContainText('Lasted', {
      timeout: 40_000,
    });
    await checkAccess(page, 'the incidents');
    await link(page, 'Group demo.tracking · Stuck').click();
    await expect(heading(page)).toHaveText('Group demo.tracking · Stuck');
    await expect(
      page.getByRole('img', { name: /^Backlog:/ }).locator('.recharts-reference-area'),
    ).toBeVisible();
    await button(page, 'Copy as Markdown').click();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
      /^# Group demo\.tracking · Stuck.*## Timeline(?=.*group\.reset).*making progress again/s,
    );
    await checkAccess(page, 'an incident');
  });
});
