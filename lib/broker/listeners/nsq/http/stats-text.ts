/** The text form of `/stats`. Scripts cut its columns, so they are as wide as nsqd's. */
import type { ClientStats, Stats } from './stats';

type TopicStats = NonNullable<Stats['topics']>[number];

const pad = (value: string | number, width: number): string => String(value).padEnd(width);

export function statsAsText({ version, start_time, health, memory, topics, producers }: Stats): string {
  const sections = [
    [
      `nsqd v${version} (Sluice)`,
      `start_time ${new Date(start_time * 1000).toISOString().replace('.000', '')}`,
      `uptime ${since(start_time)}`,
    ],
    [`Health: ${health}`],
    ...(memory
      ? [['Memory:', ...Object.entries(memory).map(([name, value]) => `   ${pad(name, 25)}\t${value}`)]]
      : []),
    topics?.length ? ['Topics:', topics.map(topicLines).join('\n\n')] : ['Topics: None'],
    producers
      ? ['Producers:', ...producers.map((client) => `   ${clientLine(client)}`)]
      : ['Producers: None'],
  ];
  return `${sections.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function topicLines(topic: TopicStats): string {
  const mark = (paused: boolean): string => (paused ? '*P ' : '   ');
  const depths = (queue: { depth: number; backend_depth: number }): string =>
    `depth: ${pad(queue.depth, 5)} be-depth: ${pad(queue.backend_depth, 5)}`;
  return [
    `${mark(topic.paused)}[${pad(topic.topic_name, 15)}] ${depths(topic)} msgs: ${pad(topic.message_count, 8)} e2e%: `,
    ...topic.channels.flatMap((channel) => [
      `   ${mark(channel.paused)}[${pad(channel.channel_name, 25)}] ${depths(channel)} ` +
        `inflt: ${pad(channel.in_flight_count, 4)} def: ${pad(channel.deferred_count, 4)} ` +
        `re-q: ${pad(channel.requeue_count, 5)} timeout: ${pad(channel.timeout_count, 5)} ` +
        `msgs: ${pad(channel.message_count, 8)} e2e%: `,
      ...(channel.clients ?? []).map((client) => `        ${clientLine(client)}`),
    ]),
  ].join('\n');
}

function clientLine(client: ClientStats): string {
  const name = `${client.hostname}:${client.remote_address.split(':').at(-1)} ${client.user_agent}`;
  const counts = client.pub_counts;
  const activity = counts
    ? `msgs: ${pad(
        counts.reduce((total, { count }) => total + count, 0),
        8,
      )} ` + `topics: ${counts.map(({ topic, count }) => `${topic}=${count}`).join()}`
    : `state: ${client.state} inflt: ${pad(client.in_flight_count, 4)} rdy: ${pad(client.ready_count, 4)} ` +
      `fin: ${pad(client.finish_count, 8)} re-q: ${pad(client.requeue_count, 8)} msgs: ${pad(client.message_count, 8)}`;
  return `[V2 ${pad(name.replace(/\p{Cc}/gu, ' '), 21)}] ${activity} connected: ${since(client.connect_ts)}`;
}

/** As Go prints a duration: `1h0m5s`, `2m3s`, `7s`. */
function since(startSeconds: number): string {
  const seconds = Math.max(0, Math.floor(Date.now() / 1000) - startSeconds);
  return `${Math.floor(seconds / 3600)}h${Math.floor(seconds / 60) % 60}m${seconds % 60}s`.replace(
    /^0h(0m)?/,
    '',
  );
}
