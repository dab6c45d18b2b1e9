import { mkdirSync, writeFileSync } from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { selfSignedCertificate } from '../clients/support/certificate.js';
import { startSluice } from '../support/sluice';
import { sparePorts } from './support/ports';
import { background, run } from './support/processes.js';
import { debianRoot } from './support/tools';

const base = 'dc=example,dc=com';
const person = (uid) =>
  `dn: uid=${uid},${base}\nobjectClass: account\nobjectClass: simpleSecurityObject\nuid: ${uid}\nuserPassword: ${uid}-secret`;
const entries = [
  `dn: ${base}\nobjectClass: domain\ndc: example`,
  ...['sluice', 'olga', 'sam', 'guest'].map(person),
  `dn: cn=platform,${base}\nobjectClass: groupOfNames\ncn: platform\nmember: uid=olga,${base}`,
  `dn: cn=shop,${base}\nobjectClass: posixGroup\ncn: shop\ngidNumber: 1\nmemberUid: sam`,
];

async function startSlapd() {
  const [root, directory] = [debianRoot(), temporaryDirectory()];
  const write = (name, text) => (writeFileSync(join(directory, name), text), join(directory, name));
  const { certificate, key } = selfSignedCertificate();
  const ca = write('certificate.pem', certificate);
  mkdirSync(join(directory, 'data'));
  const settings = [
    ...['core', 'cosine', 'nis'].map((name) => `include ${root}/etc/ldap/schema/${name}.schema`),
    `modulepath ${root}/usr/lib/ldap`,
    'moduleload back_mdb',
    `TLSCertificateFile ${ca}`,
    `TLSCertificateKeyFile ${write('key.pem', key)}`,
    'security tls=1',
    'database mdb',
    `suffix ${base}`,
    `directory ${directory}/data`,
    `access to * by dn="uid=sluice,${base}" read by * auth`,
  ];
  const libraries = `LD_LIBRARY_PATH=${root}/usr/lib/${machine()}-linux-gnu`;
  const slapd = [libraries, `${root}/usr/sbin/slapd`];
  const file = write('slapd.conf', settings.join('\n'));
  await run('env', [...slapd, '-Tadd', '-f', file], { input: `${entries.join('\n\n')}\n` });
  const [plain, secure] = await sparePorts(2);
  const urls = `ldap://127.0.0.1:${plain} ldaps://127.0.0.1:${secure}`;
  const server = background('env', [...slapd, '-f', file, '-h', urls, '-d', 'none']);
  await vi.waitFor(() => expect(server.stderr).toContain('slapd starting'), 30_000);
  return { plain, secure, ca, server };
}

test.each(['ldaps', 'StartTLS'])('over %s, the groups of a real directory give their roles', async (way) => {
  const { plain, secure, ca, server } = await startSlapd();
  const ldap = {
    ...(way === 'ldaps'
      ? { url: `ldaps://localhost:${secure}` }
      : { url: `ldap://localhost:${plain}`, startTls: true }),
    tls: { ca },
    bindDn: `uid=sluice,${base}`,
    bindPassword: 'sluice-secret',
    userBase: base,
    groupBase: base,
    groups: { [`cn=platform, ${base}`]: 'admin', shop: [{ role: 'reader', topics: ['shop.*'] }] },
  };
  const sluice = await startSluice({ args: ['--headless', '--no-broker'], config: { ldap } });
  onTestFinished(() => sluice.stop());
  const attempt = (name, password = `${name}-secret`) =>
    fetch(`${sluice.url}/api/v1/login`, { method: 'POST', body: JSON.stringify({ name, password }) });
  async function sessionOf(...credentials) {
    const [cookie] = (await attempt(...credentials)).headers.get('set-cookie').split(';');
    return sluice.apiWith({ cookie }).call('session.get', {});
  }

  expect(await sessionOf('OLGA', 'olga-secret')).toMatchObject({
    user: 'ldap:olga',
    grants: [{ role: 'admin' }],
  });
  expect((await sessionOf('sam')).grants).toEqual(ldap.groups.shop);
  expect((await attempt('olga', 'wrong')).status).toBe(401);
  expect((await attempt('ol*', 'olga-secret')).status).toBe(401);
  expect((await attempt('olga', '')).ok).toBe(false);
  expect((await attempt('guest')).status).toBe(403);
  await server.kill();
  expect((await attempt('olga')).status).toBe(503);
});
