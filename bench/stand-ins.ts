/** Servers that speak Kafka's and NSQ's protocols with made-up figures, at sizes that do not fit one machine. */
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { Intake } from '@/lib/wire/intake';
import { type Api, readRequestHeader } from '@/lib/wire/kafka/codec/api';
import type { InputOf, Shape, ValueOf } from '@/lib/wire/kafka/codec/fields';
import { Reader } from '@/lib/wire/kafka/codec/reader';
import { ApiVersions, DescribeLogDirs, Metadata } from '@/lib/wire/kafka/schemas/cluster';
import { DescribeGroups, ListGroups, OffsetFetch } from '@/lib/wire/kafka/schemas/groups';
import { ListOffsets } from '@/lib/wire/kafka/schemas/log';
import { DescribeConfigs } from '@/lib/wire/kafka/schemas/topics';

export interface StandIn {
  args: string[];
  requests(): number;
  close(): void;
}

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);
const portOf = (server: Server): number => (server.address() as AddressInfo).port;

async function listening(server: Server): Promise<Server> {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server;
}

type Handler = [api: Pick<Api, 'key' | 'minVersion' | 'maxVersion'>, answer: (message: Buffer) => Buffer[]];

function handle<Request extends Shape, Response extends Shape>(
  api: Api<Request, Response>,
  answer: (request: ValueOf<Request>) => InputOf<Response>,
): Handler {
  return [
    api,
    (message) => {
      const reader = new Reader(message);
      const header = readRequestHeader(reader);
      return api.writeResponse(header, answer(api.readRequest(reader, header.version)));
    },
  ];
}

/** 10 brokers, 10,000 topics of 10 partitions, and 2,000 groups that each read one topic. */
export async function kafkaStandIn(): Promise<StandIn> {
  const [nodes, indexes] = [range(10), range(10)];
  const startMs = Date.now();
  const end = (): number => 1000 + Math.floor((Date.now() - startMs) / 100);
  const topics = range(10_000).map((topic) => ({
    name: `topic-${topic}`,
    partitions: indexes.map((index) => {
      const replicas = [0, 1, 2].map((step) => (topic + index + step) % nodes.length);
      return { index, leaderId: replicas[0]!, replicas, isr: replicas };
    }),
  }));
  const handlersOf = (node: number): Handler[] => [
    handle(ApiVersions, () => ({
      apis: handlersOf(node).map(([{ key, minVersion, maxVersion }]) => ({ key, minVersion, maxVersion })),
    })),
    handle(Metadata, ({ topics: wanted }) => ({
      brokers: servers.map((server, nodeId) => ({ nodeId, host: '127.0.0.1', port: portOf(server) })),
      controllerId: 0,
      topics: wanted ? topics.filter(({ name }) => wanted.some((each) => each.name === name)) : topics,
    })),
    handle(ListOffsets, (request) => ({
      topics: request.topics.map(({ name, partitions }) => ({
        name,
        partitions: partitions.map(({ index, timestamp }) => ({
          index,
          offset: timestamp === -1 ? end() : 0,
        })),
      })),
    })),
    handle(ListGroups, () => ({
      groups: range(200).map((index) => ({ groupId: `group-${node * 200 + index}`, type: 'classic' })),
    })),
    handle(DescribeGroups, ({ groupIds }) => ({
      groups: groupIds.map((groupId) => ({
        groupId,
        state: 'Stable',
        protocolType: 'consumer',
        members: [{ memberId: 'member' }],
      })),
    })),
    handle(OffsetFetch, ({ groups }) => ({
      groups: groups.map(({ groupId }) => ({
        groupId,
        topics: [
          {
            name: groupId.replace('group', 'topic'),
            partitions: indexes.map((index) => ({ index, offset: end() - index })),
          },
        ],
      })),
    })),
    handle(DescribeConfigs, ({ resources }) => ({
      resources: resources.map(({ name }) => ({
        name,
        configs: [{ name: 'min.insync.replicas', value: '2' }],
      })),
    })),
    handle(DescribeLogDirs, () => {
      const held = topics.map(({ name, partitions }) => ({
        name,
        partitions: partitions
          .filter(({ replicas }) => replicas.includes(node))
          .map(({ index }) => ({ index, sizeBytes: end() * 200 })),
      }));
      return { directories: [{ path: '/kafka', topics: held }] };
    }),
  ];

  let requests = 0;
  const serve = (node: number): Server =>
    createServer((socket) => {
      const [intake, handlers] = [new Intake(), handlersOf(node)];
      socket
        .on('error', () => {})
        .on('data', (chunk) => {
          intake.add(chunk);
          for (let bytes; (bytes = intake.peek()) && bytes.length >= 4 + bytes.readInt32BE(); requests++) {
            const message = bytes.subarray(4, 4 + bytes.readInt32BE());
            intake.consume(4 + message.length, 4);
            socket.write(
              Buffer.concat(handlers.find(([{ key }]) => key === message.readInt16BE())![1](message)),
            );
          }
        });
    });
  const servers: Server[] = await Promise.all(nodes.map((node) => listening(serve(node))));
  return {
    args: ['--kafka', `127.0.0.1:${portOf(servers[0]!)}`],
    requests: () => requests,
    close: () => servers.forEach((server) => server.close()),
  };
}

/** 100 nsqds, each with 50 topics of 2 channels of 5 clients. */
export async function nsqStandIn(): Promise<StandIn> {
  const counters = {
    depth: 5,
    message_count: 1000,
    in_flight_count: 1,
    deferred_count: 0,
    requeue_count: 0,
    timeout_count: 0,
    paused: false,
  };
  const clients = range(5).map((index) => ({
    ...{
      client_id: `worker-${index}`,
      hostname: `worker-${index}.example`,
      version: 'V2',
      remote_address: `192.0.2.${index}:50000`,
    },
    ...{
      state: 3,
      ready_count: 200,
      in_flight_count: 0,
      message_count: 900,
      finish_count: 900,
      requeue_count: 0,
      connect_ts: 1_798_761_600,
    },
    ...{
      sample_rate: 0,
      deflate: false,
      snappy: false,
      user_agent: 'go-nsq/1.1.0',
      tls: false,
      tls_cipher_suite: '',
      tls_version: '',
    },
    ...{ tls_negotiated_protocol: '', tls_negotiated_protocol_is_mutual: false },
  }));
  const names = range(50).map((index) => `topic-${index}`);
  const channels = ['first', 'second'].map((name) => ({ channel_name: name, ...counters, clients }));
  const stats = JSON.stringify({
    version: '1.3.0',
    health: 'OK',
    topics: names.map((name) => ({ topic_name: name, ...counters, channels })),
  });

  let requests = 0;
  const serve = (answer: () => string): Promise<Server> =>
    listening(createHttpServer((_, response) => void (requests++, response.end(answer()))));
  const nsqds = await Promise.all(range(100).map(() => serve(() => stats)));
  const producers = nsqds.map((server) => ({
    broadcast_address: '127.0.0.1',
    http_port: portOf(server),
    tcp_port: portOf(server),
    topics: names,
  }));
  const lookupd = await serve(() => JSON.stringify({ producers, topics: names }));
  return {
    args: ['--nsqlookupd', `127.0.0.1:${portOf(lookupd)}`],
    requests: () => requests,
    close: () => [lookupd, ...nsqds].forEach((server) => server.close()),
  };
}
