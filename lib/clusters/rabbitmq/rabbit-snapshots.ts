import { z } from 'zod';
import { qualify, unqualify } from '@/lib/model/queue-names';
import type { ClusterSnapshot, Gap, NodeSnapshot } from '@/lib/model/snapshot';
import { isRefusal } from '@/lib/support/refusal';
import { few } from '@/lib/support/words';
import { explanationOf } from '../connection-problem';
import * as answers from './answers';
import type { Channels } from './channels';
import { listConnections } from './connections';
import type { Exchanges } from './exchanges';
import { at, type Management } from './management';
import { deadLetterExchangeOf, deadLetterRoutesOf } from './purposes';
import { type Surroundings, toConsumer, toTopic } from './queue-figures';
import { isTap } from './tails';

/** The server's figures move no faster than this. */
const LEAST_INTERVAL_MS = 5000;
/** Listing costs the server about a tenth of a millisecond for each row. This keeps that under 5% of a core. */
const INTERVAL_MS_PER_ROW = 4;
/** For this long after an action, the server's own count of a queue may be from before it. */
const COUNTS_LAG_MS = 12_000;
const MAX_RECOUNTED = 20;
/** A survey of so few rows may be repeated after each action. */
const CHEAP_ROWS = 500;

const QUEUES = `queues?enable_queue_totals=true&columns=${answers.columnsOf(answers.queue, { message_stats: answers.queueCounters })}`;
const CHANNELS = `channels?columns=${answers.columnsOf(answers.channel, { message_stats: answers.channelCounters })}`;

interface Survey extends Surroundings {
  rows: number;
  queues: Map<string, answers.QueueAnswer>;
  rest: Omit<ClusterSnapshot, 'topics'>;
}

export class RabbitSnapshots {
  private latest: Survey | undefined;
  /** The queues that Sluice has just changed, and when. */
  private readonly touched = new Map<string, number>();

  constructor(
    private readonly management: Management,
    private readonly channels: Channels,
    private readonly exchanges: Exchanges,
  ) {}

  get hasAlarm(): boolean {
    return this.latest?.rest.nodes.some(({ alarms }) => alarms?.length) ?? false;
  }

  touch(queue: string): void {
    this.touched.delete(queue);
    this.touched.set(queue, Date.now());
  }

  async take(): Promise<ClusterSnapshot> {
    const { latest } = this;
    const isRecent =
      latest &&
      latest.rows > CHEAP_ROWS &&
      Date.now() - latest.rest.takenAtMs < 0.8 * latest.rest.sampling!.minIntervalMs;
    const survey = isRecent ? latest : (this.latest = await this.survey());
    await this.recount(survey);
    const topics = [...survey.queues.values()].map((queue) => toTopic(queue, survey));
    return { ...survey.rest, topics };
  }

  private async survey(): Promise<Survey> {
    const { management } = this;
    const gaps: Gap[] = [];
    const orGap = <Item>(source: string, answer: Promise<Item[]>): Promise<Item[]> =>
      answer.catch((error: unknown) => {
        gaps.push({
          source,
          reason: explanationOf(error),
          forbidden: isRefusal(error) && error.code === 'forbidden',
        });
        return [];
      });
    const overview = await management.get('overview', answers.overview);
    if (overview.disable_stats)
      gaps.push({
        source: 'rates and consumers',
        reason: 'The management plugin’s metrics are turned off.',
        forbidden: true,
      });
    const [listed, nodes, consumers, channels] = await Promise.all([
      management.get(QUEUES, z.array(answers.queue)),
      orGap(
        'nodes',
        management.get(`nodes?columns=${answers.columnsOf(answers.node)}`, z.array(answers.node)),
      ),
      // Without them, every queue would seem to have no consumer.
      overview.disable_stats ? [] : management.get('consumers', z.array(answers.consumer)),
      overview.disable_stats ? [] : orGap('channels', management.get(CHANNELS, z.array(answers.channel))),
    ]);
    const takenAtMs = Date.now();
    const queues = listed.filter(({ name }) => !isTap(name));
    const hasAlarm = nodes.some(({ mem_alarm, disk_free_alarm }) => mem_alarm || disk_free_alarm);
    const [connections, bindings] = await Promise.all([
      hasAlarm ? orGap('connections', listConnections(management)) : [],
      queues.some((queue) => deadLetterExchangeOf(queue) !== undefined)
        ? orGap('bindings', this.exchanges.recentBindings(queues.length))
        : [],
    ]);

    const byChannel = new Map(channels.map((channel) => [channel.name, channel]));
    const byQueue = Object.create(null) as Surroundings['consumers'];
    for (const consumer of consumers)
      (byQueue[qualify(consumer.queue)] ??= []).push(toConsumer(consumer, byChannel));
    const rows = queues.length + consumers.length + channels.length;
    const everyMember = queues.flatMap(({ members, node }) => members ?? node ?? []);
    return {
      rows,
      version: overview.rabbitmq_version,
      running: new Set(
        nodes.length > 0 ? nodes.filter(({ running }) => running).map(({ name }) => name) : everyMember,
      ),
      ...deadLetterRoutesOf(queues, bindings),
      consumers: byQueue,
      queues: new Map(queues.map((queue) => [qualify(queue), queue])),
      rest: {
        takenAtMs,
        nodes: nodes.map((node) =>
          toNode(node, node.name === overview.node ? overview.rabbitmq_version : null),
        ),
        groups: [],
        events: null,
        gaps,
        quorum:
          nodes.length > 0
            ? {
                leader: overview.node,
                allNodes: true,
                voters: nodes.map(({ name, running }) => ({ id: name, up: running, lag: null })),
              }
            : null,
        routing: {
          dropped: overview.message_stats?.drop_unroutable ?? 0,
          droppers: channels.flatMap(({ name, message_stats: counters }) =>
            counters?.drop_unroutable ? { connection: name, dropped: counters.drop_unroutable } : [],
          ),
          blocked: connections
            .filter(({ state }) => state === 'blocked')
            .map(({ label, name }) => label ?? name),
        },
        sampling: { onDemand: false, minIntervalMs: Math.max(LEAST_INTERVAL_MS, rows * INTERVAL_MS_PER_ROW) },
      },
    };
  }

  /** So that a snapshot reflects the actions before it, the queues that they touched are asked one by one. */
  private async recount({ queues, rows, rest }: Survey): Promise<void> {
    for (const [name, atMs] of this.touched)
      if (rest.takenAtMs - atMs > COUNTS_LAG_MS) this.touched.delete(name);
    for (const qualified of [...this.touched.keys()].slice(-MAX_RECOUNTED)) {
      const { name, vhost } = unqualify(qualified);
      try {
        if (rows > CHEAP_ROWS)
          queues.set(qualified, await this.management.get(at`queues/${vhost}/${name}`, answers.queue));
        const queue = queues.get(qualified);
        if (!queue || queue.type === 'stream') continue;
        queue.messages_ready = await this.channels.use(vhost, 'reading', (channel) =>
          channel.countReady(name),
        );
        queue.messages_unacknowledged ??= 0;
      } catch (error) {
        if (isRefusal(error) && error.code === 'not_found' && rows > CHEAP_ROWS) queues.delete(qualified);
        // Otherwise the server's own count stands.
        this.touched.delete(qualified);
      }
    }
  }
}

function toNode(node: z.infer<typeof answers.node>, version: string | null): NodeSnapshot {
  const { name, running, partitions = [] } = node;
  const trouble =
    partitions.length > 0
      ? `It is cut off from ${few(partitions)}.`
      : node.being_drained
        ? 'It is in maintenance mode.'
        : null;
  return {
    id: name,
    address: name.slice(name.indexOf('@') + 1),
    up: running,
    problem: running ? trouble : 'The other nodes cannot reach it.',
    alarms: [
      ...(node.mem_alarm ? ['memory' as const] : []),
      ...(node.disk_free_alarm ? ['disk' as const] : []),
    ],
    version,
    directory: node.db_dir ?? null,
    storedBytes: null,
    disk: null,
    slowdownMs: null,
  };
}
