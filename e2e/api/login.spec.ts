import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { selfSignedCertificate } from '../clients/support/certificate.js';
import { sluiceBin } from '../support/sluice';
import { expect, restart, test } from './support';

const root = { name: 'root', password: 'a long password' };
const grants = [{ role: 'admin' }];
const secretOf = (link) => link.trim().split('#')[1];
const refusedWith = (status, call) => expect(call).rejects.toMatchObject({ status });

async function signIn(sluice, body) {
  const response = await fetch(`${sluice.url}/api/v1/login`, { method: 'POST', body: JSON.stringify(body) });
  expect(response.headers.get('set-cookie')).toMatch(/; HttpOnly; SameSite=Lax/);
  return sluice.apiWith({ cookie: response.headers.get('set-cookie').split(';')[0] });
}

test('off loopback the link makes one admin, who outlives a restart and cannot be removed', async ({
  launch,
}) => {
  const sluice = await launch({ args: ['--headless', '--host', '0.0.0.0'] });
  await refusedWith(401, sluice.api.call('session.get', {}));
  const claim = (secret, name) => sluice.api.call('login.firstAdmin', { body: { ...root, name, secret } });
  await refusedWith(403, claim('guess', 'root'));
  const claims = await Promise.allSettled(
    ['root', 'rival'].map((name) => claim(secretOf(sluice.firstAdminLink), name)),
  );
  expect(claims.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  const name = claims[0].status === 'fulfilled' ? 'root' : 'rival';

  const admin = await signIn(sluice, { ...root, name: ` ${name.toUpperCase()}` });
  await restart(sluice, 'SIGKILL');
  expect(sluice.firstAdminLink).toBeUndefined();
  await refusedWith(409, admin.call('user.delete', { user: name }));
  await refusedWith(409, admin.call('user.update', { user: name, body: { grants: [{ role: 'viewer' }] } }));
  const { signIns } = await admin.call('signIn.list', {});
  await admin.call(
    'signIn.revoke',
    signIns.find(({ current }) => current),
  );
  await refusedWith(401, admin.call('session.get', {}));
});

test('wrong passwords are throttled, and the reset command lets a user back in while Sluice runs', async ({
  launch,
}) => {
  const sluice = await launch({ args: ['--headless'] });
  const { authorization } = await sluice.bearer('script', grants);
  await sluice.api.call('user.create', { body: { ...root, grants } });
  const earlier = await signIn(sluice, root);
  const attempt = (password) => sluice.api.call('login.password', { body: { name: 'root', password } });
  const guesses = await Promise.allSettled(
    Array.from({ length: 8 }, (_, index) => attempt(`guess ${index}`)),
  );
  expect(guesses.map(({ reason }) => reason.status).sort()).toEqual([401, 401, 401, 401, 401, 429, 429, 429]);
  await refusedWith(429, attempt(root.password));
  await refusedWith(413, attempt('x'.repeat(20_000)));

  const newLink = () =>
    execFileSync(
      process.execPath,
      [sluiceBin, 'reset-password', 'root', '--data-dir', sluice.dataDirectory],
      { encoding: 'utf8' },
    );
  const [older, link] = [newLink(), newLink()];
  expect(link).toContain(`${sluice.url}/reset#`);
  const body = { secret: secretOf(link), password: 'another password' };
  await sluice.api.call('login.reset', { body });
  await refusedWith(403, sluice.api.call('login.reset', { body }));
  await refusedWith(401, earlier.call('session.get', {}));
  await refusedWith(401, attempt(root.password));
  await refusedWith(403, sluice.api.call('login.reset', { body: { ...body, secret: secretOf(older) } }));
  await attempt(body.password);

  const beforeChange = secretOf(newLink());
  await sluice
    .apiWith({ authorization })
    .call('user.update', { user: 'root', body: { password: root.password } });
  await refusedWith(403, sluice.api.call('login.reset', { body: { ...body, secret: beforeChange } }));

  // A running Sluice renames files as it saves them.
  await sluice.kill();
  const files = readdirSync(join(sluice.dataDirectory, 'console'), { recursive: true, withFileTypes: true });
  const kept = files
    .filter((file) => file.isFile())
    .map((file) => readFileSync(join(file.parentPath, file.name), 'utf8'));
  for (const secret of [root.password, body.password, body.secret, 'guess 0', authorization.slice(7)])
    expect(kept.join() + sluice.output()).not.toContain(secret);
});

test('a revoked token ends its streams, and an expired one is refused', async ({ sluice }) => {
  const cluster = 'local';
  await sluice.api.call('topic.create', { cluster, body: { name: 'tailed' } });
  const headers = await sluice.bearer('tail', [{ role: 'reader' }]);
  const tail = await fetch(`${sluice.url}/api/v1/clusters/local/topics/tailed/tail`, { headers });
  await sluice.api.call('token.revoke', { token: 'tail' });
  await sluice.api.call('message.publish', {
    cluster,
    topic: 'tailed',
    body: { messages: [{ value: 'too late' }] },
  });
  const events = await tail.text();
  expect(events).toContain('unauthenticated');
  expect(events).not.toContain('too late');

  const { secret } = await sluice.api.call('token.create', {
    body: { name: 'brief', grants, expiresInDays: 1e-9 },
  });
  await refusedWith(401, sluice.apiWith({ authorization: `Bearer ${secret}` }).call('session.get', {}));
});

test('a caller past the limit on streams is refused, and others are not', async ({ sluice }) => {
  const headers = await sluice.bearer('greedy', grants);
  const open = (init) => fetch(`${sluice.url}/api/v1/live`, init);
  const streams = await Promise.all(Array.from({ length: 101 }, () => open({ headers })));
  streams.push(await open());
  expect(streams.map(({ status }) => status).filter((status) => status !== 200)).toEqual([429]);
  await Promise.all(streams.map(({ body }) => body.cancel()));
});

test('HTTP/1.0, which a bare nginx speaks, is not local', async ({ sluice }) => {
  const socket = connect(new URL(sluice.url).port, '127.0.0.1');
  socket.write('GET /api/v1/session HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n');
  expect(await text(socket)).toMatch(/^HTTP\/1.1 401/);
});

test('the console serves HTTPS, under a strict content security policy', async ({ launch }, testInfo) => {
  const { certificate, key } = selfSignedCertificate();
  const pem = testInfo.outputPath('console.pem');
  writeFileSync(pem, certificate + key);
  const sluice = await launch({ args: ['--console-tls-cert', pem, '--console-tls-key', pem] });
  const [response] = await once(
    get(`${sluice.url}/clusters`, { ca: certificate, servername: 'localhost' }),
    'response',
  );
  const [, nonce] = /script-src 'nonce-([\w-]+)' 'strict-dynamic';/.exec(
    response.headers['content-security-policy'],
  );
  const scripts = (await text(response)).match(/<script[^>]*>/g);
  expect(scripts.length).toBeGreaterThan(1);
  expect(scripts.filter((tag) => !tag.includes(`nonce="${nonce}"`))).toEqual([]);
});
