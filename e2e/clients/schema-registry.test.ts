import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startBroker } from './support/broker.js';
import { startGuardedBroker, tokens } from './support/tokens.js';

let sluice;
beforeAll(async () => {
  sluice = await startBroker({ registryPort: 0 });
});
afterAll(() => sluice.stop());

async function call(route, body?, { base = sluice.registry, headers = {} } = {}) {
  const [method, path] = route.split(' ');
  const response = await fetch(`${base}/${path}`, { method, headers, body: body && JSON.stringify(body) });
  return response.json();
}
const record = (name, ...fields) => ({ schema: JSON.stringify({ type: 'record', name, fields }) });
const field = (name, more?) => ({ name, type: 'int', ...more });
const register = (subject, schema) => call(`POST subjects/${subject}/versions`, schema);

test('gives a schema one id, on both ports and through a restart', async () => {
  const { id } = await register('a%2Fb-value', record('A'));
  expect([await register('a%2Fb-value', record('A')), await register('other', record('A'))]).toMatchObject([
    { id, version: 1 },
    { id },
  ]);
  await sluice.restart();
  const base = `http://${sluice.nsqHttp}/registry`;
  expect(await call(`GET schemas/ids/${id}`, undefined, { base })).toMatchObject(record('A'));
  expect(await call('GET subjects')).toEqual(['a/b-value', 'other']);
  expect(await call('POST subjects/other', record('A'))).toMatchObject({ id, version: 1, subject: 'other' });
  expect(sluice.audited.filter(({ action }) => action === 'subject.register')).toMatchObject([
    { topic: 'a/b' },
    { topic: 'other' },
  ]);
});

test('holds a new version to its subject’s level, and says why it does not fit', async () => {
  await register('c', record('C'));
  await register('c', record('C', field('x', { default: 0 })));
  const strict = record('C', field('x'));
  expect(await call('POST compatibility/subjects/c/versions/latest', strict)).toEqual({
    is_compatible: true,
  });
  expect(await call('GET config/c')).toMatchObject({ error_code: 40408 });
  await call('PUT config/c', { compatibility: 'BACKWARD_TRANSITIVE' });
  expect(await register('c', strict)).toEqual({
    error_code: 409,
    message: expect.stringMatching(/version 1.*"x"/),
  });
  await call('DELETE config/c');
  expect(await register('c', strict)).toMatchObject({ version: 3 });
});

test('keeps what is referred to, and what is only deleted softly', async () => {
  const inner = await register('inner', record('Inner'));
  const references = [{ name: 'Inner', subject: 'inner', version: 1 }];
  const outer = record('Outer', field('inner', { type: 'Inner' }));
  expect(await register('outer', outer)).toMatchObject({ error_code: 42201 });
  const { id } = await register('outer', { ...outer, references });
  expect(await call('GET subjects/inner/versions/1/referencedby')).toEqual([id]);
  expect(await call('DELETE subjects/inner')).toMatchObject({ error_code: 42206 });
  expect(await call('DELETE subjects/outer?permanent=true')).toMatchObject({ error_code: 40405 });
  expect(await call('DELETE subjects/outer')).toEqual([1]);
  expect([await call('GET subjects/outer/versions'), await call(`GET schemas/ids/${id}`)]).toMatchObject([
    { error_code: 40401 },
    { references },
  ]);
  await call('DELETE subjects/outer?permanent=true');
  expect(await call(`GET schemas/ids/${id}`)).toMatchObject({ error_code: 40403 });
  expect(await call('DELETE subjects/inner/versions/1')).toBe(1);
  expect(await register('inner', record('Inner'))).toMatchObject({ id: inner.id, version: 2 });
  expect((await register('later', record('Later'))).id).toBe(id + 1);
});

test('imports a schema under its own id, and changes nothing while read-only', async () => {
  const imported = { ...record('I'), id: 5000, version: 7 };
  expect(await register('i', imported)).toMatchObject({ error_code: 42205 });
  await call('PUT mode/i', { mode: 'IMPORT' });
  expect(await register('i', imported)).toMatchObject({ id: 5000, version: 7 });
  expect(await register('i', { ...record('J'), id: 5000 })).toMatchObject({ error_code: 42205 });
  await call('PUT mode/i', { mode: 'READONLY' });
  expect(await call('DELETE subjects/i')).toMatchObject({ error_code: 42205 });
});

test.each([
  ['POST subjects/s/versions', { schema: '' }, 42201],
  ['POST subjects/s/versions', { schema: '{}', schemaType: 'XML' }, 42201],
  ['POST subjects/s/versions', { schema: 'AAAA', schemaType: 'PROTOBUF' }, 42201],
  ['POST subjects/s/versions', { schema: '['.repeat(100_000) + ']'.repeat(100_000) }, 42201],
  ['POST subjects/s/versions', { schema: ' '.repeat(2 ** 20) }, 413],
  ['GET subjects/other/versions/0', undefined, 42202],
  ['GET subjects/other/versions/9', undefined, 40402],
  ['GET subjects/%ff/versions', undefined, 400],
  ['PUT config', { compatibility: 'SOME' }, 42203],
  ['PUT config', { compatibilityGroup: 'major' }, 42203],
  ['PUT subjects', undefined, 405],
])('refuses %s (%#)', async (route, body, code) => {
  expect(await call(route, body)).toMatchObject({ error_code: code });
  expect(sluice.logged).toEqual([]);
});

test('takes the broker’s tokens, and a subject is as private as its topic', async () => {
  const guarded = await startGuardedBroker({ nodes: 1 });
  onTestFinished(() => guarded.stop());
  const as = ({ secret }) => ({
    base: guarded.registry,
    headers: { authorization: `Basic ${btoa(`name:${secret}`)}` },
  });
  const { id } = await call('POST subjects/payroll-value/versions', record('Pay'), as(tokens.admin));
  const shop = 'POST subjects/shop.orders-value/versions';
  expect([
    await call('GET subjects', undefined, { base: guarded.registry }),
    await call(`GET schemas/ids/${id}`, undefined, as(tokens.operator)),
    await call('PUT config', { compatibility: 'NONE' }, as(tokens.operator)),
    await call(shop, record('Order'), as(tokens.reader)),
    await call(shop, record('Order'), as(tokens.operator)),
    await call('GET subjects', undefined, as(tokens.viewer)),
  ]).toMatchObject([
    { error_code: 401 },
    { error_code: 40403 },
    { error_code: 403 },
    { error_code: 403 },
    { version: 1 },
    ['shop.orders-value'],
  ]);
});
