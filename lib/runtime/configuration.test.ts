import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { expect, test } from 'vitest';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { configure } from './configuration';
import { readSettings } from './read-settings';

function load({ flags = {}, env = {}, yaml = '', files = {} }) {
  const config = join(temporaryDirectory(), 'sluice.yaml');
  writeFileSync(config, yaml);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dirname(config), name), text);
  return { ...configure(readSettings({ config, ...flags }, env)), directory: dirname(config) };
}

test('by default it runs the bundled broker, on loopback', () => {
  expect(load({})).toMatchObject({
    host: '127.0.0.1',
    port: 4171,
    clusters: [],
    brokerSettings: { host: '127.0.0.1', nsqPort: 4150, kafkaPort: 9092 },
  });
});

test('a flag beats a variable, which beats the file', () => {
  const config = load({
    flags: { port: '1' },
    env: { SLUICE_PORT: '2', SLUICE_NODES: '2', SLUICE_READ_ONLY: 'TRUE' },
    yaml: 'port: 3\nnodes: 3\nnsqPort: 3',
  });
  expect(config).toMatchObject({ port: 1, nodes: 2, nsqPort: 3, readOnly: true });
});

test('a file may be spelt like the flags, saved on Windows, and hold paths relative to itself', () => {
  const config = load({
    yaml: '\uFEFF# Sluice\r\ndata-dir: data\r\nbase_path: ops/\r\nnodeDir: 2=other\r\nclusters:\r\n',
  });
  expect(config).toMatchObject({
    basePath: '/ops',
    dataDir: join(config.directory, 'data'),
    brokerSettings: { nodeDirectories: { 2: join(config.directory, 'other') } },
  });
});

test('attaching a cluster turns the bundled broker off, unless it is asked for', () => {
  const yaml = 'clusters:\n  - id: eu\n    environment: ${STAGE}\n    kafka: { brokers: ["a:9092"] }';
  const config = load({ yaml, env: { STAGE: 'production', SLUICE_NSQD: 'a:4151, b:4151' } });
  expect(config.brokerSettings).toBeUndefined();
  expect(config.clusters).toMatchObject([
    { id: 'eu', environment: 'production' },
    { id: 'nsq', nsq: { nsqds: ['a:4151', 'b:4151'] } },
  ]);
  expect(load({ flags: { kafka: ['a:1'], broker: true } }).brokerSettings).toBeDefined();
});

test.each([
  [{ flags: { port: '70000' } }, '--port: Use a whole number from 0 to 65535.'],
  [{ env: { SLUICE_NSQ_PORT: '41 50' } }, 'SLUICE_NSQ_PORT: Use a whole number'],
  [{ env: { SLUICE_READONLY: 'true' } }, 'SLUICE_READONLY: Spell it SLUICE_READ_ONLY.'],
  [{ yaml: 'readOnly: true\nread-only: false' }, 'readOnly: It is given twice'],
  [{ yaml: 'local:\n  schemaRegistry:\n    password: !hunter2' }, 'starts with ! in quotes, at line 3.'],
  [{ yaml: 'prot: 1' }, 'sluice.yaml: prot: There is no such setting.'],
  [
    { yaml: 'alerts: { webhooks: { team: { url: "ftp://x" } } }' },
    'alerts.webhooks.team.url: Use an http or https URL',
  ],
  [{ yaml: 'clusters: [{ id: x }]' }, 'clusters.0: Give either kafka, nsq, rabbitmq or rocketmq.'],
  [{ yaml: 'host: ${ABSENT}' }, 'The variable ABSENT is not set.'],
  [{ flags: { publicUrl: 'https://example.com/a', basePath: '/b' } }, '--public-url: '],
  [{ flags: { consoleTlsCert: 'cert.pem' } }, '--console-tls-key together'],
  [
    { yaml: 'oidc: { issuer: "http://example.com", clientId: a, groups: {} }' },
    'oidc.issuer: Use an https URL.',
  ],
  [
    { yaml: 'oidc: { issuer: "https://example.com", clientId: a, groups: { ops: boss } }' },
    'oidc.groups.ops.0.role: Use one of',
  ],
  [{ flags: { basePath: '/a"b' } }, '--base-path: '],
  [{ flags: { registerWith: ['lookup-1:4160'] } }, 'Give --advertise-host'],
  [{ flags: { tlsCert: 'cert.pem' } }, '--tls-cert and --tls-key together'],
])('%j is refused by name', (input, message) => {
  expect(() => load(input)).toThrow(message);
});

test('the broker joins a lookupd on this machine, or another once it has an address to give', () => {
  const advertised = (flags) => load({ flags }).brokerSettings.advertiseHost;
  expect(advertised({ registerWith: ['localhost:4160', '[::1]:4160'] })).toBe('127.0.0.1');
  expect(advertised({ registerWith: ['lookup-1:4160'], advertiseHost: 'queue-1' })).toBe('queue-1');
});

test('broken YAML is located, but not quoted', () => {
  expect(() => load({ yaml: 'port: 1\npassword: "hunter2\n' })).toThrow(/^(?![^]*hunter2).*line \d/);
});

test('the variables that Kubernetes sets for a service named sluice are no settings', () => {
  expect(load({ env: { SLUICE_PORT: 'tcp://10.0.0.1:80', SLUICE_SERVICE_PORT: '80' } }).port).toBe(4171);
});

test('the manual’s examples load as they are written', () => {
  const examples = readdirSync('docs')
    // The command line's examples are files for `apply`.
    .filter((name) => name.endsWith('.md') && name !== 'cli.md')
    .flatMap((name) => readFileSync(join('docs', name), 'utf8').match(/(?<=```yaml\n)[^]*?(?=```)/g) ?? [])
    // Prometheus's own.
    .filter((yaml) => !yaml.includes('scrape_configs:'));
  expect(examples).not.toEqual([]);
  for (const yaml of examples) {
    const variables = yaml.match(/(?<=\$\{)\w+/g) ?? [];
    const env = Object.fromEntries(variables.map((name) => [name, 'https://example.com']));
    expect(() => load({ yaml, env, files: { 'ca.pem': rootCertificates[0] } }), yaml).not.toThrow();
  }
});

test('a comment ends at a lone carriage return, and does not swallow the settings', () => {
  expect(load({ yaml: '# Sluice\rreadOnly: true\r' }).readOnly).toBe(true);
});
