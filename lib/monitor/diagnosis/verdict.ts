import type { Verdict } from '@/lib/model/api/consumers';
import { amount, counted, duration } from '@/lib/support/words';
import type { Trend } from './backlog-watch';

export interface Evidence {
  backlog: number | null;
  paused: boolean;
  clients: number;
  /** How long its longest-waiting part has had work and a client, yet finished nothing. */
  stalledMs: number;
  /** The wait that is normal for it, such as the time between a batch job's commits. */
  habitMs: number;
  /** Since it last finished anything. */
  idleMs: number;
  trend: Trend;
}

export interface Judgement {
  verdict: Verdict;
  explanation: string;
}

const STUCK_AFTER_MS = 40_000;
/** A backlog of this many messages, or seconds of work, is only what is passing through. */
const TRIVIAL_MESSAGES = 10;
const TRIVIAL_MS = 10_000;
/** A backlog that stays above this much work is not being worked off. */
const STANDING_MS = 60_000;

export function stallLimitMs(habitMs: number): number {
  return Math.max(STUCK_AFTER_MS, 1.5 * habitMs);
}

/** The first rule that fits decides. Each measures the consumer against its own pace, so none needs tuning. */
export function judge({ backlog, paused, clients, stalledMs, habitMs, idleMs, trend }: Evidence): Judgement {
  const say = (verdict: Verdict, explanation: string): Judgement => ({ verdict, explanation });
  if (paused) return say('paused', 'Messages wait until it is resumed.');
  if (backlog === null) return say('unknown', 'It has no commit, or the end of the log is unknown.');
  if (backlog === 0) return say('caught_up', 'Nothing is waiting.');

  const waiting = `${counted(backlog, 'message')} waiting`;
  // Clients that assign partitions themselves commit without being members.
  if (clients === 0 && idleMs > Math.max(TRIVIAL_MS, 1.5 * habitMs)) {
    return say('no_consumers', `No client is connected, with ${waiting}.`);
  }
  if (stalledMs >= stallLimitMs(habitMs)) {
    return say('stuck', `No progress for ${duration(stalledMs)}, with ${waiting}.`);
  }

  if (
    Math.min(idleMs, stalledMs) > Math.max(TRIVIAL_MS, 1.5 * trend.lastWaitMs) &&
    backlog > TRIVIAL_MESSAGES
  ) {
    return say('unknown', `No progress for ${duration(stalledMs)}, which is too short to call it stuck.`);
  }

  const workOf = (ms: number): number => Math.max(TRIVIAL_MESSAGES, (trend.outRate * ms) / 1000);
  if (trend.floors) {
    // Low points, unlike averages, are blind to bursts and to batched commits.
    const [first, second, third] = trend.floors;
    const noise = Math.max(1, workOf(trend.spanMs) / 100);
    if (second - first > noise && third - second > noise && third > workOf(TRIVIAL_MS / 2)) {
      return say(
        'falling_behind',
        `The backlog grew from ${amount(first)} to ${amount(backlog)} in ${duration(trend.spanMs)}.`,
      );
    }
    if (
      Math.min(first, second, third) > workOf(Math.max(STANDING_MS, 2 * habitMs)) &&
      Math.abs(third - first) <= 2 * noise &&
      trend.outRate > 0
    ) {
      return say(
        'falling_behind',
        `It is not catching up: still ${waiting} after ${duration(trend.spanMs)}.`,
      );
    }
  }
  const slipping =
    trend.lastWaitMs === 0 && trend.recentFloor > workOf(2000) && (trend.growthRate ?? 0) > trend.outRate / 5;
  if (slipping) return say('unknown', `The backlog has only begun to grow, with ${waiting}.`);
  if (backlog <= workOf(Math.max(TRIVIAL_MS, 1.5 * trend.lastWaitMs))) {
    return say('caught_up', `It keeps pace, with ${waiting}.`);
  }
  if (trend.growthRate !== null && trend.growthRate < 0) {
    return say('draining', `The backlog shrinks by ${amount(-trend.growthRate)} a second, with ${waiting}.`);
  }
  if (
    trend.floors &&
    Math.max(...trend.floors) <= workOf(STANDING_MS) &&
    backlog <= workOf(STANDING_MS) &&
    trend.outRate > 0
  ) {
    return say('caught_up', `It keeps pace, less than a minute behind, with ${waiting}.`);
  }
  return say('unknown', `It is too early to tell a burst from a trend, with ${waiting}.`);
}
