import type { ClusterView } from './cluster-view';

/** A topic, and every topic whose failed messages the cluster itself moves into it, at any remove. */
export function withFailureSources({ topics, groups }: ClusterView, topic: string): string[] {
  const found = new Set([topic]);
  for (const name of found) {
    for (const source of topics.get(name)?.snapshot.queue?.deadLettersFrom ?? []) found.add(source);
    for (const { snapshot } of groups.values()) {
      if (snapshot.retryTopic !== name && snapshot.deadLetters?.topic !== name) continue;
      for (const read of snapshot.partitions) found.add(read.topic);
    }
  }
  return [...found];
}
