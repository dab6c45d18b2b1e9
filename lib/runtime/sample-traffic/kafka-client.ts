import { checked } from '@/lib/clusters/kafka/broker-errors';
import { Link } from '@/lib/clusters/kafka/link';
import { joinAddress, splitAddress } from '@/lib/support/address';
import { Metadata } from '@/lib/wire/kafka/schemas/cluster';
import { Produce } from '@/lib/wire/kafka/schemas/log';
import { BatchBuilder } from '@/lib/wire/records/batch-builder';
import { partitionForKey } from '@/lib/wire/records/partitioner';
import type { SampleLogin } from './login';

const TIMEOUT_MS = 10_000;
const ALL_REPLICAS = -1;

/** One of the sample's services, over Kafka's own protocol. */
export class SampleKafkaClient {
  private readonly links: Link[];

  /** It dials where the broker listens, since the advertised host might lead off this machine. */
  constructor(addresses: string[], { host, tls, token }: SampleLogin, clientId: string) {
    const sasl = token && { mechanism: 'PLAIN' as const, username: token.name, password: token.secret };
    const options = { tls, sasl, requestTimeout: TIMEOUT_MS };
    this.links = addresses.map(
      (address) => new Link(joinAddress(host, splitAddress(address).port), options, clientId),
    );
  }

  node(id: number): Link {
    const link = this.links[id - 1];
    if (!link) throw new Error(`There is no node ${id}.`);
    return link;
  }

  /** From the first node that answers. */
  async anyNode<Answer>(ask: (link: Link) => Promise<Answer>, from = 0): Promise<Answer> {
    return ask(this.links[from]!).catch((error: unknown) => {
      if (from + 1 === this.links.length) throw error;
      return this.anyNode(ask, from + 1);
    });
  }

  /** The leader of each partition, by its index. */
  async leaders(name: string): Promise<number[]> {
    const { topics } = await this.anyNode((link) =>
      link.call(Metadata, { topics: [{ name }], allowAutoTopicCreation: false }),
    );
    return checked(topics[0])
      .partitions.sort((a, b) => a.index - b.index)
      .map(({ leaderId }) => leaderId);
  }

  async publish(
    name: string,
    messages: { key: string; value: Buffer; headers: Record<string, string> }[],
  ): Promise<void> {
    const leaders = await this.leaders(name);
    const batches = new Map<number, BatchBuilder>();
    for (const message of messages) {
      const key = Buffer.from(message.key);
      const index = partitionForKey(key, leaders.length);
      const headers = Object.entries(message.headers).map(([name, value]) => ({
        name,
        value: Buffer.from(value),
      }));
      if (!batches.has(index)) batches.set(index, new BatchBuilder());
      batches.get(index)!.add({ timestampMs: Date.now(), key, value: message.value, headers });
    }
    await Promise.all(
      [...batches].map(async ([index, batch]) =>
        this.node(leaders[index]!).call(Produce, {
          acks: ALL_REPLICAS,
          timeoutMs: TIMEOUT_MS,
          topics: [{ name, partitions: [{ index, records: batch.finish() }] }],
        }),
      ),
    );
  }
}
