import { once } from 'node:events';
import { get, request } from 'node:http';
import { checkedApi, expect, test } from './support';

const TOPICS = '/api/v1/clusters/local/topics';

/** `fetch` would not send a Host of our choosing. */
const statusWith = (url, headers) =>
  new Promise((done) => get(url, { headers }, (response) => done(response.resume().statusCode)));

test('pages, API and metrics answer no other host name and no proxy without a login', async ({ launch }) => {
  const sluice = await launch();
  const { url } = sluice;
  expect(sluice.output()).not.toContain('next.config');
  for (const path of ['/clusters/local', TOPICS, '/metrics', '/api/v1/live', '/api/v1/openapi.json']) {
    for (const headers of [
      { host: 'rebound.example' },
      { host: '127.0.0.1.example' },
      { 'x-forwarded-for': '203.0.113.9' },
    ]) {
      expect(await statusWith(url + path, headers), `${path} ${JSON.stringify(headers)}`).toBe(
        path.startsWith('/clusters') ? 307 : 401,
      );
    }
  }
  expect(await statusWith(`${url}/clusters/local`, { host: 'localhost:9' })).toBe(200);
});

test('a page of another site can do nothing, and its attempt is audited', async ({ sluice }) => {
  for (const headers of [
    { origin: 'https://other.example' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { 'sec-fetch-site': 'cross-site' },
  ]) {
    expect(
      (await fetch(sluice.url + TOPICS, { method: 'POST', headers, body: '{"name":"forged"}' })).status,
    ).toBe(403);
  }
  const api = checkedApi(sluice);
  expect((await api('topic.list', { query: { search: 'forged' } })).total).toBe(0);
  expect((await api('audit.list', { query: { limit: 1 } })).entries).toMatchObject([
    { action: 'topic.create', outcome: 'refused', user: 'unknown' },
  ]);
});

test('read-only mode refuses every action in the OpenAPI document', async ({ launch }) => {
  const { url } = await launch({ args: ['--headless', '--read-only'] });
  const { paths } = await (await fetch(`${url}/api/v1/openapi.json`)).json();
  // They are posted only because they take a body.
  const questions = ['exchange.route', 'connector.validate'];
  const actions = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(
        ([method, { operationId }]) =>
          method !== 'get' && !questions.includes(operationId) && !/\/(login|session)/.test(path),
      )
      .map(([method]) => [method.toUpperCase(), path]),
  );
  expect(actions.length).toBeGreaterThan(30);
  for (const [method, path] of actions) {
    const response = await fetch(url + path.replace('{cluster}', 'local').replace(/\{\w+\}/g, '1'), {
      method,
    });
    expect([response.status, (await response.json()).error.message], path).toEqual([
      403,
      'This console is read-only.',
    ]);
  }
});

test('bad input names its field and its rule, and changes nothing', async ({ sluice }) => {
  const api = checkedApi(sluice);
  await api('topic.create', { body: { name: 'strict' } });
  const cases = [
    ['POST', '', '{"name":"no spaces"}', 400, /^name: Use 1 to 249/],
    ['POST', '', '{"name":"x","partitions":0}', 400, /^partitions: Use at least 1/],
    ['POST', '', '{"name":"x","partition":3}', 400, /^partition: The body has no such field/],
    ['POST', '', '{"name":"x","replicas":9}', 400, /replica/i],
    ['POST', '', '{"name":"x","config":{"retention.ms":"soon"}}', 400, /retention\.ms/],
    ['POST', '', '{"name":"strict"}', 409, /strict/],
    ['POST', '', '{"name":', 400, /must be JSON/],
    ['POST', '', '['.repeat(100_000), 400, /nest at most/],
    ['POST', '', ' '.repeat(17 * 1024 ** 2), 413, /at most 16 MiB/],
    [
      'POST',
      '/strict/messages',
      '{"messages":[{"value":"ok"},{"value":{"a":1}}]}',
      400,
      /^messages\.1\.value/,
    ],
    [
      'POST',
      '/strict/messages',
      '{"messages":[{"value":"ok"},{"value":"x","partition":7}]}',
      400,
      /partition/,
    ],
    [
      'POST',
      '/strict/messages',
      '{"encoder":"msgpack","messages":[{"value":"1","headers":[{"name":"__value_schema_id","value":"x"}]}]}',
      400,
      /^messages\.0\.headers: .*__value_schema_id/,
    ],
    ['POST', '/absent/messages', '{"messages":[{"value":"ok"}]}', 404, /absent/],
    ['POST', '/strict/pause?dryRun=true', undefined, 400, /^dryRun/],
    ['DELETE', '/strict?dryrun=true', undefined, 400, /^dryrun: The query has no such field/],
    ['DELETE', '/strict?dryRun=', undefined, 400, /^dryRun: Use true or false/],
    ['GET', '?limit=many', undefined, 400, /^limit: Use a whole number/],
    ['GET', '/strict/messages?limit=1001', undefined, 400, /^limit: .*1000/],
    [
      'POST',
      '/strict/copy',
      `{"destination":{"cluster":"local","topic":"strict"},"selection":{"until":"2030-01-01T00:00:00.${'0'.repeat(1000)}Z"}}`,
      400,
      /^selection.until/,
    ],
    ['GET', '/strict/export?partition=', undefined, 400, /^partition: Use a whole number/],
    [
      'POST',
      '/strict/copy',
      '{"destination":{"cluster":"local","topic":"strict"},"selection":{"partition":null}}',
      400,
      /^selection.partition/,
    ],
    ['GET', '/%E0%A4%A', undefined, 404, /no topic/],
    ['GET', '/strict/messages?from=01/02/2026', undefined, 400, /^from/],
    ['GET', '/strict/tail?filter=value%20%3E', undefined, 400, /^filter/],
  ];
  for (const [method, path, body, status, message] of cases) {
    const response = await fetch(sluice.url + TOPICS + path, { method, body });
    expect([response.status, (await response.json()).error.message], `${path} ${body?.slice(0, 60)}`).toEqual(
      [status, expect.stringMatching(message)],
    );
  }
  expect(await api('topic.get', { topic: 'strict' })).toMatchObject({ paused: false, messages: 0 });
  await expect(api('topic.get', { topic: 'x' })).rejects.toMatchObject({ status: 404 });
});

test('large bodies share a limit, and small ones get through meanwhile', async ({ launch }) => {
  const { url, api } = await launch({ args: ['--headless'] });
  const large = '{"name":"large"}'.padEnd(16_000_000);
  // None of them ends, so the last to fit is the sixteenth.
  const unfinished = Array.from({ length: 17 }, () => request(url + TOPICS, { method: 'POST' }));
  for (const call of unfinished) call.on('error', () => {}).write(large);
  const [refusal] = await Promise.any(unfinished.map((call) => once(call, 'response')));
  expect(refusal.statusCode).toBe(429);
  await api.call('topic.create', { cluster: 'local', body: { name: 'small' } });
  for (const call of unfinished) call.destroy();
  await expect
    .poll(async () => (await fetch(url + TOPICS, { method: 'POST', body: large })).status)
    .toBe(201);
});

test('a refusal brings no password or payload into the audit trail', async ({ sluice }) => {
  const api = checkedApi(sluice);
  await api('topic.create', { body: { name: 'private' } });
  for (const [path, body] of [
    ['/api/v1/users', '{"name":"a","password":hunter2}'],
    [`${TOPICS}/private/messages`, '{"encoder":"msgpack","messages":[{"value":"hunter2"}]}'],
    [`${TOPICS}/private/import?format=jsonLines`, '{"card":hunter2}'],
  ])
    expect((await fetch(sluice.url + path, { method: 'POST', body })).status).toBe(400);
  const { entries } = await api('audit.list', { query: { limit: 3 } });
  expect(entries.map(({ outcome }) => outcome)).toEqual(['refused', 'refused', 'refused']);
  expect(JSON.stringify(entries)).not.toContain('hunter2');
});
