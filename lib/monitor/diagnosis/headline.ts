import type { Finding, FindingRule } from '@/lib/model/api/monitoring';
import { counted } from '@/lib/support/words';
import type { ClusterView } from '../collecting/cluster-view';

const troubleWords: Record<FindingRule, string> = {
  cluster_unreachable: 'The cluster does not answer',
  node_down: '{} is down',
  node_failing: '{} reports a fault',
  resource_alarm: '{} has an alarm, which blocks all publishers',
  queue_unavailable: '{} is unavailable',
  prefetch_held: 'A consumer of {} acknowledges nothing',
  queue_near_limit: '{} is near its length limit',
  unroutable: 'Messages are reaching no queue',
  quorum_lost: 'No controller answers',
  controller_down: 'A controller is down',
  disk_filling: 'The disk of {} is filling',
  partitions_offline: 'Partitions are offline',
  below_min_isr: 'Partitions are refusing writes',
  under_replicated: 'Partitions are under-replicated',
  incomplete_view: 'Sluice cannot see part of the cluster',
  hot_partition: '{} has a hot partition',
  open_transaction: 'An open transaction holds up {}',
  paused_backlog: '{} is paused, and messages are piling up',
  connector_failed: '{} is not running',
  consumer_stuck: '{} is stuck',
  consumer_falling_behind: '{} is falling behind',
  no_consumers: '{} has a backlog and no consumers',
  messages_expired: '{} has lost unread messages',
  retention_risk: '{} is about to lose unread messages',
  key_blocked: '{} has a blocked key',
  retry_storm: '{} fails more messages than it finishes',
  dead_letters_growing: '{} is collecting dead letters',
  rebalance_loop: '{} keeps rebalancing',
  threshold: '{} has crossed a threshold',
};

/** One sentence on the whole cluster. It says that all is well only where nothing is unknown or held back. */
export function headline(view: ClusterView, findings: Finding[]): string {
  const [worst] = findings;
  if (worst) {
    const more = findings.length > 1 ? `, with ${counted(findings.length - 1, 'other finding')}` : '';
    const sentence = `${troubleWords[worst.rule].replace('{}', () => worst.subject)}${more}.`;
    return sentence.charAt(0).toUpperCase() + sentence.slice(1);
  }
  const { totals } = view;
  if (!totals) return 'Waiting for the cluster to answer.';
  const caveat = caveatOf(view);
  if (caveat) return `No trouble was found, but ${caveat}.`;
  const consumers =
    totals.consumers > 0 ? `, and no trouble among ${counted(totals.consumers, 'consumer')}` : '';
  return `All is well: ${counted(totals.nodesUp, 'node')} up${consumers}.`;
}

function caveatOf({ gaps, topics, consumers, totals }: ClusterView): string | null {
  if (gaps.length > 0 || consumers.some(({ outOfSight }) => outOfSight))
    return 'part of the cluster did not answer';
  const undecided = consumers.filter((consumer) => consumer.undecided).length;
  if (undecided > 0) return `${counted(undecided, 'consumer')} may be stuck`;
  const held = [
    ...[...topics.values()].filter(({ snapshot }) => snapshot.paused).map(({ backlog }) => backlog),
    ...consumers.filter(({ status }) => status.paused).map(({ status }) => status.backlog),
  ].reduce((sum: number, backlog) => sum + (backlog ?? 0), 0);
  if (held > 0) return `a pause holds back ${counted(held, 'message')}`;
  const unattended = consumers.filter(({ status }) => status.verdict === 'no_consumers').length;
  if (unattended > 0) return `no client is connected for ${counted(unattended, 'consumer')} with a backlog`;
  return totals?.dead
    ? `${counted(totals.dead, 'dead letter')} ${totals.dead === 1 ? 'is' : 'are'} kept`
    : null;
}
