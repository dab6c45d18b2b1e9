import { checkedApi, kafkaOf, numbered } from '../api/support';
import { button, dialog, field, visit } from './support/console';
import { expect, test } from './support/test';

const names = ['a', 'b'];

async function actOnAll(page, verb, { fill = async () => {}, says, typed }) {
  await page
    .getByRole('checkbox', { name: /^Select / })
    .first()
    .check();
  await page.getByRole('button', { name: /^Select all/ }).click();
  await button(page.getByRole('group', { name: 'Selection' }), verb).click();
  await fill();
  await expect(dialog(page)).toContainText(says);
  if (typed) await dialog(page).getByLabel('to confirm').fill(typed);
  await button(dialog(page), verb).click();
  await expect(dialog(page)).toContainText('Done for 2 of 2');
  await button(dialog(page), 'Close').click();
}

test('many rows are reset, configured, paused and emptied, each with one preview', async ({
  page,
  sluice,
}) => {
  const api = checkedApi(sluice);
  const admin = kafkaOf(sluice).admin();
  for (const topic of names) {
    await api('topic.create', { body: { name: topic, partitions: 1 } });
    await api('message.publish', { topic, body: numbered(5) });
  }
  await Promise.all(
    names.map((topic) =>
      admin.setOffsets({ groupId: `of-${topic}`, topic, partitions: [{ partition: 0, offset: '1' }] }),
    ),
  );
  await admin.disconnect();
  const topics = () => Promise.all(names.map((topic) => api('topic.get', { topic })));

  await visit(page, '/clusters/local/consumers');
  await actOnAll(page, 'Reset', { says: 'this concerns 8 messages', typed: '2 consumers' });
  expect((await api('group.list')).groups.map(({ lag }) => lag)).toEqual([0, 0]);

  await visit(page, '/clusters/local/topics');
  await actOnAll(page, 'Configure', {
    fill: () => field(page, 'Value').fill('3d'),
    says: 'No message is old enough',
  });
  await actOnAll(page, 'Pause', { says: 'It holds back' });
  await actOnAll(page, 'Empty', { says: 'this concerns 10 messages', typed: '2 topics' });
  expect(await topics()).toMatchObject(
    names.map(() => ({ retentionMs: 259_200_000, paused: true, messages: 0 })),
  );
});

test('a shorter retention names the group that would lose messages, and asks for the name', async ({
  page,
  sluice,
}) => {
  const api = checkedApi(sluice);
  await api('topic.create', { body: { name: 'kept', partitions: 1 } });
  const [producer, admin] = [kafkaOf(sluice).producer(), kafkaOf(sluice).admin()];
  await producer.connect();
  await producer.send({
    topic: 'kept',
    messages: Array(100).fill({ value: 'x', timestamp: String(Date.now() - 7_200_000) }),
  });
  await admin.setOffsets({ groupId: 'slow', topic: 'kept', partitions: [{ partition: 0, offset: '10' }] });
  await Promise.all([producer.disconnect(), admin.disconnect()]);
  await visit(page, '/clusters/local/topics/kept?tab=settings');
  await button(page, 'Change retention.ms').click();
  await field(page, 'Value').fill('1h');
  await expect(dialog(page)).toContainText('slow (90 messages)');
  await expect(dialog(page)).toContainText('Type the name first.');
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/retention.png` });
});
