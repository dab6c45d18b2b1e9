import { checkAccess } from './support/accessibility';
import { button, choose, dialog, rows, visit } from './support/console';
import { cluster, expect, test } from './support/test';

test('axe finds nothing on any page, in either theme, and each fits a phone', async ({ page, sluice }) => {
  test.slow();
  await visit(page, '/');
  await checkAccess(page, 'the empty overview');
  await button(page, 'Start sample traffic').click();

  const consumers = async (kind) =>
    (await sluice.api.call('consumer.list', { cluster, query: { kind } })).consumers;
  await expect.poll(() => consumers('group'), { timeout: 60_000 }).not.toEqual([]);
  const [[channel], [group]] = [await consumers('channel'), await consumers('group')];
  await sluice.api.call('node.stop', { cluster, node: 3 });

  const home = '/clusters/local';
  const topic = `${home}/topics/${channel.topic}`;
  const paths = [
    ...['/clusters', '/alerts', '/audit', '/access', home],
    ...['topics', 'topics/missing', 'consumers', `groups/${group.name}`, 'nodes', 'nodes/1', 'jobs'].map(
      (path) => `${home}/${path}`,
    ),
    ...[
      '',
      '?tab=tail',
      '?tab=partitions',
      '?tab=settings',
      `/channels/${channel.name}`,
      `/channels/${channel.name}?tab=inFlight`,
    ].map((rest) => topic + rest),
    `${topic}?tab=messages`,
  ];
  await page.goto('/setup');
  await checkAccess(page, 'the first admin');
  for (const path of paths) {
    await visit(page, path);
    await button(page, 'Freeze the view').click();
    await checkAccess(page, path);
  }

  const overlays = {
    'the publish form': () => button(page, 'Publish').click(),
    'a confirmation': () => choose(page, 'Delete topic'),
    'the palette': () => page.keyboard.press('Control+k'),
    'the settings': () => button(page, 'Settings').click(),
  };
  for (const [what, open] of Object.entries(overlays)) {
    await open();
    await expect(dialog(page)).toBeVisible();
    await checkAccess(page, what);
    await page.keyboard.press('Escape');
  }
  await rows(page, 'Messages').first().click();
  await expect(button(page, 'Edit and resend')).toBeVisible();
  await checkAccess(page, 'a message');
});
