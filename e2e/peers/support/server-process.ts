import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { endWithUs } from '../../support/end-with-us';

interface Launch {
  log: string;
  /** What its log says once it serves. */
  ready: RegExp;
  env?: Record<string, string>;
}

export async function launchServer(program: string, args: string[], { log, ready, env }: Launch) {
  const output = openSync(log, 'w');
  const child = endWithUs(
    spawn(program, args, { stdio: ['ignore', output, output], env: { ...process.env, ...env } }),
  );
  while (!ready.test(readFileSync(log, 'utf8'))) {
    if (hasEnded(child)) throw new Error(`${program} ended:\n${readFileSync(log, 'utf8').slice(-3000)}`);
    await sleep(100);
  }
  return child;
}

export async function killServer(child: ChildProcess | undefined, signal: NodeJS.Signals = 'SIGKILL') {
  if (child && !hasEnded(child)) await Promise.all([once(child, 'exit'), child.kill(signal)]);
}

const hasEnded = ({ exitCode, signalCode }: ChildProcess) => exitCode !== null || signalCode !== null;
