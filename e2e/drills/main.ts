/** `npm run drills -- [--on kafka,nsq] [PATTERN]` stages the drills with real clients on real clusters of each kind. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { Finding } from '../../lib/model/api/monitoring';
import { startSluice } from '../support/sluice';
import { type Page, thresholdRules } from './drill';
import { runDrills, type Score } from './run';
import { bundledGround } from './venues/bundled';
import { kafkaGround } from './venues/kafka';
import { nsqGround } from './venues/nsq';
import { rabbitGround } from './venues/rabbitmq';
import { rocketGround } from './venues/rocketmq';

const starts = {
  bundled: bundledGround,
  kafka: kafkaGround,
  nsq: nsqGround,
  rabbitmq: rabbitGround,
  rocketmq: rocketGround,
};
const {
  values,
  positionals: [pattern],
} = parseArgs({
  allowPositionals: true,
  options: { on: { type: 'string', default: Object.keys(starts).join() } },
});
const log = (text: string) => console.log(`${new Date().toISOString()} ${text}`);

log('Starting the clusters');
const grounds = await Promise.all(values.on.split(',').map((kind) => starts[kind as keyof typeof starts]()));
const pages: Page[] = [];
const webhook = createServer((request, response) => {
  void json(request).then((page) => response.end(void pages.push(page as Page)));
}).listen(0, '127.0.0.1');
await once(webhook, 'listening');

const sluice = await startSluice({
  args: ['--headless', ...grounds.flatMap(({ args = [] }) => args)],
  config: {
    broker: true,
    clusters: grounds.flatMap(({ config }) => config ?? []),
    alerts: {
      webhooks: { pager: { url: `http://127.0.0.1:${(webhook.address() as AddressInfo).port}` } },
      rules: thresholdRules,
    },
  },
});

let firing: (Finding & { cluster: string })[] = [];
setInterval(() => {
  sluice.api.call('alert.list', {}).then(
    (alerts) => (firing = alerts.firing.filter(({ unconfirmed }) => !unconfirmed)),
    () => undefined,
  );
}, 500);
// What Sluice could not see explains many a missed drill.
const doubts = new Map<string, string>();
setInterval(async () => {
  const { clusters = [] } = await sluice.api.call('cluster.list', {}).catch(() => ({ clusters: undefined }));
  for (const { id, problem, gaps } of clusters) {
    const doubt = problem ?? gaps.map(({ source, reason }) => `${source}: ${reason}`).join(' ');
    if (doubt && doubt !== doubts.get(id)) log(`${id} is not wholly in sight. ${doubt}`);
    doubts.set(id, doubt);
  }
}, 2000);
while ((await sluice.api.call('cluster.list', {})).clusters.some(({ totals }) => !totals?.nodesUp))
  await sleep(200);

const score = await runDrills(
  grounds.flatMap(({ venues }) => venues(sluice)),
  {
    pages,
    findings: (cluster) => firing.filter((each) => each.cluster === cluster),
    isCaughtUp: (cluster, search) =>
      sluice.api.call('consumer.list', { cluster, query: { search } }).then(
        ({ consumers }) =>
          consumers.every(({ backlog, backlogIsPartial }) => backlog === 0 && !backlogIsPartial),
        () => false,
      ),
    restart: () => sluice.restart(),
  },
  { now: Date.now, sleep },
  pattern === undefined ? { log } : { log, only: new RegExp(pattern), quietForMs: 0 },
);
const passed = report(score);
await Promise.all([sluice.stop(), ...grounds.map(({ stop }) => stop?.())]);
process.exit(passed ? 0 : 1);

function report({ results, falsePages }: Score): boolean {
  const seconds = (value?: number) => (value === undefined ? '' : `${value} s`).padStart(8);
  console.log(`\n${''.padEnd(86)}   Named   Paged Cleared`);
  for (const { name, venue, times, failures } of results) {
    const line = `${failures.length === 0 ? 'ok  ' : 'FAIL'} ${venue.padEnd(15)} ${name.padEnd(65)}`;
    console.log(line + [times.named, times.paged, times.cleared].map(seconds).join(''));
    for (const failure of failures) console.log(`       ${failure}`);
  }
  for (const { at, cluster, finding } of falsePages)
    console.log(`False page at ${at} on ${cluster}, ${finding.id}: ${finding.message}`);
  const tally = (isIncident: boolean) => {
    const all = results.filter((result) => result.isIncident === isIncident);
    return `${all.filter(({ failures }) => failures.length === 0).length} of ${all.length}`;
  };
  console.log(
    `\nIncidents: ${tally(true)}. Look-alikes: ${tally(false)}. False pages: ${falsePages.length}.`,
  );
  return falsePages.length === 0 && results.every(({ failures }) => failures.length === 0);
}
