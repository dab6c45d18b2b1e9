import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { selfSignedCertificate } from '../../clients/support/certificate';
import { endWithUs } from '../../support/end-with-us';
import { sparePorts } from './ports';
import { killServer, launchServer } from './server-process';
import { rabbitmqPath } from './tools';

export const rabbitLogin = { username: 'console', password: 'a-test-password' };

/**
 * Real RabbitMQ nodes on loopback, each with AMQP and the management API, plain and over TLS. A stream's
 * replica listens on every interface for a moment, so give a stream one member only.
 */
export async function startRabbit({ size = 1, settings = {} } = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'sluice-rabbit-'));
  const [epmdPort, ...ports] = await sparePorts(1 + 6 * size);
  const { certificate, key } = selfSignedCertificate();
  const write = (name: string, content: string | Buffer) => (
    writeFileSync(join(directory, name), content, { mode: 0o600 }),
    join(directory, name)
  );
  const [certfile, keyfile] = [write('cert.pem', certificate), write('key.pem', key)];
  write('.erlang.cookie', 'for-the-tests');
  const common = {
    PATH: [...rabbitmqPath(), process.env.PATH].join(delimiter),
    HOME: directory,
    ERL_EPMD_ADDRESS: '127.0.0.1',
    ERL_EPMD_PORT: String(epmdPort),
    ERL_FLAGS: '-kernel inet_dist_use_interface {127,0,0,1}',
    RABBITMQ_ENABLED_PLUGINS_FILE: write('plugins', '[rabbitmq_management].'),
    // Without it, the start script waits as the server's parent, and would take the signals meant for that.
    RUNNING_UNDER_SYSTEMD: '1',
  };
  const epmd = endWithUs(spawn('epmd', [], { env: { ...process.env, ...common }, stdio: 'ignore' }));

  const names = Array.from({ length: size }, (_, index) => `rabbit${index + 1}@localhost`);
  const nodes = names.map((name, place) => {
    const [amqp, http, amqps, https, distribution, tool] = ports.splice(0, 6);
    const home = join(directory, name);
    mkdirSync(home);
    const config = {
      'listeners.tcp.1': `127.0.0.1:${amqp}`,
      'listeners.ssl.1': `127.0.0.1:${amqps}`,
      'ssl_options.certfile': certfile,
      'ssl_options.keyfile': keyfile,
      'ssl_options.verify': 'verify_none',
      'management.tcp.ip': '127.0.0.1',
      'management.tcp.port': http,
      'management.ssl.ip': '127.0.0.1',
      'management.ssl.port': https,
      'management.ssl.certfile': certfile,
      'management.ssl.keyfile': keyfile,
      'distribution.listener.interface': '127.0.0.1',
      default_user: rabbitLogin.username,
      default_pass: rabbitLogin.password,
      // A node that is told of later ones waits a minute and a half for them.
      ...(place > 0 && {
        'cluster_formation.peer_discovery_backend': 'classic_config',
        ...Object.fromEntries(
          names
            .slice(0, place + 1)
            .map((each, index) => [`cluster_formation.classic_config.nodes.${index + 1}`, each]),
        ),
      }),
      ...settings,
    };
    const lines = Object.entries(config).map(([setting, value]) => `${setting} = ${value}\n`);
    const env = {
      ...common,
      ERL_CRASH_DUMP: join(home, 'crash.dump'),
      RABBITMQ_NODENAME: name,
      RABBITMQ_DIST_PORT: String(distribution),
      RABBITMQ_CTL_DIST_PORT_MIN: String(tool),
      RABBITMQ_CTL_DIST_PORT_MAX: String(tool),
      RABBITMQ_CONFIG_FILE: write(`${name}.conf`, lines.join('')),
      RABBITMQ_MNESIA_BASE: join(home, 'data'),
      RABBITMQ_LOG_BASE: join(home, 'log'),
      // Naming the node here skips a start-up probe that listens on every interface.
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS:
        `+S 2:2 +sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false -sname ${name} ` +
        `-kernel inet_dist_listen_min ${distribution} inet_dist_listen_max ${distribution}`,
    };
    return { name, amqp, http, amqps, https, env, process: undefined as ChildProcess | undefined };
  });

  const start = async (index: number) => {
    const node = nodes[index]!;
    const log = join(directory, `${node.name}.log`);
    node.process = await launchServer('rabbitmq-server', [], {
      log,
      ready: /completed with \d+ plugins/,
      env: node.env,
    });
  };
  const stop = async () => {
    await Promise.all([...nodes.map((node) => killServer(node.process)), killServer(epmd)]);
    rmSync(directory, { recursive: true, force: true });
  };
  try {
    for (const index of nodes.keys()) await start(index);
  } catch (error) {
    await stop();
    throw error;
  }

  const credentials = `${rabbitLogin.username}:${rabbitLogin.password}`;
  return {
    nodes,
    certificate,
    url: `http://127.0.0.1:${nodes[0]!.http}`,
    urlWithLogin: `http://${credentials}@127.0.0.1:${nodes[0]!.http}`,
    amqpUrl: `amqp://${credentials}@127.0.0.1:${nodes[0]!.amqp}`,
    /** RabbitMQ's own management API. */
    async api(method: string, path: string, body?: object) {
      const response = await fetch(`http://127.0.0.1:${nodes[0]!.http}/api/${path}`, {
        method,
        headers: { authorization: `Basic ${btoa(credentials)}`, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
      return text ? JSON.parse(text) : null;
    },
    ctl: async (...args: string[]) =>
      (await promisify(execFile)('rabbitmqctl', args, { env: { ...process.env, ...nodes[0]!.env } })).stdout,
    kill: (index: number) => killServer(nodes[index]!.process),
    start,
    stop,
  };
}
