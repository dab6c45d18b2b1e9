import type { Subject } from '@/lib/model/api/monitoring';
import { fullName } from '@/lib/monitor/collecting/subject';
import type { Operations } from '../operation';

export const nameOperations = {
  /** A name that starts with the text beats one that only holds it, and then the shorter wins. */
  'name.search': async ({ services, query }) => {
    const needle = query.text.trim().toLowerCase();
    const matches: { subject: Subject; cluster: string; cost: number }[] = [];
    for (const { id, name, collector } of services.clusters.values()) {
      if (!collector.problem) await collector.settle();
      for (const tracked of collector.view.everything()) {
        // A queue is also listed as the topic that it is published to.
        if (tracked.subject.kind === 'topic' && collector.view.topics.get(tracked.subject.name)?.queue)
          continue;
        const subject = tracked.subject.kind === 'cluster' ? { ...tracked.subject, name } : tracked.subject;
        const text = (subject.kind === 'node' ? `node ${subject.name}` : fullName(subject)).toLowerCase();
        if (!text.includes(needle)) continue;
        matches.push({
          subject,
          cluster: id,
          cost: subject.name.length + (subject.name.toLowerCase().startsWith(needle) ? 0 : 1000),
        });
      }
    }
    const best = matches.sort((a, b) => a.cost - b.cost).slice(0, query.limit);
    return { results: best.map(({ subject, cluster }) => ({ ...subject, cluster })) };
  },
} satisfies Partial<Operations>;
