/** Other people's brokers, clients and tools, installed from their registries on first use. */
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, join, resolve } from 'node:path';

const cache = process.env.SLUICE_PEERS_CACHE ?? join(homedir(), '.cache', 'sluice-peers');
/** npm runs its scripts from the package's root. */
const manifests = resolve('e2e/peers/tools');

export type NsqProgram =
  'nsqd' | 'nsqlookupd' | 'nsqadmin' | 'nsq_tail' | 'nsq_stat' | 'to_nsq' | 'bench_reader' | 'bench_writer';

/** From PATH, or else built from nsq's Go module. */
export function nsqProgram(name: NsqProgram): string {
  return onPath(name) ?? join(installed('nsq', goBuild('tool')), name);
}

/** Small programs of ours that use franz-go and go-nsq. */
export function goClient(name: 'franz' | 'gonsq' | 'transact'): string {
  return join(installed('clients', goBuild('./...')), name);
}

/** For `java -cp`: Kafka's broker, its tools and a logger. Without a version, it is the one in the POM. */
export function kafkaClasspath(version?: string): string {
  const copy = ['dependency:copy-dependencies', '-DexcludeArtifactIds=slf4j-log4j12,slf4j-reload4j'];
  if (version) copy.push(`-Dkafka.version=${version}`);
  const install: Install = (pom, target) =>
    run('mvn', ['-q', '-B', '-f', pom, ...copy, `-DoutputDirectory=${target}`]);
  return join(installed('pom.xml', install, version), '*');
}

/** For `java -jar`: Apicurio Registry, which also speaks Confluent's API. */
export function registryJar(): string {
  const directory = installed('registry-artifact.txt', (manifest, target) => {
    const artifact = readFileSync(manifest, 'utf8').trim();
    run(
      'mvn',
      ['-q', '-B', 'dependency:copy', `-Dartifact=${artifact}`, `-DoutputDirectory=${target}`],
      target,
    );
    const [archive = ''] = readdirSync(target);
    run('tar', ['xzf', archive], target);
    rmSync(join(target, archive));
  });
  return join(
    directory,
    readdirSync(directory).find((name) => name.endsWith('.jar'))!,
  );
}

/** For PYTHONPATH: kafka-python, pynsq and Confluent's serializers. */
export function pythonPath(): string {
  return installed('requirements.txt', (requirements, target) =>
    run('python3', ['-m', 'pip', 'install', '--quiet', '--target', target, '-r', requirements]),
  );
}

export function kcat(): string {
  if (!onPath('kcat')) {
    if (process.getuid?.() !== 0 || !onPath('apt-get')) throw new Error('Install kcat, and run this again.');
    run('apt-get', ['update', '-qq']);
    run('apt-get', ['install', '-qq', '--yes', 'kcat']);
  }
  return 'kcat';
}

/** For Confluent's JavaScript serializers, with our script that uses them. */
export function confluentSerializers(): string {
  return installed('serializers', (project, target) => {
    cpSync(project, target, { recursive: true });
    run('npm', [
      'install',
      '--prefix',
      target,
      '--ignore-scripts',
      '--no-audit',
      '--no-fund',
      '--loglevel=error',
    ]);
  });
}

/** Where Debian's packages of servers are unpacked. Installing them would start services. */
export function debianRoot(): string {
  return installed('debian-packages.txt', (list, target) => {
    if (process.getuid?.() === 0) run('apt-get', ['update', '-qq']);
    run('apt-get', ['download', '-qq', ...readFileSync(list, 'utf8').trim().split('\n')], target);
    for (const name of readdirSync(target)) run('dpkg-deb', ['--extract', name, '.'], target);
  });
}

/** From PATH, or else from Debian's package. */
function debianProgram(path: string): string {
  const name = basename(path);
  if (!onPath(name) && !onPath('apt-get')) throw new Error(`Install ${name}, and run this again.`);
  return onPath(name) ?? join(debianRoot(), path);
}

export const nginx = (): string => debianProgram('usr/sbin/nginx');
export const prometheus = (): string => debianProgram('usr/bin/prometheus');
export const promtool = (): string => debianProgram('usr/bin/promtool');

export function alertmanager(): string {
  // Debian's build looks for its templates nowhere else.
  const templates = '/usr/share/prometheus/alertmanager';
  if (!existsSync(templates)) {
    if (process.getuid?.() !== 0) throw new Error('Install prometheus-alertmanager, and run this again.');
    cpSync(join(debianRoot(), templates), templates, { recursive: true });
  }
  return debianProgram('usr/bin/prometheus-alertmanager');
}

export function helm(): string {
  return onPath('helm') ?? join(condaForge('helm', 'kubernetes-helm', 'helm'), 'helm');
}

/** Gives the `bin` of an environment. It has its own path written into it, so it cannot be made elsewhere and moved. */
function condaForge(name: string, spec: string, program: string): string {
  const prefix = join(cache, name);
  if (!existsSync(join(prefix, 'bin', program)))
    run('micromamba', ['create', '--yes', '--quiet', '-p', prefix, '-c', 'conda-forge', spec]);
  return join(prefix, 'bin');
}

/** For `java -cp`: RocketMQ's servers and client, and our two classes on top of them. */
export function rocketmqClasspath(): string {
  const directory = installed('rocketmq', (project, target) => {
    const copy = ['dependency:copy-dependencies', '-DincludeScope=runtime', `-DoutputDirectory=${target}`];
    run('mvn', ['-q', '-B', '-f', join(project, 'pom.xml'), ...copy]);
    const sources = readdirSync(project).filter((name) => name.endsWith('.java'));
    run(
      'javac',
      ['-encoding', 'UTF-8', '-proc:none', '-cp', join(target, '*'), '-d', target, ...sources],
      project,
    );
    cpSync(join(project, 'META-INF'), join(target, 'META-INF'), { recursive: true });
  });
  return [directory, join(directory, '*')].join(delimiter);
}

/** For PATH: the directories that RABBITMQ_PATH names, or RabbitMQ 4 from conda-forge, or else Debian's 3. */
export function rabbitmqPath(): string[] {
  if (process.env.RABBITMQ_PATH) return process.env.RABBITMQ_PATH.split(delimiter);
  if (onPath('micromamba')) return [condaForge('rabbitmq-4.2', 'rabbitmq-server=4.2', 'rabbitmq-server')];
  const debian = '/usr/lib/rabbitmq/bin';
  if (!existsSync(debian))
    throw new Error('Install micromamba, or Debian’s rabbitmq-server, and run this again.');
  return [debian];
}

type Install = (manifest: string, target: string) => void;

function goBuild(packages: string): Install {
  return (module, target) =>
    run('go', ['build', '-C', module, '-buildvcs=false', '-o', `${target}/`, packages]);
}

/** Gives the directory that a manifest installs to. It is named by content, and appears only when whole. */
function installed(manifestName: string, install: Install, variant?: string): string {
  const manifest = join(manifests, manifestName);
  const directory = join(cache, [manifestName, variant ?? [], digest(manifest)].flat().join('-'));
  if (!existsSync(directory)) {
    const staging = `${directory}.${process.pid}`;
    mkdirSync(staging, { recursive: true });
    try {
      install(manifest, staging);
      if (!existsSync(directory)) renameSync(staging, directory);
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  }
  return directory;
}

function digest(path: string): string {
  const content = statSync(path).isDirectory()
    ? readdirSync(path)
        .map((name) => digest(join(path, name)))
        .join()
    : readFileSync(path);
  return createHash('sha256').update(content).digest('hex').slice(0, 12);
}

function onPath(name: string): string | undefined {
  return process.env.PATH?.split(delimiter)
    .map((directory) => join(directory, name))
    .find((path) => existsSync(path));
}

function run(program: string, args: string[], cwd?: string): void {
  if (!onPath(program)) throw new Error(`Install ${program}, and run this again.`);
  execFileSync(program, args, { cwd, stdio: ['ignore', 'inherit', 'inherit'] });
}
