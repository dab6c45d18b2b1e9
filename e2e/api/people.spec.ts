import { Kafka, logLevel } from 'kafkajs';
import { expect, kafkaOf, numbered, test } from './support';

const cluster = 'local';
const password = 'a long password';
const refusal = (call) =>
  call.then(
    () => expect.soft('done').toBe('refused'),
    (error) => error,
  );

async function person(sluice, admin, name, grants) {
  await admin.call('user.create', { body: { name, password, grants } });
  const response = await fetch(`${sluice.url}/api/v1/login`, {
    method: 'POST',
    body: JSON.stringify({ name, password }),
  });
  return sluice.apiWith({ cookie: response.headers.get('set-cookie').split(';')[0] });
}

test('a role expires, in the API and on the broker’s ports, and the others stay', async ({ launch }) => {
  const sluice = await launch({ args: ['--headless', '--broker-clients', 'tokens'] });
  await sluice.api.call('topic.create', { cluster, body: { name: 'payments' } });
  const expiresAt = new Date(Date.now() + 5000).toISOString();
  const headers = await sluice.bearer('brief', [
    { role: 'viewer' },
    { role: 'operator', topics: ['pay*'], expiresAt },
  ]);
  const api = sluice.apiWith(headers);
  const sasl = { mechanism: 'plain', username: 'brief', password: headers.authorization.slice(7) };
  const producer = new Kafka({
    brokers: sluice.addresses.kafka,
    sasl,
    logLevel: logLevel.NOTHING,
  }).producer();
  const produce = () => producer.send({ topic: 'payments', ...numbered(1) });
  const publish = () => api.call('message.publish', { cluster, topic: 'payments', body: numbered(1) });
  await producer.connect();
  await Promise.all([produce(), publish()]);

  await expect(async () => expect(produce()).rejects.toThrow('Not authorized')).toPass();
  await producer.disconnect();
  await expect(publish()).rejects.toMatchObject({ status: 403 });
  expect((await api.call('session.get', {})).grants).toEqual([{ role: 'viewer' }]);
  const onlyAdmin = {
    name: 'root',
    password,
    grants: [{ role: 'admin', expiresAt: '2100-01-01T00:00:00Z' }],
  };
  await expect(sluice.api.call('user.create', { body: onlyAdmin })).rejects.toThrow('with no expiry');
});

test('an irreversible action waits for a second person, who sees the same preview', async ({ launch }) => {
  const sluice = await launch({ args: ['--headless'], config: { local: { requireApproval: true } } });
  const topic = { cluster, topic: 'payments' };
  await sluice.api.call('topic.create', { cluster, body: { name: 'payments' } });
  await sluice.api.call('message.publish', { ...topic, body: numbered(3) });
  const ann = await person(sluice, sluice.api, 'ann', [{ role: 'admin' }]);
  const bob = await person(sluice, ann, 'bob', [{ role: 'operator', topics: ['pay*'] }]);
  const eve = await person(sluice, ann, 'eve', [{ role: 'operator', topics: ['shop*'] }]);
  const { secret } = await ann.call('token.create', { body: { name: 'anns', grants: [{ role: 'admin' }] } });
  const script = sluice.apiWith({ authorization: `Bearer ${secret}` });
  const ask = async (api, name) => {
    const { seen } = await api.preview(name, topic);
    return { id: (await refusal(api.call(name, { ...topic, seen, reason: 'bad deploy' }))).approval };
  };
  const stored = async () => (await ann.call('topic.get', topic)).messages;

  await expect(ann.call('topic.empty', topic)).rejects.toThrow('Make a dry run');
  const request = await ask(script, 'topic.empty');
  await expect(ann.call('approval.approve', request)).rejects.toThrow('Someone else must');
  await expect(script.call('approval.approve', request)).rejects.toThrow('Only a person');
  await expect(eve.call('approval.approve', request)).rejects.toMatchObject({ status: 404 });
  expect(await bob.call('approval.get', request)).toMatchObject({
    preview: { messages: 3 },
    reason: 'bad deploy',
  });
  expect(await stored()).toBe(3);
  await bob.call('approval.approve', request);
  expect(await stored()).toBe(0);
  await expect(bob.call('approval.approve', request)).rejects.toThrow('done already');
  const { entries } = await ann.call('audit.list', { query: { search: 'approvedBy bob' } });
  expect(entries).toMatchObject([{ user: 'token:anns', action: 'topic.empty', outcome: 'done' }]);

  const [rejected, revoked] = [await ask(bob, 'topic.delete'), await ask(script, 'topic.delete')];
  await ann.call('approval.reject', rejected);
  await expect(ann.call('approval.approve', rejected)).rejects.toThrow('rejected already');
  await ann.call('token.revoke', { token: 'anns' });
  await expect(bob.call('approval.approve', revoked)).rejects.toThrow('revoked');

  const admin = kafkaOf(sluice).admin();
  await expect(admin.deleteTopics({ topics: ['payments'] })).rejects.toMatchObject({
    type: 'POLICY_VIOLATION',
  });
  await admin.disconnect();
  const overNsq = await fetch(`http://${sluice.addresses.nsqHttp}/topic/delete?topic=payments`, {
    method: 'POST',
  });
  expect([overNsq.status, await stored()]).toEqual([403, 0]);
});

test('the audit trail says what a deleted silence covered', async ({ sluice: { api } }) => {
  const { id } = await api.call('silence.create', { body: { subject: 'shop.cart', minutes: 5 } });
  await api.call('silence.delete', { id });
  const { entries } = await api.call('audit.list', { query: { search: 'silence.delete shop.cart' } });
  expect(entries).toMatchObject([{ target: { silence: expect.stringContaining('about shop.cart') } }]);
});
