import type { Verdict } from '@/lib/model/api/consumers';
import { amount, counted, duration } from '@/lib/support/words';
import type { Trend } from './backlog-trend';
import { LONGEST_WAIT_MS, STUCK_AFTER_MS } from './pace';

export interface Evidence {
  backlog: number | null;
  paused: boolean;
  connected: boolean;
  /** How long its longest-waiting part has had work and a client, yet finished nothing. */
  stalledMs: number;
  /** The stall from which it is stuck. Null while nothing tells a hang from the wait for a rare commit. */
  stallLimitMs: number | null;
  /** How long an open transaction has kept it from reading on. */
  blockedMs: number;
  /** The usual time between its commits, or 0 if it works steadily. */
  cycleMs: number;
  /** How long it usually stays away, if it runs as a scheduled job. */
  absenceMs: number;
  /** Since it last finished anything. */
  idleMs: number;
  trend: Trend;
}

export interface Judgement {
  verdict: Verdict;
  explanation: string;
}

/** A backlog of this many messages, or seconds of work, is only what is passing through. */
export const TRIVIAL_MESSAGES = 10;
const TRIVIAL_MS = 10_000;
/** A backlog that stays above this much work is not being worked off. */
const STANDING_MS = 60_000;

const say = (verdict: Verdict, explanation: string): Judgement => ({ verdict, explanation });

/** The first rule that fits decides. Each measures the consumer against its own pace, so none needs tuning. */
export function judge(evidence: Evidence): Judgement {
  const { backlog, paused } = evidence;
  if (paused) return say('paused', 'Messages wait until it is resumed.');
  if (backlog === null) return say('unknown', 'It has no commit, or the end of the log is unknown.');
  if (backlog === 0) return say('caught_up', 'Nothing is waiting.');
  return judgeProgress(evidence, backlog) ?? judgeTrend(evidence, backlog);
}

export function waitingInWords(backlog: number): string {
  return `${counted(backlog, 'message')} waiting`;
}

/** Null if it is working. */
function judgeProgress(evidence: Evidence, backlog: number): Judgement | null {
  const { connected, stalledMs, stallLimitMs, blockedMs, cycleMs, absenceMs, idleMs } = evidence;
  const waiting = waitingInWords(backlog);
  const patienceMs = Math.max(TRIVIAL_MS, 1.5 * cycleMs);
  // Clients that assign partitions themselves commit without being members.
  if (!connected && idleMs > patienceMs) {
    return idleMs <= 1.5 * absenceMs
      ? say(
          'keeping_pace',
          `It runs about every ${duration(absenceMs)}, and has ${waiting} for the next run.`,
        )
      : say('no_consumers', `No client is connected, with ${waiting}.`);
  }
  if (stalledMs >= (stallLimitMs ?? LONGEST_WAIT_MS))
    return say('stuck', `It has made no progress for ${duration(stalledMs)}, with ${waiting}.`);
  if (blockedMs >= (stallLimitMs ?? STUCK_AFTER_MS))
    return say(
      'blocked',
      `An open transaction has kept it from reading for ${duration(blockedMs)}, with ${waiting}.`,
    );
  if (stallLimitMs === null && stalledMs > TRIVIAL_MS) {
    return say(
      'unknown',
      `It has not committed for ${duration(stalledMs)}, with ${waiting}. Sluice has yet to see how often it commits, so it may be stuck or only between two commits.`,
    );
  }
  const waitedMs = Math.max(stalledMs, blockedMs);
  if (waitedMs <= patienceMs) return null;
  return say(
    'unknown',
    `It has made no progress for ${duration(waitedMs)}, which is too short to call it stuck.`,
  );
}

function judgeTrend({ trend, cycleMs }: Evidence, backlog: number): Judgement {
  const { floors, spanMs, outRate, growthRate, recentFloor } = trend;
  const waiting = waitingInWords(backlog);
  const workOf = (ms: number): number => Math.max(TRIVIAL_MESSAGES, (outRate * ms) / 1000);
  const standing = workOf(Math.max(STANDING_MS, 2 * cycleMs));
  // The lowest backlog of each interval is compared, so a burst or a rare commit is not taken for a trend.
  if (floors) {
    const [first, second, third] = floors;
    const noise = Math.max(1, workOf(spanMs) / 100);
    if (second - first > noise && third - second > noise && third > workOf(TRIVIAL_MS / 2))
      return say(
        'falling_behind',
        `The backlog grew from ${amount(first)} to ${amount(backlog)} in ${duration(spanMs)}.`,
      );
    if (Math.min(...floors) > standing && Math.abs(third - first) <= 2 * noise && outRate > 0)
      return say(
        'falling_behind',
        `It is not catching up: it still has ${waiting} after ${duration(spanMs)}.`,
      );
  }
  if (cycleMs === 0 && recentFloor > workOf(2000) && (growthRate ?? 0) > outRate / 5)
    return say('unknown', `The backlog has only begun to grow, with ${waiting}.`);
  // Until its next commit, nothing shows how much of the backlog a rare committer has read.
  const isOneCycle = floors ? backlog <= workOf(1.5 * cycleMs) : trend.lowest <= workOf(TRIVIAL_MS);
  if (cycleMs > TRIVIAL_MS && backlog > TRIVIAL_MESSAGES && isOneCycle)
    return say('keeping_pace', `It makes progress about every ${duration(cycleMs)}, with ${waiting}.`);
  if (backlog <= workOf(Math.max(TRIVIAL_MS, 1.5 * cycleMs)))
    return say('caught_up', `It keeps pace, with ${waiting}.`);
  if (growthRate !== null && growthRate < -outRate / 50)
    return say('draining', `The backlog shrinks by ${amount(-growthRate)} a second, with ${waiting}.`);
  if (floors && Math.max(...floors, backlog) <= standing && outRate > 0) {
    const behind = duration((backlog / outRate) * 1000);
    return say('keeping_pace', `It keeps pace, but about ${behind} behind, with ${waiting}.`);
  }
  return say('unknown', `It is too early to tell a burst from a trend, with ${waiting}.`);
}
