import { setTimeout as sleep } from 'node:timers/promises';
import type { TopicDetail } from '@/lib/model/api/topics';
import { messageOf } from '@/lib/support/words';
import type { TopicTracker } from '@/lib/monitor/collecting/topic-tracker';
import type { ManagedCluster } from '@/lib/registry/managed-cluster';

type TopicConfig = Pick<TopicDetail, 'config' | 'configProblem'>;

const FRESH_MS = 10_000;
const PATIENCE_MS = 1000;

const cache = new WeakMap<
  TopicTracker,
  { askedAtMs: number; revision: number; answer: Promise<TopicConfig> }
>();

/** Settings are not in a snapshot. Everyone who watches a topic shares one request, and none waits long for it. */
export function topicConfig(
  { cluster, collector }: ManagedCluster,
  topic: TopicTracker,
): Promise<TopicConfig> | TopicConfig {
  if (!cluster.topicConfig) return { config: [], configProblem: null };
  let entry = cache.get(topic);
  if (entry?.revision !== collector.revision || Date.now() - entry.askedAtMs > FRESH_MS) {
    const described = cluster.topicConfig.describe(topic.subject.name).then(
      (config) => ({ config, configProblem: null }),
      (error: unknown) => ({ config: [], configProblem: messageOf(error) }),
    );
    const overdue = sleep(
      PATIENCE_MS,
      { config: [], configProblem: 'The cluster has not sent them yet.' },
      { ref: false },
    );
    const fresh = {
      askedAtMs: Date.now(),
      revision: collector.revision,
      answer: Promise.race([described, overdue]),
    };
    void described.then(() => (fresh.answer = described));
    cache.set(topic, (entry = fresh));
  }
  return entry.answer;
}
