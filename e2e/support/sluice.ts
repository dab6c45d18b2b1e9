/** Runs the built product (`npm run build`) on free ports, with a data directory of its own. */
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { createClient } from '../../lib/model/api/client';
import type { Grant } from '../../lib/model/grants';
import { endWithUs } from './end-with-us';

export interface SluiceOptions {
  /** An installed copy, instead of this checkout's. */
  bin?: string;
  /** The command that runs it, instead of this very Node. */
  node?: string[];
  args?: string[];
  /** The content of a configuration file. */
  config?: object;
  env?: Record<string, string>;
}

/** npm runs its scripts from the package's root. */
export const sluiceBin = resolve('bin/sluice.js');
export const anyPorts = ['--port', '--nsq-port', '--nsq-http-port', '--lookup-port', '--kafka-port'].flatMap(
  (flag) => [flag, '0'],
);

const portOf = (address: string) => address.split(':').at(-1)!;

export class Sluice {
  /** With the base path, and no slash at the end. */
  url = '';
  /** The bundled broker's, as `host:port`. */
  addresses = { nsq: '', nsqHttp: '', lookup: '', registry: '', kafka: [] as string[] };
  firstAdminLink: string | undefined;
  readonly api = this.apiWith({});
  readonly dataDirectory: string;
  process!: ChildProcess;
  private readonly directory = mkdtempSync(join(tmpdir(), 'sluice-'));
  private printed = '';

  constructor(private readonly options: SluiceOptions) {
    this.dataDirectory = join(this.directory, 'data');
  }

  apiWith(headers: Record<string, string>) {
    return createClient((path, init) =>
      fetch(this.url + path, { ...init, headers: { ...init.headers, ...headers } }),
    );
  }

  /** The headers of a new token. It must be made while the console needs no login. */
  async bearer(name: string, grants: Grant[]) {
    const { secret } = await this.api.call('token.create', { body: { name, grants } });
    return { authorization: `Bearer ${secret}` };
  }

  /** All that it has printed. */
  output() {
    return this.printed;
  }

  async start(extraArgs: string[] = []) {
    const { bin = sluiceBin, node = [process.execPath], args = [], config, env } = this.options;
    const configFile = join(this.directory, 'sluice.yaml');
    writeFileSync(configFile, JSON.stringify(config ?? {}));
    const flags = [
      '--config',
      configFile,
      '--data-dir',
      this.dataDirectory,
      ...anyPorts,
      ...args,
      ...extraArgs,
    ];
    const child = spawn(node[0]!, [...node.slice(1), bin, ...flags], {
      cwd: this.directory,
      env: { ...process.env, SLUICE_LOG_FORMAT: 'json', ...env },
    });
    this.process = endWithUs(child);
    child.stderr.on('data', (chunk) => (this.printed += chunk));
    await new Promise<void>((ready, failed) => {
      child.once('close', (code) => failed(new Error(`Sluice exited with ${code}:\n${this.printed}`)));
      createInterface(child.stdout).on('line', (line) => {
        this.printed += `${line}\n`;
        if (!line.includes('"Sluice is ready"')) return;
        const { url, addresses, firstAdminLink } = JSON.parse(line);
        this.firstAdminLink = firstAdminLink;
        this.url = url;
        this.addresses = addresses ?? this.addresses;
        ready();
      });
    });
  }

  /** Ends the process, keeps its data, and gives its exit code. */
  async kill(signal: NodeJS.Signals = 'SIGTERM') {
    if (this.process.exitCode === null && this.process.signalCode === null) {
      this.process.kill(signal);
      await once(this.process, 'exit');
    }
    return this.process.exitCode;
  }

  /** The console and the NSQ listeners keep their ports. Kafka's may change. */
  async restart(signal: NodeJS.Signals = 'SIGTERM') {
    await this.kill(signal);
    const { nsq, nsqHttp, lookup } = this.addresses;
    const brokerPorts = nsq
      ? ['--nsq-port', portOf(nsq), '--nsq-http-port', portOf(nsqHttp), '--lookup-port', portOf(lookup)]
      : [];
    await this.start(['--port', new URL(this.url).port, ...brokerPorts]);
  }

  async stop() {
    await this.kill();
    rmSync(this.directory, { recursive: true, force: true });
  }
}

/** Pass `--headless` where no page is needed: it starts faster. */
export async function startSluice(options: SluiceOptions = {}) {
  const sluice = new Sluice(options);
  try {
    await sluice.start();
  } catch (error) {
    await sluice.stop();
    throw error;
  }
  return sluice;
}
