import { partitionStates, verdicts } from '@/lib/model/api/choices';
import type { Observations } from './partial-observations';

/** Name, less its prefix, to help text. Names that end in `_total` are counters. */
export const families = {
  cluster_up: 'Whether the cluster answers.',
  findings: 'Findings, by severity.',
  partitions: 'Partitions, by their state of replication.',
  node_up: 'Whether the node is running.',
  node_stored_bytes: 'Bytes that the node stores.',
  node_disk_free_bytes: "Free space on the node's disk.",
  node_leaders: 'Partitions that the node leads.',
  topic_published_total: 'Messages published to the topic.',
  topic_dropped_total: 'Messages that a memory topic dropped unread.',
  topic_size_bytes: 'The size of one copy of the topic.',
  topic_local_size_bytes: 'The part of a tiered topic that is on the nodes.',
  topic_held_messages: 'Messages that the topic holds back from channels.',
  topic_paused: 'Whether the topic is paused.',
  topic_under_replicated_partitions: 'Partitions with a replica out of sync.',
  topic_offline_partitions: 'Partitions without a leader.',
  channel_depth: 'Messages waiting for delivery.',
  channel_in_flight: 'Messages delivered and not yet finished.',
  channel_deferred: 'Messages waiting for their due time.',
  channel_dead_letters: 'Messages that ran out of attempts.',
  channel_clients: 'Connected clients.',
  channel_finished_total: 'Messages finished.',
  channel_requeued_total: 'Messages requeued.',
  channel_timed_out_total: 'Deliveries that timed out.',
  queue_ready: 'Messages that wait in a RabbitMQ queue.',
  queue_unacknowledged: 'Messages delivered from the queue and not yet acknowledged.',
  queue_consumers: 'Consumers of the queue.',
  queue_acknowledged_total: 'Messages acknowledged.',
  queue_redelivered_total: 'Messages delivered again.',
  group_lag: 'Offsets between the commits of the group and the end of the topic.',
  group_partition_lag: 'Offsets between the commit of the group and the end of the partition.',
  group_partition_lag_seconds: 'The age of the oldest message of the partition that the group has not read.',
  group_partition_offset: 'The offset that the group has committed.',
  partition_start_offset: 'The first offset that the partition holds.',
  partition_end_offset: 'The offset that the next message will get.',
  group_members: 'Members of the group.',
  consumer_backlog:
    'Messages that the channel or group has yet to finish, with those that a paused topic holds back.',
  consumer_oldest_age_seconds: 'The age of the oldest unread message.',
  consumer_catch_up_seconds: 'The time until a shrinking backlog is gone.',
  consumer_expires_in_seconds: 'The time until retention deletes the oldest unread message.',
  consumer_verdict: `1 for the verdict that holds: ${verdicts.join(', ')}.`,
};

type Emit = (
  family: keyof typeof families,
  labels: string,
  value: number | boolean | null | undefined,
) => void;

/** Prometheus's text format. A figure that is unknown, even in part, is left out, as are all those of a silent cluster. */
export function renderMetrics(
  clusters: Iterable<{ id: string; collector: Observations }>,
  { partitions = false } = {},
): string {
  const lines = new Map<string, string[]>();
  const emit: Emit = (family, labels, value) => {
    if (value === null || value === undefined) return;
    if (!lines.has(family)) lines.set(family, []);
    lines.get(family)!.push(`sluice_${family}{${labels}} ${Number(value)}\n`);
  };
  for (const { id, collector } of clusters) {
    const cluster = label('cluster', id);
    const up = collector.snapshot !== undefined && !collector.stale;
    emit('cluster_up', cluster, up);
    for (const severity of ['warning', 'critical']) {
      emit(
        'findings',
        `${cluster},${label('severity', severity)}`,
        collector.findings.filter((finding) => finding.severity === severity).length,
      );
    }
    if (!up) continue;
    emitStorage(emit, cluster, collector);
    emitConsumers(emit, cluster, collector);
    if (partitions) emitPartitions(emit, cluster, collector);
  }
  return Object.entries(families)
    .filter(([family]) => lines.has(family))
    .map(([family, help]) => {
      const type = family.endsWith('_total') ? 'counter' : 'gauge';
      return `# HELP sluice_${family} ${help}\n# TYPE sluice_${family} ${type}\n${lines.get(family)!.join('')}`;
    })
    .join('');
}

function emitStorage(emit: Emit, cluster: string, { view }: Observations): void {
  for (const state of partitionStates)
    emit('partitions', `${cluster},${label('state', state)}`, view.states[state]);
  for (const { subject, snapshot, load } of view.nodes.values()) {
    const labels = `${cluster},${label('node', subject.name)}`;
    emit('node_up', labels, snapshot.up);
    emit('node_stored_bytes', labels, snapshot.storedBytes);
    emit('node_disk_free_bytes', labels, snapshot.disk?.freeBytes);
    emit('node_leaders', labels, load.leaders);
  }
  for (const { snapshot, underReplicated, states } of view.topics.values()) {
    const labels = `${cluster},${label('topic', snapshot.name)}`;
    if (snapshot.silentNodes?.length) continue;
    emit('topic_published_total', labels, snapshot.published);
    emit('topic_dropped_total', labels, snapshot.dropped);
    emit('topic_size_bytes', labels, snapshot.sizeBytes);
    emit('topic_local_size_bytes', labels, snapshot.tiered?.localBytes);
    emit('topic_held_messages', labels, snapshot.held);
    emit('topic_paused', labels, snapshot.paused);
    emit('topic_under_replicated_partitions', labels, underReplicated);
    emit('topic_offline_partitions', labels, states.offline);
  }
}

function emitConsumers(emit: Emit, cluster: string, { view }: Observations): void {
  const seconds = (ms: number | null | undefined): number | null =>
    typeof ms === 'number' ? ms / 1000 : null;
  const labelsOf = ({ kind, name, topic }: { kind: string; name: string; topic?: string }): string =>
    `${cluster},${topic === undefined ? '' : `${label('topic', topic)},`}${label(kind, name)}`;
  for (const { subject, snapshot } of view.channels) {
    if (subject.kind === 'queue' || snapshot.silentNodes?.length) continue;
    const labels = labelsOf(subject);
    emit('channel_depth', labels, snapshot.depth);
    emit('channel_in_flight', labels, snapshot.inFlight);
    emit('channel_deferred', labels, snapshot.deferred);
    emit('channel_dead_letters', labels, snapshot.dead);
    emit('channel_clients', labels, snapshot.clients.length);
    emit('channel_finished_total', labels, snapshot.finished);
    emit('channel_requeued_total', labels, snapshot.requeued);
    emit('channel_timed_out_total', labels, snapshot.timedOut);
  }
  for (const { subject, queue } of view.queues) {
    if (queue.problem !== null) continue;
    const labels = labelsOf(subject);
    emit('queue_ready', labels, queue.ready);
    emit('queue_unacknowledged', labels, queue.unacknowledged);
    emit('queue_consumers', labels, queue.consumers.length);
    emit('queue_acknowledged_total', labels, queue.acknowledged);
    emit('queue_redelivered_total', labels, queue.redelivered);
  }
  for (const { subject, snapshot, status, current } of view.groups.values()) {
    emit('group_members', labelsOf(subject), status.clientCount);
    for (const { name: topic, totals } of snapshot.problem ? [] : current)
      if (totals.withoutEnd === 0) emit('group_lag', labelsOf({ ...subject, topic }), totals.lag);
  }
  for (const { subject, status, outOfSight } of view.consumers) {
    const labels = labelsOf(subject);
    emit('consumer_verdict', `${labels},${label('verdict', status.verdict)}`, 1);
    if (outOfSight) continue;
    emit('consumer_backlog', labels, status.backlog);
    emit('consumer_oldest_age_seconds', labels, seconds(status.age?.ms));
    emit('consumer_catch_up_seconds', labels, seconds(status.catchUpMs));
    emit('consumer_expires_in_seconds', labels, seconds(status.expiresInMs));
  }
}

function emitPartitions(emit: Emit, cluster: string, { view }: Observations): void {
  const place = (topic: string, partition: number): string =>
    `${cluster},${label('topic', topic)},partition="${partition}"`;
  for (const { snapshot } of view.topics.values()) {
    for (const { id, startOffset, endOffset } of snapshot.partitions) {
      emit('partition_start_offset', place(snapshot.name, id), startOffset);
      emit('partition_end_offset', place(snapshot.name, id), endOffset);
    }
  }
  for (const group of view.groups.values()) {
    for (const { topic, partition, committed, lag, age, abandoned } of group.detail().partitions) {
      if (abandoned || group.snapshot.problem) continue;
      const labels = `${place(topic, partition)},${label('group', group.subject.name)}`;
      emit('group_partition_lag', labels, lag);
      emit('group_partition_lag_seconds', labels, age && age.ms / 1000);
      emit('group_partition_offset', labels, committed === null ? null : Number(committed));
    }
  }
}

function label(name: string, value: string): string {
  return `${name}="${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
