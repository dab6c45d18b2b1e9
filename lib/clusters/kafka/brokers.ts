import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectionOptions } from '@platformatic/kafka';
import { Refusal } from '@/lib/support/refusal';
import { Metadata } from '@/lib/wire/kafka/schemas/cluster';
import { joinAddress } from '@/lib/support/address';
import { Breaker } from '../breaker';
import { nobodyAnswers } from '../connection-problem';
import type { KafkaSettings } from './settings';
import { tlsOptions } from '../settings';
import { BrokerRefusal, checked, errorName } from './broker-errors';
import { saslOptions } from './credentials';
import { Link } from './link';
import { byLeader, LATEST, listOffsets } from './offsets';

/** Kafka answers a connection's requests in turn, so each kind of work has its own, and its own patience. */
const timeoutsMs = {
  figures: 4000,
  details: 15_000,
  quorum: 4000,
  transactions: 4000,
  messages: 10_000,
  fetches: 15_000,
  admin: 15_000,
};
export type Purpose = keyof typeof timeoutsMs;
/** What a broker is given, a little less than we wait for it. */
export const BROKER_TIMEOUT_MS = 8000;
const SPREAD = { limitMs: 3000, stepMs: 25 };

export type ClusterMetadata = ReturnType<typeof Metadata.readResponse>;
export type TopicMetadata = ClusterMetadata['topics'][number];

/** The connections to a Kafka cluster, and what is known of where its brokers are. */
export class Brokers {
  /** Every broker that has been seen. One that is down is missing from Kafka's own list. */
  readonly addresses = new Map<number, string>();
  live: number[] = [];
  private controllerId = -1;
  private readonly links = new Map<string, Link>();
  private readonly breakers = new Map<string, Breaker>();
  private readonly options: ConnectionOptions;
  private favourite: string | undefined;
  private closed = false;

  constructor(private readonly settings: KafkaSettings) {
    this.options = {
      tls: tlsOptions(settings.tls),
      sasl: saslOptions(settings),
      connectTimeout: 4000,
      maxInflights: 16,
    };
  }

  link(node: number, purpose: Purpose): Link {
    const address = this.addresses.get(node);
    if (!address) throw new Refusal('unavailable', `Broker ${node} is down.`);
    return this.linkTo(address, purpose);
  }

  /** To the broker that last answered, for a request that any broker can take. */
  answering(purpose: Purpose): Link {
    return this.linkTo(this.favourite ?? this.settings.brokers[0]!, purpose);
  }

  /** For figures: a broker that has stopped answering is not waited for again. */
  ask<T>(node: number, work: (link: Link) => Promise<T>): Promise<T> {
    const link = this.link(node, 'figures');
    return this.breaker(link.address).run(() => work(link));
  }

  /** Since KRaft, Kafka names any broker as its controller, even a frozen one, and each passes requests on. */
  async controller(): Promise<Link> {
    await this.metadata([]);
    const named = this.addresses.get(this.controllerId);
    return this.linkTo(named && !this.breaker(named).isSilent ? named : this.favourite!, 'admin');
  }

  /** From whichever broker answers, the last that did first. Null asks for all topics. None is ever created. */
  async metadata(topics: string[] | null): Promise<ClusterMetadata> {
    const known = this.live.map((node) => this.addresses.get(node)!);
    const failures = new Map<string, unknown>();
    for (const address of new Set([this.favourite ?? [], known, this.settings.brokers].flat())) {
      try {
        const metadata = await this.breaker(address).run(() =>
          requestMetadata(this.linkTo(address, 'figures'), topics),
        );
        for (const { nodeId, host, port } of metadata.brokers)
          this.addresses.set(nodeId, joinAddress(host, port));
        this.live = metadata.brokers.map(({ nodeId }) => nodeId);
        this.favourite = address;
        this.controllerId = metadata.controllerId;
        return metadata;
      } catch (error) {
        failures.set(address, error);
      }
    }
    throw nobodyAnswers('broker', failures);
  }

  async topic(name: string): Promise<TopicMetadata> {
    const topic = checked((await this.metadata([name])).topics[0]);
    topic.partitions.sort((a, b) => a.index - b.index);
    return topic;
  }

  /** Waits a moment for every broker to have heard of a change, so that the next read shows it. */
  async untilAll(
    hasHeard: (link: Link, node: number) => Promise<boolean>,
    limitMs = SPREAD.limitMs,
  ): Promise<void> {
    const deadlineMs = Date.now() + limitMs;
    await Promise.allSettled(
      this.live.map(async (node) => {
        while (!(await this.ask(node, (link) => hasHeard(link, node))) && Date.now() < deadlineMs)
          await sleep(SPREAD.stepMs);
      }),
    );
  }

  /** A broker calls itself a partition's leader before it takes writes, so it must also tell where those end. */
  untilAllSee(name: string, isSo: (topic: TopicMetadata) => boolean): Promise<void> {
    return this.untilAll(async (link, node) => {
      const { topics } = await requestMetadata(link, [name]);
      if (topics.some((topic) => errorName(topic) === 'TOPIC_AUTHORIZATION_FAILED')) return true;
      if (!topics.every(isSo)) return false;
      const led = byLeader(topics).get(node);
      const ends = led ? (await listOffsets(link, led, LATEST)).topics : [];
      return ends.every(({ partitions }) => partitions.every(({ errorCode }) => errorCode === 0));
    }, BROKER_TIMEOUT_MS);
  }

  close(): void {
    this.closed = true;
    for (const link of this.links.values()) link.close();
  }

  private breaker(address: string): Breaker {
    return (
      this.breakers.get(address) ??
      this.breakers.set(address, new Breaker((error) => !(error instanceof BrokerRefusal))).get(address)!
    );
  }

  private linkTo(address: string, purpose: Purpose): Link {
    if (this.closed) throw new Refusal('unavailable', 'Sluice is shutting down.');
    const key = `${purpose} ${address}`;
    if (!this.links.has(key))
      this.links.set(key, new Link(address, { ...this.options, requestTimeout: timeoutsMs[purpose] }));
    return this.links.get(key)!;
  }
}

function requestMetadata(link: Link, topics: string[] | null): Promise<ClusterMetadata> {
  return link.call(Metadata, {
    topics: topics && topics.map((name) => ({ name })),
    allowAutoTopicCreation: false,
  });
}
