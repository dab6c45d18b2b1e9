/** The drills on simulated clusters and a fake clock, through the real collector, rules and incidents. */
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { thresholdRule } from '@/lib/model/api/alerts';
import { Incidents } from '@/lib/monitor/alerts/incidents';
import { Collector } from '@/lib/monitor/collecting/collector';
import { crossedThreshold } from '@/lib/monitor/diagnosis/rules/threshold';
import { HistoryStore } from '@/lib/monitor/history/history-store';
import { temporaryDirectory } from '@/lib/support/testing/temporary-directory';
import { thresholdRules } from './drill';
import { runDrills } from './run';
import { LogCluster } from './simulated/log-cluster';
import { QueueCluster } from './simulated/queue-cluster';

const ownRules = Object.entries(thresholdRules).map(
  ([name, rule]) =>
    (view) =>
      crossedThreshold(view, name, thresholdRule.parse(rule)),
);

class SimulatedConsole {
  pages = [];
  watches = new Map();
  restarting = null;
  directory = temporaryDirectory();

  constructor(readonly clusters) {}

  findings = (cluster) => this.watches.get(cluster).collector.findings;

  isCaughtUp = async (cluster, text) =>
    this.watches
      .get(cluster)
      .collector.view.consumers.every(
        ({ subject, status }) => !subject.name.includes(text) || status.backlog === 0,
      );

  /** Only what is saved survives it. */
  restart = () =>
    (this.restarting = Promise.all(
      this.clusters.map(async (cluster) => {
        const before = this.watches.get(cluster.id);
        await before?.collector.close();
        const history = await HistoryStore.open(join(this.directory, cluster.id));
        const saved = JSON.parse(JSON.stringify(before?.incidents.toSaved() ?? []));
        this.watches.set(cluster.id, {
          collector: new Collector(cluster, { history, ownRules: () => ownRules, onError: expect.fail }),
          incidents: new Incidents(cluster.id, saved),
        });
      }),
    ));

  async sample() {
    await this.restarting;
    const recipients = [{ name: 'pager', minSeverity: 'warning', send: (page) => this.pages.push(page) }];
    for (const { collector, incidents } of this.watches.values()) {
      collector.invalidate();
      await collector.settle();
      const recoveryOf = (finding) => collector.recoveryOf(finding);
      incidents.review({ findings: collector.findings, recoveryOf, isSilenced: () => false, recipients });
    }
  }
}

test('every incident is named, pages once and clears, and no look-alike pages', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const clusters = [new LogCluster(), new QueueCluster()];
  const sluice = new SimulatedConsole(clusters);
  await sluice.restart();
  onTestFinished(() => Promise.all([...sluice.watches.values()].map(({ collector }) => collector.close())));

  const sleepers = new Set();
  const sleep = (ms) => new Promise((wake) => sleepers.add({ atMs: Date.now() + ms, wake }));
  let score;
  void runDrills(
    clusters.map(({ venue }) => venue),
    sluice,
    { now: Date.now, sleep },
  ).then((result) => (score = result));
  while (!score) {
    await sluice.sample();
    vi.advanceTimersByTime(1000);
    for (const sleeper of [...sleepers])
      if (sleeper.atMs <= Date.now() && sleepers.delete(sleeper)) sleeper.wake();
    await setImmediate();
    for (const cluster of clusters) cluster.step();
  }

  expect(score.results.filter(({ failures }) => failures.length > 0)).toEqual([]);
  expect(score.falsePages).toEqual([]);
  const count = (isIncident) => score.results.filter((result) => result.isIncident === isIncident).length;
  expect([count(true), count(false)]).toEqual([26, 21]);
});
