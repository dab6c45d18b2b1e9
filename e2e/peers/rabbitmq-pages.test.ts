/** The on-call jobs in a browser, on three nodes. */
import { afterAll, beforeAll, expect, it } from 'vitest';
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
} from '../journeys/support/console';
import { startSluice } from '../support/sluice';
import { amqpClient } from './support/amqp-client';
import { accessibilityProblems, expectPage, openPage, screenshot } from './support/browser';
import { clusterApi, soon } from './support/cluster-contract';
import { rabbitLogin, startRabbit } from './support/rabbitmq-cluster';

let rabbit, sluice, api;

beforeAll(async () => {
  [rabbit, sluice] = await Promise.all([startRabbit({ size: 3 }), startSluice({ args: ['--no-broker'] })]);
  api = clusterApi(sluice, 'shop');
}, 400_000);
afterAll(() => Promise.all([sluice?.stop(), rabbit?.stop()]));

async function look(page, name) {
  expect(await accessibilityProblems(page)).toEqual([]);
  await screenshot(page, `rabbit-${name}`);
}

it('is added in the browser, and gets a queue, an exchange and a binding', async () => {
  const page = await openPage(sluice);
  await visit(page, '/');
  await button(page, 'Add a cluster').click();
  await field(page, 'Kind').selectOption('RabbitMQ');
  await field(page, 'Name').fill('Shop');
  await field(page, 'Management URLs').fill(
    rabbit.nodes.map(({ http }) => `http://127.0.0.1:${http}`).join(', '),
  );
  await field(page, 'User').first().fill(rabbitLogin.username);
  await field(page, 'Password').first().fill(rabbitLogin.password);
  await button(page, 'Test connection').click();
  await expectPage(dialog(page)).toContainText('Reached AMQP');
  await look(page, 'add');
  await submit(page, 'Save');

  await goTo(page, 'Queues');
  await button(page, 'Create queue').click();
  await field(page, 'Name').fill('invoices');
  await submit(page, 'Create queue');
  await expectPage(heading(page)).toHaveText('invoices');
  await goTo(page, 'Exchanges');
  await button(page, 'Create exchange').click();
  await field(page, 'Name').fill('events');
  await field(page, 'Type').selectOption('topic');
  await submit(page, 'Create exchange');
  await openTab(page, 'Bindings');
  await button(page, 'Add binding').click();
  await field(page, 'From the exchange').fill('events');
  await field(page, 'Routing key').fill('order.*');
  await field(page, 'Named').fill('invoices');
  await submit(page, 'Add binding');
  await expectPage(rows(page, 'Bindings')).toHaveCount(1);
  await look(page, 'bindings');

  await openTab(page, 'Exchanges');
  await button(rows(page, 'Exchanges').first(), 'Try a key').click();
  await field(page, 'Routing key').fill('order.paid');
  await button(page, 'Show the way').click();
  await expectPage(dialog(page)).toContainText('It would go to invoices.');
  await field(page, 'Publish a message with this key').check();
  await field(page, 'Body').fill('{"order":73314510714175488}');
  await button(dialog(page), 'Publish').click();
  await look(page, 'route');
  await link(dialog(page), 'invoices').click();
  await openTab(page, 'Messages');
  await expectPage(button(page, 'Peek')).toHaveCount(0);
  await button(page, 'Rotate and look').click();
  await expectPage(rows(page, 'Messages')).toContainText(['73314510714175488']);
  await look(page, 'rotate');

  await choose(page, 'Purge queue');
  await expectPage(dialog(page)).toContainText('drops 1 message');
  await confirm(page, 'Purge queue', 'invoices');
  await expectPage(fact(page, 'Ready')).toHaveText('0');
  await goTo(page, 'Audit');
  await expectPage(page.getByRole('main')).toContainText('queue.purge');
});

it('replays dead letters by their cause, one first as a test', async () => {
  const { fill, count, withDeadLetters, rejectAll } = await amqpClient(rabbit);
  await withDeadLetters('mails', 'mails.dead');
  await fill('mails', 12, (index) => [
    JSON.stringify({ to: `user${index}@example.com` }),
    { timestamp: Math.floor(Date.now() / 1000) },
  ]);
  await rejectAll('mails');
  const page = await openPage(sluice);
  await visit(page, '/clusters/shop/topics');
  await expectPage(rows(page, 'Queues').filter({ hasText: 'mails.dead' })).toContainText('Dead letters');
  await look(page, 'queues');
  await link(page, 'mails.dead').click();
  await button(page, 'Peek').click();
  await expectPage(rows(page, 'Dead letters by cause')).toContainText(['Rejected by a consumer12']);
  await look(page, 'dead-letters');
  await button(page, 'Replay').click();
  await expectPage(field(page, 'Send one as a test, and wait before the rest')).toBeChecked();
  await expectPage(dialog(page)).toContainText('back to mails');
  await look(page, 'move');
  await submit(page, 'Start moving');
  await button(page, 'Send the rest').click();
  await expectPage(page.getByRole('main')).toContainText('Moved 12 messages');
  await look(page, 'jobs');
  expect([await count('mails'), await count('mails.dead')]).toEqual([12, 0]);
});

it('draws bindings and dead-letter routes on the flow map', async () => {
  const page = await openPage(sluice);
  await visit(page, '/clusters/shop/flow');
  const selection = page.getByRole('region', { name: 'Selection' });
  await page.getByRole('button', { name: /^Exchange\s*events/ }).click();
  await expectPage(selection).toContainText(/Downstream.*invoices/);
  await page.getByTestId('rf__node-queue mails').click();
  await expectPage(selection).toContainText(/Downstream.*mails\.dead/);
  await look(page, 'flow');
});

it('names a consumer that sits on its prefetch, and closes its connection', async () => {
  const { channel, count } = await amqpClient(rabbit, { name: 'mailer' });
  await channel.prefetch(3);
  await channel.consume('mails', () => {}, { consumerTag: 'mailer-1' });
  const page = await openPage(sluice);
  await visit(page, '/clusters/shop/connections');
  await expectPage(page.getByRole('main')).toContainText('mailer');
  await look(page, 'connections');
  await soon(
    async () =>
      expect((await api.call('finding.list')).findings).toContainEqual(
        expect.objectContaining({ message: expect.stringMatching(/mailer-1 .* whole prefetch of 3/) }),
      ),
    90_000,
  );
  await goTo(page, 'Overview');
  await look(page, 'overview');
  await link(page, 'mails').first().click();
  await expectPage(rows(page, 'Consumers of this queue')).toContainText(['No ack for']);
  await look(page, 'queue');
  await button(page, 'Close').click();
  await submit(page, 'Close connection');
  const other = await amqpClient(rabbit);
  await soon(async () => expect(await other.count('mails')).toBe(12));
  await expect(count('mails')).rejects.toThrow(/closed/i);
});

it('deletes several queues at once', async () => {
  for (const queue of ['spare-1', 'spare-2']) await api.call('queue.create', { queue, body: {} });
  const page = await openPage(sluice);
  await visit(page, '/clusters/shop/topics');
  for (const queue of ['spare-1', 'spare-2']) await field(page, `Select ${queue}`).check();
  await look(page, 'selection');
  await button(page, 'Delete').click();
  await dialog(page).getByLabel('to confirm').fill('2 queues');
  await button(dialog(page), 'Delete').click();
  await expectPage(dialog(page)).toContainText('Done for 2 of 2 queues.');
  expect(JSON.stringify(await rabbit.api('GET', 'queues?columns=name'))).not.toContain('spare');
});

it('goes on through another node, says which is safe to stop, and names a minority', async () => {
  const safeToStop = async () => (await api.call('node.list')).nodes.map((node) => node.safeToStop);
  // The first is the only home of the classic queues.
  await soon(async () => expect(await safeToStop()).toEqual([false, true, true]));
  await rabbit.kill(0);
  await soon(async () => expect((await safeToStop()).slice(1)).toEqual([false, false]));
  expect(await api.call('queue.get', { queue: 'mails' })).toMatchObject({
    ready: null,
    backlog: null,
    verdict: 'unknown',
  });
  await soon(() => api.publish('invoices', 'still taken'));
  const page = await openPage(sluice);
  await visit(page, '/clusters/shop/nodes');
  await expectPage(rows(page, 'Partitions by nodes').getByRole('img', { name: 'Leader' })).toHaveCount(1);
  await look(page, 'nodes');
  await rabbit.kill(1);
  await soon(async () =>
    expect((await api.call('finding.list')).findings).toContainEqual(
      expect.objectContaining({ subject: 'queue invoices', message: expect.stringContaining('minority') }),
    ),
  );
});
