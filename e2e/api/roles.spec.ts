import { apiPath } from '../../lib/model/api/client';
import { checkedApi, expect, kafkaOf, numbered, test } from './support';

const ROLES = ['viewer', 'reader', 'operator', 'admin'];
const cluster = 'local';

async function routesOf(sluice) {
  const { paths } = await (await fetch(`${sluice.url}/api/v1/openapi.json`)).json();
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { operationId: name, 'x-role': role }]) => ({
      path,
      method: method.toUpperCase(),
      name,
      role,
    })),
  );
}

/** The status, and the body or the start of a stream. */
async function send(url, init) {
  const response = await fetch(url, { redirect: 'manual', ...init });
  if (!response.headers.get('content-type')?.includes('event-stream'))
    return { status: response.status, text: await response.text() };
  for await (const chunk of response.body)
    return { status: response.status, text: Buffer.from(chunk).toString() };
}

const fill = (path, names) => path.replace(/\{(\w+)\}/g, (_, name) => ({ cluster, ...names })[name] ?? '0');

test('every route in the OpenAPI document admits exactly the roles that it names', async ({ launch }) => {
  const sluice = await launch({ args: ['--headless'] });
  const routes = await routesOf(sluice);
  const callers = { stranger: { via: 'proxy' }, forger: { authorization: 'Bearer sluice_guess' } };
  for (const role of ROLES) callers[role] = await sluice.bearer(role, [{ role }]);
  await sluice.api.call('user.create', {
    body: { name: 'root', password: 'a long password', grants: [{ role: 'admin' }] },
  });
  callers.local = {};

  const others = ['/metrics', '/api/v1/openapi.json'].map((path) => ({
    path,
    method: 'GET',
    name: path,
    role: 'viewer',
  }));
  for (const { path, method, name, role } of [...routes, ...others]) {
    for (const [caller, headers] of Object.entries(callers)) {
      // An unknown field stops an admitted call before it does anything.
      const { status } = await send(`${sluice.url}${fill(path, {})}?halt`, { method, headers });
      const rank = ROLES.indexOf(caller);
      const expected = role === 'anyone' || rank >= ROLES.indexOf(role) ? 'admitted' : rank < 0 ? 401 : 403;
      expect
        .soft(
          status === 401 || status === 403 || status === 500 ? status : 'admitted',
          `${caller} calls ${name}`,
        )
        .toBe(expected);
    }
  }

  const named = (matches) => routes.filter(matches).map(({ name }) => name);
  expect(routes.length).toBeGreaterThan(90);
  expect(named(({ role, name }) => role === 'anyone' && !name.startsWith('login.'))).toEqual([]);
  expect(named(({ role, method }) => method !== 'GET' && ['viewer', 'reader'].includes(role))).toEqual([
    'savedSearch.save',
    'savedSearch.delete',
    'queue.peek',
    'exchange.route',
    'session.end',
    'session.changePassword',
  ]);
  expect(named(({ role, name }) => role === 'viewer' && /^(message|job|audit)\.|held/.test(name))).toEqual(
    [],
  );
  expect(named(({ role, name }) => role !== 'admin' && /^(user|token|signIn)\./.test(name))).toEqual([]);
});

/** Everything that a role limited to `shop.*` must not learn of has "hidden" in its name. */
async function twoTeams(sluice) {
  const api = checkedApi(sluice);
  for (const topic of ['shop.orders', 'shop.copy', 'hidden'])
    await api('topic.create', { body: { name: topic, partitions: 1, replicas: 3 } });
  for (const [topic, channel] of [
    ['shop.orders', 'billing'],
    ['hidden', 'hidden-channel'],
  ]) {
    await api('channel.create', { topic, body: { name: channel } });
    await api('message.publish', { topic, body: numbered(3, () => ({ value: `payload of ${topic}` })) });
    await api('channel.pause', { topic, channel });
  }
  const admin = kafkaOf(sluice).admin();
  const groups = { shoppers: 'shop.orders', 'hidden-group': 'hidden', 'hidden-mixed': 'hidden' };
  await Promise.all(
    Object.entries(groups).map(([groupId, topic]) =>
      admin.setOffsets({ groupId, topic, partitions: [{ partition: 0, offset: '1' }] }),
    ),
  );
  await admin.disconnect();
  await api('group.reset', { group: 'hidden-mixed', body: { to: 'earliest', topic: 'shop.orders' } });
  await api('job.copy', {
    topic: 'shop.orders',
    body: { id: 'out', destination: { cluster, topic: 'hidden' } },
  });
  await api('alertRule.save', {
    name: 'hidden rule',
    body: { kind: 'topic', match: 'hidden', metric: 'sizeBytes', value: -1, forSeconds: 0 },
  });
  await api('silence.create', { body: { subject: 'topic hidden', minutes: 5 } });
  await api('node.stop', { node: 3 });
  await expect
    .poll(async () => JSON.stringify(await api('finding.list')))
    .toMatch(/hidden.* under-replicated/);
}

test('a role limited to some topics neither learns of the others nor reaches them', async ({ launch }) => {
  const sluice = await launch({ args: ['--headless'] });
  await twoTeams(sluice);
  const routes = await routesOf(sluice);
  const headers = await sluice.bearer('shop', [{ role: 'admin', topics: ['shop.*'] }]);
  const shop = sluice.apiWith(headers);
  const own = { topic: 'shop.orders', channel: 'billing', group: 'shoppers', node: '1', job: 'out' };

  const reads = [
    ...routes.filter(({ method }) => method === 'GET').map(({ path }) => fill(path, own)),
    '/metrics',
    apiPath('name.search', { query: { limit: 100 } }),
    apiPath('consumer.list', { cluster, query: { topic: own.topic } }),
    apiPath('history.get', { cluster, query: { kind: 'topic', name: own.topic } }),
    apiPath('incident.get', { cluster, finding: 'node_down::node 3' }),
    apiPath('flow.get', { cluster, query: { focus: `topic ${own.topic}` } }),
    apiPath('topic.delete', { cluster, ...own, dryRun: true }),
    apiPath('live.watch', {
      query: { watch: [apiPath('topic.list', { cluster }), apiPath('audit.list', {})] },
    }),
  ];
  let seen = '';
  for (const path of reads) {
    const { status, text } = await send(sluice.url + path, {
      headers,
      method: path.includes('dryRun') ? 'DELETE' : 'GET',
    });
    expect.soft([status === 500, text], path).toEqual([false, expect.not.stringContaining('hidden')]);
    seen += text;
  }
  for (const shown of [
    'payload of shop.orders',
    'shoppers',
    '"sides"',
    '"to":"channel shop.orders/billing"',
    '2 partitions of shop.copy',
    'topic="shop.orders"',
  ])
    expect(seen).toContain(shown);
  expect((await shop.call('cluster.get', { cluster })).totals).toMatchObject({ topics: 2, consumers: 2 });

  // What is hidden is answered just as what does not exist.
  for (const { path, method, name } of routes.filter(({ path }) => /\{(topic|group)\}/.test(path))) {
    const body = {
      'group.reset': '{"to":"latest"}',
      'group.forgetTopic': '{"topic":"shop.orders"}',
      'group.removeMember': '{"instanceId":"a"}',
    }[name];
    const [hidden, absent] = await Promise.all(
      ['hidden', 'absent'].map((word) =>
        send(sluice.url + fill(path, { topic: word, group: `${word}-mixed` }), { method, headers, body }),
      ),
    );
    if (!hidden.text.includes('"unsupported"')) expect.soft([403, 404], name).toContain(hidden.status);
    expect.soft(hidden.text.replaceAll('hidden', 'absent'), name).toBe(absent.text);
  }

  const offsets = [{ topic: 'hidden', partition: 0, offset: '0' }];
  const sideDoors = [
    ['topic.create', { body: { name: 'elsewhere' } }],
    ['job.copy', { ...own, body: { destination: { cluster, topic: 'hidden' } } }],
    ['group.reset', { ...own, body: { to: 'offsets', offsets } }],
    ['group.reset', { ...own, dryRun: true, body: { to: 'latest', topic: 'hidden' } }],
    ['message.publish', { ...own, body: { encoder: 'registry:hidden-value', messages: [{ value: '{}' }] } }],
    ['history.get', { query: { kind: 'topic', name: 'hidden' } }],
    ['history.get', { query: { kind: 'cluster', topic: own.topic } }],
    ['token.create', { body: { name: 'mine', grants: [{ role: 'admin' }] } }],
    ['node.stop', own],
    ['audit.list', {}],
  ];
  for (const [name, call] of sideDoors)
    await expect(shop.call(name, { cluster, ...call }), name).rejects.toMatchObject({ status: 403 });
  await expect(shop.call('job.resume', { cluster, job: 'out' })).rejects.toMatchObject({ status: 404 });
  await shop.call('group.reset', { cluster, ...own, body: { to: 'earliest' } });
  await shop.call('job.copy', { cluster, ...own, body: { destination: { cluster, topic: 'shop.copy' } } });
  expect((await shop.call('job.list', { cluster })).jobs).toHaveLength(1);

  const mixed = sluice.apiWith(
    await sluice.bearer('mixed', [{ role: 'viewer' }, { role: 'operator', topics: ['shop.*'] }]),
  );
  await mixed.call('group.get', { cluster, group: 'hidden-mixed' });
  await expect(mixed.call('group.delete', { cluster, group: 'hidden-mixed' })).rejects.toMatchObject({
    status: 403,
  });
});

test('a role limited to one cluster does not see another', async ({ launch, sluice: other }) => {
  const clusters = [{ id: 'hidden', kafka: { brokers: other.addresses.kafka } }];
  const sluice = await launch({ args: ['--headless', '--broker'], config: { clusters } });
  const headers = await sluice.bearer('here', [{ role: 'admin', clusters: [cluster] }]);
  for (const { path, method, name } of await routesOf(sluice)) {
    const { status, text } = await send(sluice.url + fill(path, { cluster: 'hidden' }), { method, headers });
    expect.soft(text, name).not.toContain('hidden');
    if (path.includes('{cluster}')) expect.soft(status, name).toBe(403);
  }
  const metrics = await send(`${sluice.url}/metrics`, { headers });
  expect([...new Set(metrics.text.match(/cluster="\w+"/g))]).toEqual(['cluster="local"']);
});
