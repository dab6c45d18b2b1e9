import { invalidField } from '@/lib/support/refusal';
import type { Operations } from '../operation';

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };

export const monitoringOperations = {
  'finding.list': ({ managed: { collector }, query }) => {
    const { findings } = collector;
    return { findings: findings.slice(0, query.limit), total: findings.length };
  },

  'history.get': ({ managed, query: { kind, name, topic, range, from, to, points } }) => {
    const nowMs = Date.now();
    // Ending at the latest sample keeps a false gap off the chart's live edge.
    const { recordedAtMs, stale, history } = managed.collector;
    const toMs = to !== undefined ? Date.parse(to) : stale ? nowMs : (recordedAtMs ?? nowMs);
    const fromMs = from !== undefined ? Date.parse(from) : toMs - parseInt(range) * UNIT_MS[range.slice(-1)]!;
    if (fromMs >= toMs) throw invalidField('from', 'Use a time before `to`.');
    if (kind !== 'cluster' && name === '' && kind !== 'group')
      throw invalidField('name', `Name the ${kind}.`);
    if (kind === 'channel' && topic === undefined)
      throw invalidField('topic', 'Name the topic of the channel.');
    return history.query(
      kind === 'channel' ? { kind, name, topic } : { kind, name },
      { fromMs, toMs, points },
      to === undefined ? toMs : nowMs,
    );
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
