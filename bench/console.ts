import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, type Page } from '@playwright/test';
import { findChromium } from '@/e2e/support/chromium';
import { apiPath } from '@/lib/model/api/client';
import { sized } from '@/lib/wire/nsq/sized';
import { quantile, residentMb } from './measure';
import { Connection, publish, publishCommand } from './nsq-load';
import { startBroker } from './nsq-servers';
import { heading, report } from './report';

const cluster = 'local';
const LIVE_MINUTES = Number(process.env.BENCH_LIVE_MINUTES ?? 10);

export async function tail(): Promise<void> {
  const { sluice, tcp, pids } = await startBroker();
  const topic = 'tailed';
  await sluice.api.call('topic.create', { cluster, body: { name: topic, partitions: 4 } });
  const response = await fetch(sluice.url + apiPath('message.tail', { cluster, topic }));
  const chunks = response.body!.getReader();
  await chunks.read();
  const delaysMs: number[] = [];
  for (; delaysMs.length < 50; await sleep(50)) {
    const shownAtMs = chunks.read().then(() => performance.now());
    await sluice.api.call('message.publish', { cluster, topic, body: { messages: [{ value: 'ping' }] } });
    const acknowledgedAtMs = performance.now();
    delaysMs.push((await shownAtMs) - acknowledgedAtMs);
  }
  heading('Work', 'Result');
  report(
    'From acknowledgement to the tail’s stream',
    [quantile(delaysMs, 0.5), 'ms median'],
    [Math.max(...delaysMs), 'ms at worst'],
  );

  const reading = (async () => {
    while (!(await chunks.read()).done);
  })();
  const memory: [number, string][] = [];
  for (const millions of [2, 4, 6]) {
    await publish(tcp, { connections: 4, commands: [publishCommand(topic, 200)], total: 10_000 });
    memory.push([residentMb(pids), `MB after ${millions} million`]);
  }
  report('Memory while a flood is tailed', ...memory);
  await Promise.all([chunks.cancel(), reading]);
  await tailOnScreen(`${sluice.url}/clusters/${cluster}/topics/${topic}?tab=tail`, tcp, topic);
  await sluice.stop();
}

async function tailOnScreen(url: string, tcp: string, topic: string): Promise<void> {
  const browser = await chromium.launch({ executablePath: findChromium() });
  const page = await browser.newPage();
  await page.goto(url);
  await page.getByText('Listening').waitFor();
  const publisher = await Connection.open(tcp);
  const delaysMs: number[] = [];
  for (; delaysMs.length < 20; await sleep(200)) {
    const text = `ping-${delaysMs.length}.`;
    const shown = page.waitForFunction(
      (sought) => document.body.innerText.includes(sought) && Date.now(),
      text,
    );
    await publisher.ask(Buffer.concat([Buffer.from(`PUB ${topic}\n`), sized(text)]));
    const acknowledgedAtMs = Date.now();
    delaysMs.push(Number(await (await shown).jsonValue()) - acknowledgedAtMs);
  }
  report(
    'From acknowledgement to the screen',
    [quantile(delaysMs, 0.5), 'ms median'],
    [Math.max(...delaysMs), 'ms at worst'],
  );

  const thousand = publishCommand(topic, 1000);
  const flood = setInterval(() => publisher.socket.write(thousand), 10);
  report('The tab at 100,000 messages a second', [
    await longestTaskMs(page, 10_000),
    'ms for the longest task over 50',
  ]);
  clearInterval(flood);
  await Promise.all([publisher.close(), browser.close()]);
}

/** The console in Chromium, with the sample traffic running. */
export async function pages(): Promise<void> {
  const { sluice } = await startBroker('--demo');
  const browser = await chromium.launch({ executablePath: findChromium() });
  await sleep(10_000);
  heading('Page', 'Result');
  const coldMs: [number, string][] = [];
  for (const [name, path] of Object.entries({
    overview: '',
    topics: '/topics',
    consumers: '/consumers',
    nodes: '/nodes',
  })) {
    const times: number[] = [];
    while (times.length < 3) {
      const page = await browser.newPage();
      const startMs = performance.now();
      // A page opens its stream once its scripts have taken over.
      await Promise.all([page.waitForEvent('websocket'), page.goto(`${sluice.url}/clusters/local${path}`)]);
      times.push(performance.now() - startMs);
      await page.close();
    }
    coldMs.push([quantile(times, 0.5), `ms ${name}`]);
  }
  report('From an empty cache until it is live', ...coldMs);

  const page = await browser.newPage();
  await page.goto(`${sluice.url}/clusters/local`);
  await sleep(5000);
  const devtools = await page.context().newCDPSession(page);
  const heapMb = async (): Promise<number> => {
    await devtools.send('HeapProfiler.collectGarbage');
    return (await devtools.send('Runtime.getHeapUsage')).usedSize / 1e6;
  };
  const heapsMb: [number, string][] = [[await heapMb(), 'MB of heap at first']];
  let longestMs = 0;
  for (let quarter = 1; quarter <= 4; quarter++) {
    longestMs = Math.max(longestMs, await longestTaskMs(page, (LIVE_MINUTES * 60_000) / 4));
    heapsMb.push([await heapMb(), `MB after quarter ${quarter}`]);
  }
  report(
    `The overview, live for ${LIVE_MINUTES} minutes`,
    [longestMs, 'ms for the longest task over 50'],
    ...heapsMb,
  );
  await browser.close();
  await sluice.stop();
}

/** The flow map of 10,000 topics, until a node is on screen. */
export async function flowMap(): Promise<void> {
  const { sluice, tcp } = await startBroker();
  const commands = Array.from({ length: 10_000 }, (_, index) =>
    publishCommand(`team-${index % 25}.topic-${index}`, 1),
  );
  await publish(tcp, { connections: 64, commands, total: commands.length });
  while ((await sluice.api.call('cluster.get', { cluster })).totals?.topics !== commands.length)
    await sleep(1000);
  const browser = await chromium.launch({ executablePath: findChromium() });
  const callsMs: number[] = [];
  const clicksMs: number[] = [];
  while (clicksMs.length < 5) {
    const page = await browser.newPage();
    await Promise.all([page.waitForEvent('websocket'), page.goto(`${sluice.url}/clusters/${cluster}/jobs`)]);
    let startMs = performance.now();
    await page.getByRole('link', { name: 'Flow' }).click();
    await page.waitForFunction(() => document.querySelector('.react-flow__node'));
    clicksMs.push(performance.now() - startMs);
    await page.close();
    startMs = performance.now();
    await sluice.api.call('flow.get', { cluster });
    callsMs.push(performance.now() - startMs);
  }
  heading('Page', 'Result');
  report(
    'The flow map of 10,000 topics',
    [quantile(clicksMs, 0.5), 'ms from the click'],
    [quantile(callsMs, 0.5), 'ms for the call'],
  );
  await browser.close();
  await sluice.stop();
}

/** 0 when none took over 50 ms. */
function longestTaskMs(page: Page, duringMs: number): Promise<number> {
  return page.evaluate(
    (durationMs) =>
      new Promise<number>((resolve) => {
        let longest = 0;
        const note = (tasks: PerformanceObserverEntryList): number =>
          (longest = Math.max(longest, ...tasks.getEntries().map(({ duration }) => duration)));
        new PerformanceObserver(note).observe({ type: 'longtask' });
        setTimeout(() => resolve(longest), durationMs);
      }),
    duringMs,
  );
}
