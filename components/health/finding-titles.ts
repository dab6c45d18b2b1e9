import type { FindingRule } from '@/lib/model/api/monitoring';

export const FINDING_TITLES: Record<FindingRule, string> = {
  cluster_unreachable: 'Cluster unreachable',
  node_down: 'Node down',
  disk_filling: 'Disk filling',
  partitions_offline: 'Partitions offline',
  below_min_isr: 'Too few replicas in sync',
  under_replicated: 'Under-replicated partitions',
  hot_partition: 'Hot partition',
  consumer_stuck: 'Stuck',
  consumer_falling_behind: 'Falling behind',
  no_consumers: 'No consumers',
  retention_risk: 'Retention nears unread messages',
  key_blocked: 'Key blocked',
  retry_storm: 'Retry storm',
  dead_letters_growing: 'Dead letters growing',
  rebalance_loop: 'Rebalance loop',
  threshold: 'Past a threshold',
};
