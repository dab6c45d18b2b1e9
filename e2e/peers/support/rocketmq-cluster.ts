import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { clusterInfo } from '../../../lib/clusters/rocketmq/answers';
import { Servers } from '../../../lib/clusters/rocketmq/servers';
import { selfSignedCertificate } from '../../clients/support/certificate';
import { endWithUs } from '../../support/end-with-us';
import { sparePorts } from './ports';
import { killServer, launchServer } from './server-process';
import { rocketmqClasspath } from './tools';

export const rocketKeys = { accessKey: 'console', secretKey: 'a-test-secret' };

/** A broker reports success even if its first registration timed out. It tries again within half a minute. */
async function untilRegistered(nameServer: string, brokers: number): Promise<void> {
  const servers = new Servers({ nameServers: [nameServer] });
  const registered = () =>
    servers.read(nameServer, 'clusterInfo', {}, clusterInfo).then(
      ({ brokerAddrTable }) => Object.keys(brokerAddrTable).length,
      () => 0,
    );
  for (let tries = 120; tries > 0 && (await registered()) < brokers; tries--) await sleep(500);
  servers.close();
}

/** A real name server and masters on loopback. They take TLS and plain connections alike. With `signed`, brokers demand signatures. */
export async function startRocket({ masters = ['broker-a'], signed = false } = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'sluice-rocket-'));
  const write = (name: string, content: string | Buffer | object) => {
    const isTable = typeof content === 'object' && !Buffer.isBuffer(content);
    writeFileSync(
      join(directory, name),
      isTable
        ? Object.entries(content)
            .map((pair) => pair.join('='))
            .join('\n')
        : content,
    );
    return join(directory, name);
  };
  const { certificate, key } = selfSignedCertificate();
  const tls = {
    'tls.test.mode.enable': false,
    'tls.server.certPath': write('cert.pem', certificate),
    'tls.server.keyPath': write('key.pem', key),
  };
  const jvm = [
    ...[
      '-Xmx512m',
      '-XX:+UseSerialGC',
      '-XX:TieredStopAtLevel=1',
      '-Dfile.encoding=UTF-8',
      `-Duser.home=${directory}`,
    ],
    ...['java.nio', 'sun.nio.ch', 'jdk.internal.ref'].map(
      (name) => `--add-opens=java.base/${name}=ALL-UNNAMED`,
    ),
    ...['-cp', rocketmqClasspath()],
  ];
  const serve = (name: string, mainClass: string, settings: object) =>
    launchServer(
      'java',
      [
        `-Dtls.config.file=${write('tls.properties', tls)}`,
        ...jvm,
        mainClass,
        '-c',
        write(`${name}.conf`, settings),
      ],
      {
        log: join(directory, `${name}.log`),
        ready: /boot success/,
        env: { ROCKETMQ_HOME: directory },
      },
    );

  const [nameServerPort] = await sparePorts(1);
  const nameServer = `127.0.0.1:${nameServerPort}`;
  const processes = new Map<string, ChildProcess>();
  const ports = new Map<string, number>();
  const start = async (name: string) => {
    if (name === 'names') {
      const settings = { bindAddress: '127.0.0.1', listenPort: nameServerPort };
      return void processes.set(
        name,
        await serve(name, 'org.apache.rocketmq.namesrv.NamesrvStartup', settings),
      );
    }
    const settings = {
      brokerClusterName: 'test',
      brokerName: name,
      namesrvAddr: nameServer,
      ...Object.fromEntries(
        ['bindAddress', 'brokerIP1', 'brokerIP2'].map((setting) => [setting, '127.0.0.1']),
      ),
      listenPort: ports.get(name),
      storePathRootDir: join(directory, name),
      mappedFileSizeCommitLog: 64 * 1024 ** 2,
      mappedFileSizeTimerLog: 10 * 1024 ** 2,
      // Flushing the timer wheel each second takes a fifth of a core.
      timerFlushIntervalMs: 600_000,
      maxHashSlotNum: 10_000,
      maxIndexNum: 40_000,
      autoCreateTopicEnable: false,
      // The machine's disk may be fuller than a broker's should be.
      diskMaxUsedSpaceRatio: 95,
      ...(signed && {
        authenticationEnabled: true,
        authenticationMetadataProvider:
          'org.apache.rocketmq.auth.authentication.provider.LocalAuthenticationMetadataProvider',
        initAuthenticationUser: JSON.stringify({
          username: rocketKeys.accessKey,
          password: rocketKeys.secretKey,
        }),
      }),
    };
    processes.set(name, await serve(name, 'org.apache.rocketmq.broker.BrokerStartup', settings));
  };
  const stop = async () => {
    await Promise.all([...processes.values()].map((child) => killServer(child)));
    rmSync(directory, { recursive: true, force: true });
  };
  try {
    await start('names');
    // A broker also listens two ports below its own.
    for (const name of masters) ports.set(name, (await sparePorts(1, { alsoBelow: 2 }))[0]!);
    await Promise.all(masters.map(start));
    await untilRegistered(nameServer, masters.length);
  } catch (error) {
    await stop();
    throw error;
  }

  /** Runs a class of tools/rocketmq, and gathers the lines that it prints. */
  function runJava(mainClass: string, ...args: (string | number)[]) {
    const child = endWithUs(
      spawn('java', [...jvm, mainClass, nameServer, ...args.map(String)], {
        stdio: ['pipe', 'pipe', 'inherit'],
      }),
    );
    const lines: string[] = [];
    const output = createInterface(child.stdout)
      .on('line', (line) => lines.push(line))
      .setMaxListeners(0);
    return {
      lines,
      input: child.stdin,
      output,
      ended: once(child, 'close'),
      stop: () => killServer(child, 'SIGTERM'),
    };
  }

  return {
    nameServer,
    certificate,
    runJava,
    client: (...args: (string | number)[]) => runJava('RocketClient', ...args),
    kill: (name: string) => killServer(processes.get(name)),
    start,
    stop,
  };
}
