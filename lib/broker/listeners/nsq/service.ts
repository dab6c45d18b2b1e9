import { hostname } from 'node:os';
import type { Broker } from '@/lib/broker/engine/broker';
import type { Topic } from '@/lib/broker/engine/topics/topic';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import { isNsqName } from '@/lib/model/names';
import type { Caller } from '../auth/caller';
import type { Shared } from '../shared';
import { NSQ_VERSION } from './limits';
import { Registration, type Producer } from './lookup/registration';
import type { Client } from './tcp/client';

/** The broker in its role as one nsqd: what the TCP, HTTP and lookup ports share. */
export class NsqService {
  readonly startedAtMs = Date.now();
  readonly clients = new Set<Client>();
  readonly producer: Producer;
  private registrations: Registration[] = [];
  /** The topics that `openTopic` is creating, whose channels it has already asked for. */
  private readonly opening = new Map<string, Promise<Topic>>();
  private readonly unwatch: () => void;

  constructor(
    readonly broker: Broker,
    private readonly settings: BrokerSettings,
    readonly shared: Shared,
  ) {
    this.producer = {
      hostname: hostname(),
      broadcast_address: settings.advertiseHost,
      tcp_port: settings.nsqPort,
      http_port: settings.nsqHttpPort,
      version: NSQ_VERSION,
    };
    this.unwatch = broker.topics.watch(({ topic, channel, exists }) => {
      if (!isNsqName(topic)) return;
      for (const registration of this.registrations)
        registration.update(channel ? `${topic} ${channel}` : topic, exists);
      if (exists && !channel && !this.opening.has(topic)) void this.adoptChannels(broker.topics.get(topic)!);
    });
  }

  /** Call this once the ports are known. */
  announce(tcpPort: number, httpPort: number): void {
    Object.assign(this.producer, { tcp_port: tcpPort, http_port: httpPort });
    this.registerWith(this.settings.registerWith ?? []);
  }

  get lookupAddresses(): string[] {
    return this.registrations.map(({ address }) => address);
  }

  registerWith(addresses: string[]): void {
    const current = new Map(this.registrations.map((registration) => [registration.address, registration]));
    for (const [address, registration] of current) if (!addresses.includes(address)) registration.close();
    const names = (): string[] =>
      this.topics().flatMap(({ name, channels }) => [
        name,
        ...[...channels].map((channel) => `${name} ${channel.name}`),
      ]);
    this.registrations = [...new Set(addresses)].map(
      (address) => current.get(address) ?? new Registration(address, this.producer, names, this.shared.log),
    );
  }

  /** Those that NSQ clients can name. */
  topics(): Topic[] {
    return sortedByName([...this.broker.topics].filter(({ name }) => isNsqName(name)));
  }

  topicsSeenBy(caller: Caller): Topic[] {
    return this.topics().filter(({ name }) => caller.sees(name));
  }

  find(name: string): Topic | undefined {
    return isNsqName(name) ? this.broker.topics.get(name) : undefined;
  }

  /**
   * Creates the topic on first use. In a cluster it starts with the channels that it has on other nsqds,
   * or the first consumer to arrive would take what was published for all of them.
   */
  async openTopic(name: string): Promise<Topic> {
    const ready = this.opening.get(name) ?? this.broker.topics.get(name);
    if (ready) return ready;
    const creation = this.createTopic(name).finally(() => this.opening.delete(name));
    this.opening.set(name, creation);
    return creation;
  }

  close(): void {
    this.unwatch();
    this.registerWith([]);
  }

  private async createTopic(name: string): Promise<Topic> {
    const known = await this.channelsElsewhere(name);
    const topic = await this.broker.topics.ensure(name, 'nsq');
    await addChannels(topic, known);
    return topic;
  }

  /** The same for a topic that Kafka clients or the console made, which may have messages by now. */
  private async adoptChannels(topic: Topic): Promise<void> {
    const known = await this.channelsElsewhere(topic.name);
    const isClosed = this.registrations.length === 0;
    if (!isClosed) await addChannels(topic, known);
  }

  private async channelsElsewhere(topic: string): Promise<string[]> {
    return (
      await Promise.all(this.registrations.map((registration) => registration.channelsOf(topic)))
    ).flat();
  }
}

/** A consumer may have made one of them in the meantime, or the topic may be gone. */
async function addChannels(topic: Topic, names: string[]): Promise<void> {
  await Promise.allSettled(names.map((name) => topic.channels.create(name, { from: 'earliest' })));
}

export function sortedByName<Named extends { name: string }>(items: Iterable<Named>): Named[] {
  return [...items].sort((a, b) => (a.name < b.name ? -1 : 1));
}
