import type { Finding } from '../../lib/model/api/monitoring';
import { messageOf } from '../../lib/support/words';
import type { Clock, Console, Drill, Fault, Incident, LookAlike, Page, Venue } from './drill';
import { incidents } from './incidents';
import { lookAlikes } from './look-alikes';
import { nodeDrills } from './node-drills';
import { Scene } from './scene';

const WITHIN_MS = 60_000;
const CLEARED_WITHIN_MS = 120_000;
const QUIET_FOR_MS = 10 * 60_000;
/** After the restart, long enough for an alert to clear or fire again by mistake. */
const AFTER_RESTART_MS = 25_000;

export interface Result {
  name: string;
  venue: string;
  isIncident: boolean;
  /** Seconds from the fault to its finding and to its page, and from the repair to the all-clear. */
  times: { named?: number; paged?: number; cleared?: number };
  failures: string[];
}

export interface Score {
  results: Result[];
  /** Pages that no incident accounts for. */
  falsePages: Page[];
}

/** One drill on one venue. */
class Attempt {
  readonly result: Result;
  private fault?: Fault;
  private finding?: Finding;
  private window = { fromMs: Infinity, toMs: Infinity };

  constructor(
    readonly drill: Drill,
    readonly scene: Scene,
    private readonly sluice: Console,
  ) {
    const { cluster, consumerKind } = scene.venue;
    const venue = drill.exclusive ? cluster : `${cluster} ${consumerKind}`;
    this.result = { name: drill.name, venue, isIncident: 'stage' in drill, times: {}, failures: [] };
  }

  /** Those about its own names, and for an exclusive drill those about nodes while it ran. */
  get pages(): Page[] {
    const { fromMs, toMs } = this.window;
    return this.sluice.pages.filter(({ cluster, at, finding: { subject, target } }) => {
      if (cluster !== this.scene.venue.cluster) return false;
      if (target.kind !== 'node' && target.kind !== 'cluster')
        return new RegExp(`[ /-]${this.scene.prefix}`).test(subject);
      return Boolean(this.drill.exclusive) && Date.parse(at) >= fromMs && Date.parse(at) <= toMs;
    });
  }

  /** Runs a look-alike, or takes an incident as far as its page. */
  begin(): Promise<void> {
    const { drill, scene } = this;
    this.window.fromMs = scene.clock.now();
    return this.guard(() => ('stage' in drill ? this.provoke(drill) : (drill as LookAlike).run(scene)));
  }

  async end(): Promise<void> {
    await this.guard(() => this.repair());
    if (this.drill.exclusive) await this.scene.untilNodesAreWell();
    this.window.toMs = this.scene.clock.now();
  }

  /** At the very end, since a second page may come at any time. */
  judge(): Result {
    const expected = this.result.isIncident ? 'firing, resolved' : '';
    if (this.pages.map(({ status }) => status).join(', ') !== expected) {
      const heard = this.pages.map(
        ({ status, at, finding }) => `${at} ${status} ${finding.id}: ${finding.message}`,
      );
      this.result.failures.push(`The webhook heard: ${heard.join(' | ') || 'nothing'}`);
    }
    return this.result;
  }

  private async provoke({ stage, withinMs = WITHIN_MS }: Incident): Promise<void> {
    const { scene, result, sluice } = this;
    const fault = (this.fault = await stage(scene));
    const beganAtMs = scene.clock.now();
    const find = () =>
      sluice
        .findings(scene.venue.cluster)
        .find(({ rule, subject }) => rule === fault.rule && subject === fault.subject);
    result.times.named = await this.secondsUntil(() => (this.finding = find()), beganAtMs, withinMs);
    if (!this.finding) throw new Error(`No ${fault.rule} on ${fault.subject} within ${withinMs / 1000} s.`);
    const { message, advice } = this.finding;
    if (!fault.says.test(message)) result.failures.push(`It says: ${message}`);
    if (!fault.advises.test(advice)) result.failures.push(`It advises: ${advice}`);
    await this.secondsUntil(() => this.pages[0], beganAtMs, withinMs);
    const [page] = this.pages;
    if (!page) throw new Error(`No page within ${withinMs / 1000} s.`);
    result.times.paged = Math.round((Date.parse(page.at) - beganAtMs) / 1000);
    if (page.finding.rule !== (fault.pagesAs ?? fault.rule))
      result.failures.push(`The page blames ${page.finding.id}.`);
  }

  private async repair(): Promise<void> {
    const { scene, result, fault, finding } = this;
    if (!fault) return;
    const allClear = () => this.pages.find(({ status }) => status === 'resolved');
    if (allClear()) result.failures.push('It cleared before the repair.');
    await fault.repair(finding!);
    result.times.cleared = await this.secondsUntil(allClear, scene.clock.now(), CLEARED_WITHIN_MS);
    if (allClear()?.finding.message === finding?.message)
      result.failures.push('The all-clear repeats the fault.');
  }

  private async secondsUntil(
    check: () => unknown,
    fromMs: number,
    limitMs: number,
  ): Promise<number | undefined> {
    const { clock } = this.scene;
    for (; clock.now() - fromMs <= limitMs; await clock.sleep(500))
      if (check()) return Math.round((clock.now() - fromMs) / 1000);
    return undefined;
  }

  private async guard(step: () => Promise<unknown>): Promise<void> {
    await step().catch((error: unknown) => this.result.failures.push(messageOf(error)));
  }
}

/**
 * The look-alikes run throughout. Beside them, all consumers' incidents are staged at once, Sluice is
 * restarted while they fire, and they are repaired. Then each cluster's nodes fail in turn.
 */
export async function runDrills(
  venues: Venue[],
  sluice: Console,
  clock: Clock,
  { only = /./, quietForMs = QUIET_FOR_MS, log = (text: string): void => void text } = {},
): Promise<Score> {
  const startedAtMs = clock.now();
  const attempts: Attempt[] = [];
  for (const venue of venues) {
    for (const drill of [...lookAlikes, ...incidents, ...nodeDrills, ...(venue.ownDrills ?? [])]) {
      if (!(drill.needs ?? []).every((feature) => venue.features.includes(feature))) continue;
      const attempt = new Attempt(drill, new Scene(`d${attempts.length}-`, venue, clock, sluice), sluice);
      if (only.test(`${attempt.result.venue}: ${drill.name}`)) attempts.push(attempt);
    }
  }
  const together = attempts.filter(({ drill }) => !drill.exclusive);
  log(`Staging ${together.length} drills at once`);
  // A little apart, as a hundred clients that connect in one instant would starve each other.
  await Promise.all(together.map((attempt, index) => clock.sleep(index * 200).then(() => attempt.begin())));
  log('Restarting Sluice');
  await sluice.restart();
  await clock.sleep(AFTER_RESTART_MS);
  log('Repairing');
  await Promise.all(together.map((attempt) => attempt.end()));
  await Promise.all(
    venues.map(async (venue) => {
      for (const attempt of attempts.filter(({ drill, scene }) => drill.exclusive && scene.venue === venue)) {
        log(`${venue.cluster}: ${attempt.drill.name}`);
        await attempt.begin();
        await attempt.end();
      }
    }),
  );
  await clock.sleep(Math.max(0, startedAtMs + quietForMs - clock.now()));

  const accounted = new Set(attempts.flatMap(({ result, pages }) => (result.isIncident ? pages : [])));
  const score = {
    results: attempts.map((attempt) => attempt.judge()),
    falsePages: sluice.pages.filter((page) => page.status === 'firing' && !accounted.has(page)),
  };
  await Promise.all(attempts.map(({ scene }) => scene.close()));
  return score;
}
