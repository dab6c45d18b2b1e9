import type { Verdict } from '@/lib/model/api/consumers';
import { type Judgement, TRIVIAL_MESSAGES, waitingInWords } from './verdict';

/** How long another verdict must last to take the place of each of these. All other changes show at once. */
const delaysMs: Partial<Record<Verdict, Partial<Record<Verdict, number>>>> = {
  falling_behind: { unknown: Infinity, keeping_pace: Infinity, draining: 20_000, caught_up: 10_000 },
  draining: { unknown: 10_000, keeping_pace: 10_000 },
  keeping_pace: { unknown: 10_000, draining: 10_000, caught_up: 5000 },
  unknown: { draining: 2000, keeping_pace: 2000, caught_up: 2000 },
};
/** A consumer that has lost no more ground for this long is no longer falling behind. */
const LEVEL_FOR_MS = 120_000;

const stillWords: Partial<Record<Verdict, string>> = {
  falling_behind: 'It fell behind and has not recovered',
  draining: 'The backlog has been shrinking',
  keeping_pace: 'It keeps pace',
  unknown: 'It is too early to tell a burst from a trend',
};

/** Keeps a verdict through the samples in which rates happen to wobble across a limit. */
export class SteadyVerdict {
  verdict: Verdict | null = null;
  private rival: { verdict: Verdict; sinceMs: number } | null = null;
  private levelSinceMs: number | null = null;

  settle(latest: Judgement, backlog: number | null, atMs: number): Judgement {
    const { verdict } = this;
    if (this.rival?.verdict !== latest.verdict) this.rival = { verdict: latest.verdict, sinceMs: atMs };
    const isLevel = latest.verdict !== 'falling_behind' && latest.verdict !== 'unknown';
    this.levelSinceMs = isLevel ? (this.levelSinceMs ?? atMs) : null;
    const holds =
      verdict !== null &&
      backlog !== null &&
      backlog > TRIVIAL_MESSAGES &&
      atMs - this.rival.sinceMs < (delaysMs[verdict]?.[latest.verdict] ?? 0) &&
      !(verdict === 'falling_behind' && atMs - (this.levelSinceMs ?? atMs) >= LEVEL_FOR_MS);
    if (holds) return { verdict, explanation: `${stillWords[verdict]}, with ${waitingInWords(backlog)}.` };
    this.verdict = latest.verdict;
    return latest;
  }
}
