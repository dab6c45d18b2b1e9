import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sparePorts } from '@/e2e/peers/support/ports';
import { endWithUs } from '@/e2e/support/end-with-us';
import { GROUPS, startBusyKafka, TOPICS } from './busy-kafka';
import { type Console, findConsoles, type Question } from './consoles';
import { cpuUs, elapsedMs, family, peakMb, quantile, residentMb, RUNS } from './measure';
import { heading, row } from './report';

const BROKER_ALONE_MS = 20_000;
const SCRAPE_MS = 15_000;
const RECOVERY_MS = 30_000;

const LOOKS: [Question, name: string, count: number][] = [
  ['topics', 'Topic list', TOPICS],
  ['groups', 'Groups with their lag', GROUPS],
  ['newest', 'Newest 50 messages', 50],
];
const SEARCHES: typeof LOOKS = [
  ['byField', 'Search by a field’s text', 1],
  ['byNumber', 'Search by a field’s number', 10],
  ['byText', 'Search by text', 1],
];

interface Launched {
  console: Console;
  url: string;
  /** Until the first topic list that is right. */
  launchMs: number;
  pids: () => number[];
  stop: () => Promise<void>;
}

export async function besideConsoles(): Promise<void> {
  const consoles = findConsoles();
  const kafka = await startBusyKafka();
  await compareConsoles(consoles, kafka.brokers[0]!, kafka.process(1).pid!);
  await kafka.stop();
}

async function compareConsoles(consoles: Console[], broker: string, brokerPid: number): Promise<void> {
  heading('Work', ...consoles.map(({ name }) => name));
  const launches = await medians(consoles, RUNS, async (each) => {
    const launched = await launch(each, broker);
    await launched.stop();
    return launched.launchMs;
  });
  row('Launch to a right topic list, ms', launches);

  const idle: { own: number; broker: number; memoryMb: number }[] = [];
  for (const each of consoles) {
    const launched = await launch(each, broker);
    const scraper =
      each.scrapePath && setInterval(() => void each.questions.topics!(launched.url), SCRAPE_MS);
    await sleep(each.rest.afterMs);
    const [own, withBroker] = await Promise.all([
      secondsAMinute(launched.pids, each.rest.forMs),
      secondsAMinute(() => [brokerPid], each.rest.forMs),
    ]);
    clearInterval(scraper);
    idle.push({ own, broker: withBroker, memoryMb: residentMb(launched.pids()) });
    await launched.stop();
  }
  // Last, when the broker has got over its start.
  const brokerAlone = await secondsAMinute(() => [brokerPid], BROKER_ALONE_MS);
  row(
    'CPU with no browser open, s a minute',
    idle.map(({ own }) => own),
  );
  row(
    'What that adds to the broker’s CPU',
    idle.map(({ broker }) => Math.max(0, broker - brokerAlone)),
  );
  row(
    'Memory at rest, MiB',
    idle.map(({ memoryMb }) => memoryMb),
  );

  const running = await Promise.all(consoles.map((each) => launch(each, broker)));
  for (const look of LOOKS) await time(running, look, look[0] === 'newest' ? 101 : 11);
  const peaks = running.map(({ pids }) => peakMb(pids));
  for (const search of SEARCHES) await time(running, search, RUNS);
  const ofSearchers = (figures: number[]): (number | undefined)[] =>
    figures.map((figure, index) => (consoles[index]!.questions.byField ? figure : undefined));
  row('Memory while searching, MiB at the peak', ofSearchers(peaks.map((stop) => stop())));
  await sleep(RECOVERY_MS);
  row(
    `Memory ${RECOVERY_MS / 1000} s later, MiB`,
    ofSearchers(running.map(({ pids }) => residentMb(pids()))),
  );
  await Promise.all(running.map(({ stop }) => stop()));
}

async function time(
  running: Launched[],
  [question, name, count]: (typeof LOOKS)[0],
  runs: number,
): Promise<void> {
  const times = await medians(running, runs, async ({ console: { name, questions }, url }) => {
    const ask = questions[question];
    return ask && elapsedMs(async () => assert.equal(await ask(url), count, `${name}: ${question}`));
  });
  row(`${name}, ms`, times);
}

/** Measures each in turn, again and again. */
async function medians<Each>(
  all: Each[],
  runs: number,
  measure: (each: Each) => Promise<number | undefined>,
): Promise<(number | undefined)[]> {
  const figures = all.map((): number[] => []);
  for (let run = 0; run < runs; run++)
    for (const [index, each] of all.entries()) {
      const figure = await measure(each);
      if (figure !== undefined) figures[index]!.push(figure);
    }
  return figures.map((each) => quantile(each, 0.5));
}

async function secondsAMinute(pids: () => number[], duringMs: number): Promise<number> {
  const before = cpuUs(pids(), true);
  await sleep(duringMs);
  return (cpuUs(pids(), true) - before) / 1e6 / (duringMs / 60_000);
}

async function launch(console: Console, broker: string): Promise<Launched> {
  const [port] = await sparePorts(1);
  const url = `http://127.0.0.1:${port}`;
  const cwd = mkdtempSync(join(tmpdir(), 'sluice-bench-'));
  const { argv, env } = console.command(broker, port!);
  const startMs = performance.now();
  const child = endWithUs(
    spawn(argv[0]!, argv.slice(1), {
      cwd,
      env: { NODE_ENV: 'production', PATH: process.env.PATH, ...env },
      stdio: 'ignore',
    }),
  );
  while ((await console.questions.topics!(url).catch(() => 0)) !== TOPICS) {
    assert.equal(child.exitCode, null, `${console.name} has ended.`);
    await sleep(10);
  }
  return {
    console,
    url,
    launchMs: performance.now() - startMs,
    pids: () => family(child.pid!),
    async stop() {
      child.kill('SIGKILL');
      await once(child, 'exit');
      rmSync(cwd, { recursive: true });
    },
  };
}
