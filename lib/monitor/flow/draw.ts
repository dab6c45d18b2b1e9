import type { Job } from '@/lib/model/api/jobs';
import type { Finding } from '@/lib/model/api/monitoring';
import { qualify, unqualify } from '@/lib/model/queue-names';
import type { Binding, Exchange } from '@/lib/model/routing';
import type { OpenTransaction } from '@/lib/model/snapshot';
import type { ClusterView } from '../collecting/cluster-view';
import type { ConsumerTracker } from '../collecting/consumer-tracker';
import { subjectLabel } from '../collecting/subject';
import { FlowGraph } from './graph';

/** All of it must be what the caller may see. */
export interface FlowSources {
  cluster: string;
  view: ClusterView;
  findings: Finding[];
  exchanges: Exchange[];
  bindings: Binding[];
  transactions: OpenTransaction[];
  copies: Job[];
}

/** Client libraries' defaults, which many unrelated programs share. */
const UNTELLING_ID = /^(|kafkajs|rdkafka|sarama|kgo|kafka-python.*|aiokafka.*|(producer|consumer)-\d+)$/;

export function drawFlow(sources: FlowSources): FlowGraph {
  const graph = new FlowGraph();
  const { view, findings } = sources;
  const topicId = (name: string): string => `${view.topics.get(name)?.queue ? 'queue' : 'topic'} ${name}`;
  drawTopics(graph, view);
  drawConnectors(graph, view);
  drawGroups(graph, view);
  drawProducers(graph, view);
  drawRouting(graph, sources);
  for (const { transactionalId, partitions } of sources.transactions) {
    if (transactionalId === null) continue;
    for (const { topic } of partitions)
      // Where producers are known by client id, this one is there already.
      if (graph.nodes.has(topicId(topic)) && !view.topics.get(topic)?.snapshot.producers)
        graph.link(graph.add('producer', transactionalId), topicId(topic), null);
  }
  for (const { id, state, source, request, scanned, total } of sources.copies) {
    const { cluster, topic } = request.destination;
    const name = cluster === sources.cluster ? `to ${topic}` : `to ${topic} on ${cluster}`;
    const copy = graph.add('copy', name, {
      id: `copy ${id}`,
      paused: state === 'paused',
      backlog: total - scanned,
    });
    if (source.cluster === sources.cluster) graph.link(topicId(source.topic), copy, null);
    if (cluster === sources.cluster) graph.link(copy, topicId(topic), null);
  }
  // The worst come first.
  for (const { subject, rule, message, severity } of findings) {
    const node = graph.nodes.get(subject);
    if (node && !node.trouble) Object.assign(node, { health: severity, trouble: { rule, message } });
  }
  return graph;
}

function addConsumer(graph: FlowGraph, { subject, status, health }: ConsumerTracker): string {
  const { outRate: rate, backlog, paused, clientCount: count } = status;
  const id = subjectLabel(subject);
  return graph.add(subject.kind, subject.name, { id, target: subject, health, rate, backlog, paused, count });
}

function addDeadLetters(graph: FlowGraph, from: string, { subject, status, deaths }: ConsumerTracker): void {
  if (!status.dead) return;
  const details = { id: `dead ${from}`, target: subject, backlog: status.dead };
  graph.link(from, graph.add('deadLetters', subject.name, details), deaths.rate);
}

function drawTopics(graph: FlowGraph, view: ClusterView): void {
  for (const [name, topic] of view.topics) {
    const { queue, snapshot, inRate: rate, states } = topic;
    if (snapshot.internal) continue;
    if (queue) {
      const { backlog, outRate, clientCount: count } = queue.status;
      const id = graph.add('queue', name, { target: queue.subject, health: queue.health, rate, backlog });
      if (count)
        graph.link(id, graph.add('clients', name, { target: queue.subject, rate: outRate, count }), outRate);
      continue;
    }
    // A topic's own health includes its consumers', which would paint the victim as well as the cause.
    const health =
      states.offline + states.belowMinimum > 0
        ? 'critical'
        : states.underReplicated > 0
          ? 'warning'
          : topic.outOfSight
            ? 'unknown'
            : 'ok';
    const { paused } = snapshot;
    const backlog = paused || topic.consumerCount === 0 ? snapshot.held : null;
    const id = graph.add('topic', name, { target: topic.subject, health, rate, paused, backlog });
    for (const channel of topic.channels.values()) {
      const reader = addConsumer(graph, channel);
      graph.link(id, reader, channel.status.outRate);
      addDeadLetters(graph, reader, channel);
    }
  }
}

function drawConnectors(graph: FlowGraph, view: ClusterView): void {
  for (const connector of view.connectors.values()) {
    const { subject: target, snapshot, health, group } = connector;
    const id = graph.add('connector', snapshot.name, {
      id: subjectLabel(target),
      target,
      health: health === 'ok' ? (group?.health ?? health) : health,
      paused: ['PAUSED', 'STOPPED'].includes(snapshot.state),
      rate: group?.status.outRate ?? null,
      backlog: connector.figures().backlog ?? null,
    });
    for (const topic of snapshot.topics) {
      if (snapshot.type === 'source') graph.link(id, `topic ${topic}`, null);
      else graph.link(`topic ${topic}`, id, null);
    }
  }
}

function drawGroups(graph: FlowGraph, view: ClusterView): void {
  const sinks = new Map([...view.connectors.values()].map(({ group, subject }) => [group, subject]));
  for (const group of view.groups.values()) {
    const sink = sinks.get(group);
    const id = sink ? subjectLabel(sink) : addConsumer(graph, group);
    for (const { name, out } of group.current) graph.link(`topic ${name}`, id, out.rate);
    const deadTopic = `topic ${group.snapshot.deadLetters?.topic}`;
    if (graph.nodes.has(deadTopic)) graph.link(id, deadTopic, group.deaths.rate);
    else addDeadLetters(graph, id, group);
  }
  for (const [name, { inRate }] of view.topics) {
    if (!/-(changelog|repartition)$/.test(name)) continue;
    const application = [...name.matchAll(/-/g)]
      .map(({ index }) => `group ${name.slice(0, index)}`)
      .findLast((id) => graph.nodes.has(id));
    if (application)
      graph.link(application, `topic ${name}`, inRate, 'Kafka Streams names its own topics after its group.');
  }
}

/** A producer that has the client id of exactly one consumer is taken to be the same service. */
function drawProducers(graph: FlowGraph, view: ClusterView): void {
  const readers = new Map<string, Set<string>>();
  const note = (clientId: string, { subject }: ConsumerTracker): void =>
    void readers.set(clientId, (readers.get(clientId) ?? new Set<string>()).add(subjectLabel(subject)));
  for (const group of view.groups.values())
    for (const { clientId } of group.snapshot.members) note(clientId, group);
  // An NSQ client goes by the name of its host unless it is given another.
  for (const channel of view.channels)
    for (const { id, hostname } of channel.snapshot.clients)
      if (id !== hostname.split('.')[0]) note(id, channel);

  for (const [name, { snapshot }] of view.topics) {
    for (const { clientId, rate } of snapshot.producers ?? []) {
      const [reader, other] = UNTELLING_ID.test(clientId) ? [] : (readers.get(clientId) ?? []);
      if (reader && !other && graph.nodes.has(reader)) {
        graph.link(reader, `topic ${name}`, rate, `It has the client id of the producer ${clientId}.`);
        continue;
      }
      const producer = graph.nodes.get(graph.add('producer', clientId || 'unnamed'))!;
      if (rate !== null) producer.rate = (producer.rate ?? 0) + rate;
      graph.link(producer.id, `topic ${name}`, rate);
    }
  }
}

function drawRouting(graph: FlowGraph, { view, exchanges, bindings }: FlowSources): void {
  const idOf = (kind: string, name: string, vhost: string): string => `${kind} ${qualify({ name, vhost })}`;
  const bound = new Set(bindings.map(({ source, vhost }) => idOf('exchange', source, vhost)));
  for (const exchange of exchanges) {
    const name = qualify(exchange);
    // Every vhost has the same built-in ones.
    if (!exchange.name.startsWith('amq.') || bound.has(`exchange ${name}`))
      graph.add('exchange', name, { rate: exchange.inRate });
  }
  const targets = new Map<string, Set<string>>();
  for (const { source, destination, destinationType, vhost } of bindings) {
    const from = idOf('exchange', source, vhost);
    targets.set(
      from,
      (targets.get(from) ?? new Set<string>()).add(idOf(destinationType, destination, vhost)),
    );
  }
  for (const { name, vhost, type, alternate, inRate, outRate } of exchanges) {
    const from = idOf('exchange', name, vhost);
    const ends = targets.get(from) ?? new Set();
    // The server does not count by binding, so a rate is known only where the exchange has no choice.
    const rate = type === 'fanout' ? inRate : ends.size === 1 ? outRate : null;
    for (const to of ends) graph.link(from, to, rate);
    if (alternate !== null) graph.link(from, idOf('exchange', alternate, vhost), null);
  }
  for (const { subject, queue } of view.queues) {
    if (queue.deadLetterExchange)
      graph.link(
        subjectLabel(subject),
        idOf('exchange', queue.deadLetterExchange, unqualify(subject.name).vhost),
        null,
      );
  }
}
