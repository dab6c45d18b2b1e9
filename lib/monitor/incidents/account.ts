/** Tells an incident from its episodes. */
import { median, minBy, uniqBy } from 'es-toolkit';
import type { Incident, IncidentRow, PastFinding, Shift } from '@/lib/model/api/incidents';
import { summarize } from '@/lib/model/incident-summary';
import { tidy } from '../collecting/meter';
import { worstFirst } from '../diagnosis/findings';
import type { HistoryStore } from '../history/history-store';
import { type Episode, LEAD_UP_MS } from './episode';

const FINDINGS_TOLD = 50;
const OPENING_MS = 5 * 60_000;
/** It takes a minute of growth to be called falling behind. */
const TREND_MS = 60_000;
const LEAST_POINTS = 3;

const iso = (atMs: number): string => new Date(atMs).toISOString();

function past({ finding, sinceMs, lastSeenMs, recovery }: Episode): PastFinding {
  return { ...finding, since: iso(sinceMs), until: recovery === null ? null : iso(lastSeenMs), recovery };
}

/** The cause that the others name leads, and otherwise the worst. */
function inOrder(episodes: Episode[]): Episode[] {
  const causes = new Set(episodes.map(({ finding }) => finding.cause));
  const isCause = ({ finding }: Episode): number => Number(causes.has(finding.subject));
  return episodes.toSorted((a, b) => isCause(b) - isCause(a) || worstFirst(a.finding, b.finding));
}

export function rowOf(cluster: string, episodes: Episode[]): IncidentRow {
  const isOpen = episodes.some(({ recovery }) => recovery === null);
  return {
    cluster,
    finding: past(inOrder(episodes)[0]!),
    findingCount: episodes.length,
    since: iso(Math.min(...episodes.map(({ sinceMs }) => sinceMs))),
    until: isOpen ? null : iso(Math.max(...episodes.map(({ lastSeenMs }) => lastSeenMs))),
  };
}

export async function accountOf(
  cluster: string,
  episodes: Episode[],
  history: HistoryStore,
): Promise<Incident> {
  const ordered = inOrder(episodes);
  const lead = ordered[0]!;
  const sides = {
    consumers: fallOf(lead),
    ...(lead.rates ?? (await measureRates(lead, history, Date.now()))),
  };
  const told = ordered.slice(0, FINDINGS_TOLD);
  return {
    ...rowOf(cluster, episodes),
    findings: told.map(past),
    sides,
    summary: summarize(sides, (at) => `${at.slice(11, 16)} UTC`),
    changes: uniqBy(
      told.flatMap(({ changes }) => changes),
      ({ atMs, message }) => `${atMs} ${message}`,
    )
      .sort((a, b) => a.atMs - b.atMs)
      .map(({ atMs, kind, message }) => ({ at: iso(atMs), kind, message })),
  };
}

/** The run of departures that had not been made good when the finding began. */
function fallOf({ changes, finding, sinceMs }: Episode): Incident['sides']['consumers'] {
  const moves = changes.flatMap(({ subject, members, atMs }) =>
    members && subject === finding.subject && atMs <= sinceMs + 1000 ? { ...members, atMs } : [],
  );
  const to = moves.at(-1)?.to ?? Infinity;
  const first = minBy(moves.toReversed(), ({ from }) => -from);
  return first && first.from > to ? { from: first.from, to, at: iso(first.atMs) } : null;
}

export async function measureRates(
  episode: Episode,
  history: HistoryStore,
  nowMs: number,
): Promise<NonNullable<Episode['rates']>> {
  const { finding, sinceMs, lastSeenMs } = episode;
  const onsetMs = sinceMs - (finding.rule === 'consumer_falling_behind' ? TREND_MS : 0);
  const range = {
    fromMs: onsetMs - LEAD_UP_MS,
    toMs: Math.min(lastSeenMs, sinceMs + OPENING_MS),
    points: 1000,
  };
  const { target } = finding;
  const subject = ['node', 'connector'].includes(target.kind)
    ? ({ kind: 'cluster', name: '' } as const)
    : target;
  const { from, stepMs, series } = await history.query(subject, range, nowMs);
  const onset = Math.ceil((onsetMs - Date.parse(from)) / stepMs);
  const shiftOf = (values: (number | null)[] = []): Shift | null => {
    const [before = [], during = []] = [values.slice(0, onset), values.slice(onset)].map((part) =>
      part.filter((value) => value !== null),
    );
    if (before.length < LEAST_POINTS || during.length < LEAST_POINTS) return null;
    return { before: tidy(median(before))!, during: tidy(median(during))! };
  };
  return { published: shiftOf(series.in), consumed: shiftOf(series.out) };
}
