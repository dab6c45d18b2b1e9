import { mapValues } from 'es-toolkit';
import type { History } from '@/lib/model/api/monitoring';
import { largestParts } from '@/lib/monitor/history/breakdown';
import { invalidField } from '@/lib/support/refusal';
import type { Operations } from '../operation';

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };

const spanMs = (span: string): number => parseInt(span) * UNIT_MS[span.slice(-1)]!;

/** An earlier stretch comes in coarser steps, so each of the present steps takes the one that it falls in. */
function alignTo(present: History, earlier: History, shiftMs: number): History['series'] {
  const leadMs = Date.parse(present.from) - shiftMs - Date.parse(earlier.from);
  return mapValues(present.series, (values = [], metric) =>
    values.map(
      (_, step) =>
        earlier.series[metric]?.[Math.floor((leadMs + step * present.stepMs) / earlier.stepMs)] ?? null,
    ),
  );
}

export const monitoringOperations = {
  'finding.list': ({ managed: { collector }, query }) => {
    const { findings } = collector;
    return { findings: findings.slice(0, query.limit), total: findings.length };
  },

  'history.get': async ({
    managed,
    query: { kind, name, topic, range, from, to, points, split, compare },
  }) => {
    const nowMs = Date.now();
    // Ending at the latest sample keeps a false gap off the chart's live edge.
    const { recordedAtMs, stale, history } = managed.collector;
    const toMs = to !== undefined ? Date.parse(to) : stale ? nowMs : (recordedAtMs ?? nowMs);
    const fromMs = from !== undefined ? Date.parse(from) : toMs - spanMs(range);
    if (fromMs >= toMs) throw invalidField('from', 'Use a time before `to`.');
    if (kind !== 'cluster' && name === '' && kind !== 'group')
      throw invalidField('name', `Name the ${kind}.`);
    if (kind === 'channel' && topic === undefined)
      throw invalidField('topic', 'Name the topic of the channel.');
    const subject = kind === 'channel' ? { kind, name, topic } : { kind, name };
    const asOfMs = to === undefined ? toMs : nowMs;
    const answer = await history.query(subject, { fromMs, toMs, points }, asOfMs);
    if (split && kind === 'cluster')
      answer.parts = await largestParts(history, managed.collector.view, { fromMs, toMs, points }, asOfMs);
    if (compare) {
      const shiftMs = spanMs(compare);
      const shifted = { fromMs: fromMs - shiftMs, toMs: toMs - shiftMs, points, bornByMs: toMs };
      answer.earlier = alignTo(answer, await history.query(subject, shifted, nowMs), shiftMs);
    }
    return answer;
  },

  'event.list': ({ managed, query: { node, topic, limit } }) => {
    const chosen = managed.collector.timeline.events.filter(
      (event) =>
        (node === undefined || String(event.node) === node) && (topic === undefined || event.topic === topic),
    );
    return {
      events: chosen
        .slice(-limit)
        .reverse()
        .map(({ atMs, ...event }) => ({ ...event, at: new Date(atMs).toISOString() })),
    };
  },
} satisfies Partial<Operations>;
