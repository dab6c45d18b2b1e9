/**
 * Runs the test suites of two Go clients against Sluice, or against Kafka as the control:
 * `npm run suites -- [--kafka] [kafka-go|franz-go] [TEST…]`. It needs Linux, Go, `unshare` and `ip`.
 */
import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { startKafka } from '../peers/support/kafka-cluster';
import { kafkaClasspath } from '../peers/support/tools';
import { startSluice } from '../support/sluice';

const suites = [
  { name: 'kafka-go', path: 'github.com/segmentio/kafka-go', version: 'v0.4.51', nodes: 1 },
  { name: 'franz-go', path: 'github.com/twmb/franz-go/pkg/kgo', version: 'v1.22.5', nodes: 3 },
];
type Suite = (typeof suites)[number];

const PORT = 9092;
const env = { ...process.env, KAFKA_VERSION: '4.1.1', KGO_TEST_RECORDS: '50000', KGO_LOG_LEVEL: 'none' };
const directory = join(process.env.SLUICE_PEERS_CACHE ?? join(homedir(), '.cache', 'sluice-peers'), 'suites');
const { values, positionals } = parseArgs({
  options: { kafka: { type: 'boolean' }, isolated: { type: 'boolean' } },
  allowPositionals: true,
});
const [only, ...tests] = positionals;
const chosen = suites.filter(({ name }) => name === (only ?? name));
const binaryOf = ({ name, version }: Suite) => join(directory, `${name}-${version}.test`);
const go = (...args: string[]) => execFileSync('go', args, { cwd: directory, encoding: 'utf8' }).trim();

function build(suite: Suite) {
  mkdirSync(directory, { recursive: true });
  if (existsSync(binaryOf(suite))) return;
  if (!existsSync(join(directory, 'go.mod'))) go('mod', 'init', 'suites');
  go('get', '-t', `${suite.path}@${suite.version}`);
  go('test', '-mod=mod', '-c', '-o', binaryOf(suite), suite.path);
}

function startBroker({ nodes }: Suite) {
  if (values.kafka) return startKafka({ size: nodes, fixed: { host: 'localhost', firstPort: PORT } });
  const args = `--headless --nodes ${nodes} --kafka-port ${PORT} --advertise-host localhost`;
  return startSluice({ args: args.split(' ') });
}

/** Each test gets a process of its own, since one that panics would end the rest. */
async function runSuite(suite: Suite) {
  const cwd = go('list', '-f', '{{.Dir}}', suite.path);
  const call = (...args: string[]) =>
    promisify(execFile)(binaryOf(suite), args, { cwd, env, maxBuffer: 256 << 20 });
  const names = tests.length > 0 ? tests : (await call('-test.list', '^Test')).stdout.trim().split('\n');
  const results: Record<string, string[]> = { passed: [], skipped: [], failed: [] };
  const broker = await startBroker(suite);
  for (const name of names) {
    const outcome = await call('-test.v', '-test.timeout=300s', `-test.run=^${name}$`).then(
      ({ stdout }) => (stdout.includes(`--- SKIP: ${name} `) ? 'skipped' : 'passed'),
      ({ stdout, stderr }) => (writeFileSync(join(directory, `${name}.log`), stdout + stderr), 'failed'),
    );
    results[outcome]!.push(name);
    if (outcome !== 'passed') console.log(`  ${outcome}: ${name}`);
  }
  await broker.stop();
  const counts = Object.entries(results).map(([outcome, { length }]) => `${length} ${outcome}`);
  console.log(
    `${suite.name} on ${values.kafka ? 'Kafka' : 'Sluice'}: ${counts.join(', ')}. Logs: ${directory}`,
  );
}

if (values.isolated) {
  execFileSync('ip', ['link', 'set', 'lo', 'up']);
  for (const suite of chosen) await runSuite(suite);
} else {
  chosen.forEach(build);
  if (values.kafka) kafkaClasspath();
  // The suites dial fixed ports, so they get a network of their own.
  const again = ['--map-root-user', '--net', ...process.argv, '--isolated'];
  process.exitCode = spawnSync('unshare', again, { stdio: 'inherit' }).status ?? 1;
}
