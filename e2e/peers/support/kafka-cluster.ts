import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { selfSignedCertificate } from '../../clients/support/certificate';
import { endWithUs } from '../../support/end-with-us';
import { sparePorts } from './ports';
import { kafkaClasspath } from './tools';

/** Of the brokers. Kafka's tools stay at the POM's version. */
const version = process.env.KAFKA_VERSION;
const isSince = (first: string) => !version || version.localeCompare(first, 'en', { numeric: true }) >= 0;
/** What came later than 3.0 to clusters without ZooKeeper. */
export const kafkaHas = {
  configChecks: isSince('3.1'),
  elections: isSince('3.1'),
  acls: isSince('3.3'),
  diskSizes: isSince('3.3'),
  scram: isSince('3.5'),
  newGroupProtocol: isSince('4.0'),
};

export const login = { username: 'console', password: 'a-test-password' };
const QUICK_JVM = ['-Xmx384m', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Xshare:auto'];
const JAAS = 'org.apache.kafka.common.security';

interface KafkaNode {
  id: number;
  plain: number;
  controller: number;
  sasl: number;
  mutual: number;
  process?: ChildProcess;
}

/**
 * Up to three real Kafka brokers on loopback, the first of which are also controllers. With `secured`, each also has a SASL_SSL and a mutual TLS port,
 * and an authorizer that allows whatever has no rule.
 */
export async function startKafka({
  secured = false,
  size = 3,
  controllers = 1,
  jvm = QUICK_JVM,
  racks = [] as string[],
  settings = {},
  /** For clients that know only one address. */
  fixed = undefined as { host: string; firstPort: number } | undefined,
} = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'sluice-kafka-'));
  const file = (name: string, content: string | Buffer) => (
    writeFileSync(join(directory, name), content),
    join(directory, name)
  );
  const { certificate, key } = selfSignedCertificate();
  const tls = { ca: file('ca.pem', certificate), cert: join(directory, 'ca.pem'), key: file('key.pem', key) };
  const ports = await sparePorts(12);
  const nodes = [1, 2, 3].slice(0, size).map((id): KafkaNode => {
    const [plain = 0, controller = 0, sasl = 0, mutual = 0] = ports.splice(0, 4);
    return { id, plain: fixed ? fixed.firstPort + id - 1 : plain, controller, sasl, mutual };
  });
  const logging = file(
    'log4j2.properties',
    'rootLogger=WARN, out\nappender.out.type=Console\nappender.out.name=out\n' +
      'logger.ready.name=kafka.server.KafkaRaftServer\nlogger.ready.level=INFO\n',
  );

  const configOf = ({ id, plain, controller, sasl, mutual }: KafkaNode) => {
    const advertised = [`PLAINTEXT://${fixed?.host ?? '127.0.0.1'}:${plain}`];
    if (secured) advertised.push(`SASL_SSL://localhost:${sasl}`, `SSL://localhost:${mutual}`);
    const listeners =
      id <= controllers ? [...advertised, `CONTROLLER://127.0.0.1:${controller}`] : advertised;
    const config = {
      'process.roles': id <= controllers ? 'broker,controller' : 'broker',
      ...settings,
      'node.id': id,
      ...(racks.length > 0 && { 'broker.rack': racks[id - 1] }),
      'controller.quorum.voters': nodes
        .slice(0, controllers)
        .map((node) => `${node.id}@127.0.0.1:${node.controller}`),
      listeners: listeners.map((listener) => listener.replace('localhost', '127.0.0.1')),
      'advertised.listeners': advertised,
      'controller.listener.names': 'CONTROLLER',
      'listener.security.protocol.map': 'CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL',
      'log.dirs': join(directory, `node-${id}`),
      'default.replication.factor': size,
      'offsets.topic.replication.factor': size,
      'transaction.state.log.replication.factor': size,
      'transaction.state.log.min.isr': Math.min(size, 2),
      'min.insync.replicas': Math.min(size, 2),
      'offsets.topic.num.partitions': 3,
      'transaction.state.log.num.partitions': 1,
      'group.initial.rebalance.delay.ms': 0,
      'auto.leader.rebalance.enable': false,
      'log.cleaner.dedupe.buffer.size': 8388608,
      ...(secured && {
        'ssl.keystore.type': 'PEM',
        'ssl.keystore.key': key.toString().replaceAll('\n', ' '),
        'ssl.keystore.certificate.chain': certificate.replaceAll('\n', ' '),
        'ssl.truststore.type': 'PEM',
        'ssl.truststore.location': tls.ca,
        'listener.name.ssl.ssl.client.auth': 'required',
        'sasl.enabled.mechanisms': `PLAIN,OAUTHBEARER${kafkaHas.scram ? ',SCRAM-SHA-512' : ''}`,
        'listener.name.sasl_ssl.plain.sasl.jaas.config': `${JAAS}.plain.PlainLoginModule required user_${login.username}="${login.password}";`,
        'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': `${JAAS}.scram.ScramLoginModule required;`,
        'listener.name.sasl_ssl.oauthbearer.sasl.jaas.config': `${JAAS}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
        'authorizer.class.name': kafkaHas.acls
          ? 'org.apache.kafka.metadata.authorizer.StandardAuthorizer'
          : '',
        'super.users': 'User:ANONYMOUS',
        'allow.everyone.if.no.acl.found': true,
      }),
    };
    return file(
      `${id}.properties`,
      Object.entries(config)
        .map(([name, value]) => `${name}=${value}`)
        .join('\n'),
    );
  };

  const java = (node: KafkaNode, options: string[], args: string[]) => {
    const log = openSync(join(directory, `${node.id}.log`), 'w');
    const flags = [...options, `-Dlog4j2.configurationFile=${logging}`, '-cp', kafkaClasspath(version)];
    return (node.process = endWithUs(spawn('java', [...flags, ...args], { stdio: ['ignore', log, log] })));
  };
  const logOf = ({ id }: KafkaNode) => readFileSync(join(directory, `${id}.log`), 'utf8');
  const kill = async ({ process: child }: KafkaNode) => {
    if (child?.exitCode === null && child.signalCode === null)
      await Promise.all([once(child, 'exit'), child.kill('SIGKILL')]);
  };
  const start = async (node: KafkaNode) => {
    const child = java(node, jvm, ['kafka.Kafka', configOf(node)]);
    while (!logOf(node).includes('Kafka Server started')) {
      if (child.exitCode !== null || child.signalCode !== null)
        throw new Error(`Kafka ended:\n${logOf(node).slice(-3000)}`);
      await sleep(50);
    }
  };
  const stop = async () => {
    await Promise.all(nodes.map(kill));
    rmSync(directory, { recursive: true, force: true });
  };

  const clusterId = `A${randomBytes(16).toString('base64url').slice(1)}`;
  const scram = kafkaHas.scram
    ? ['--add-scram', `SCRAM-SHA-512=[name=${login.username},password=${login.password}]`]
    : [];
  let launchedAtMs: number;
  try {
    await Promise.all(
      nodes.map(async (node) => {
        const args = ['kafka.tools.StorageTool', 'format', '-t', clusterId, '-c', configOf(node), ...scram];
        const [code] = await once(java(node, QUICK_JVM, args), 'exit');
        if (code !== 0) throw new Error(`Kafka could not format its directory:\n${logOf(node)}`);
      }),
    );
    launchedAtMs = performance.now();
    await Promise.all(nodes.map(start));
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    brokers: nodes.map(({ plain }) => `127.0.0.1:${plain}`),
    saslBrokers: nodes.map(({ sasl }) => `localhost:${sasl}`),
    mutualTlsBrokers: nodes.map(({ mutual }) => `localhost:${mutual}`),
    tls,
    launchedAtMs,
    process: (id: number) => nodes[id - 1]!.process!,
    kill: (id: number) => kill(nodes[id - 1]!),
    start: (id: number) => start(nodes[id - 1]!),
    stop,
  };
}
