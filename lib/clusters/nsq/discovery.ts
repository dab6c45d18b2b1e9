import type { Gap, KnownNode } from '@/lib/model/snapshot';
import { messageOf } from '@/lib/support/words';
import { joinAddress, splitAddress } from '@/lib/support/address';
import { Breaker } from '../breaker';
import type { RosterFacet } from '../cluster';
import { nobodyAnswers } from '../connection-problem';
import type { NsqSettings } from './settings';
import { infoAnswer, nodesAnswer, topicsAnswer } from './answers';
import type { NsqHttp } from './nsq-http';

export interface Nsqd {
  /** Its HTTP address, which is also its id. */
  address: string;
  tcpAddress: string | null;
  /** The HTTP address that it gives to lookupds. */
  advertised: string;
  /** The configured nsqd or lookupd through which it was found. */
  foundThrough: string;
  /** The channels of each topic, as last seen. Null until anything is known of what it holds. */
  topics: Map<string, string[]> | null;
  tombstoned: Set<string>;
  /** An operator has given it up. It counts again if it ever answers. */
  retired: boolean;
}

export interface Found {
  nodes: Nsqd[];
  /** Those that were retired, but are still named or listed. */
  retired: Nsqd[];
  /** Known to lookupds, with or without a node. */
  registeredTopics: Set<string>;
  gaps: Gap[];
}

/**
 * Finds the nsqds: the union of what all lookupds list, those that were named, and those seen before.
 * A node that dies drops out of its lookupds at once, but its messages are still owed to consumers.
 */
export class Discovery implements RosterFacet {
  private readonly nodes = new Map<string, Nsqd>();
  private readonly breakers = new Map<string, Breaker>();

  constructor(
    private readonly http: NsqHttp,
    private readonly settings: NsqSettings,
  ) {}

  /** A source that has stopped answering is not waited for again. */
  ask<T>(address: string, work: () => Promise<T>): Promise<T> {
    return (this.breakers.get(address) ?? this.breakers.set(address, new Breaker()).get(address)!).run(work);
  }

  list(): KnownNode[] {
    return [...this.nodes.values()]
      .filter(({ topics }) => topics)
      .map(({ address, foundThrough, retired, topics }) => ({
        address,
        foundThrough,
        retired,
        topics: Array.from(topics!, ([name, channels]) => ({ name, channels })),
      }));
  }

  recall(nodes: KnownNode[]): void {
    const configured = [...this.settings.lookupds, ...this.settings.nsqds];
    for (const { address, foundThrough, retired, topics } of nodes) {
      if (!configured.includes(foundThrough)) continue;
      const node = this.note(address, foundThrough);
      node.retired = retired;
      node.topics = new Map(topics.map(({ name, channels }) => [name, channels]));
    }
  }

  retire(address: string): void {
    const node = this.nodes.get(address);
    if (node) Object.assign(node, { retired: true, topics: new Map() });
  }

  async find(): Promise<Found> {
    const { lookupds, nsqds } = this.settings;
    const registeredTopics = new Set<string>();
    const tombstoned = new Map<string, string[]>();
    const failures = new Map<string, unknown>();
    await Promise.all([
      ...nsqds.map((address) => this.identify(this.note(address, address)).catch(() => {})),
      ...lookupds.map(async (lookupd) => {
        try {
          const [{ producers }, { topics }] = await this.ask(lookupd, () =>
            Promise.all([
              this.http.get(lookupd, '/nodes', {}, nodesAnswer),
              this.http.get(lookupd, '/topics', {}, topicsAnswer),
            ]),
          );
          for (const topic of topics) registeredTopics.add(topic);
          for (const producer of producers) {
            const advertised = joinAddress(producer.broadcast_address, producer.http_port);
            const node = this.note(advertised, lookupd);
            node.tcpAddress = joinAddress(producer.broadcast_address, producer.tcp_port);
            // A lookupd still lists a frozen node, with topics that it got after its last answer.
            const held = (node.topics ??= new Map<string, string[]>());
            for (const topic of producer.topics) held.set(topic, held.get(topic) ?? []);
            tombstoned.set(advertised, [
              ...(tombstoned.get(advertised) ?? []),
              ...producer.topics.filter((_, index) => producer.tombstones[index]),
            ]);
          }
        } catch (error) {
          failures.set(lookupd, error);
        }
      }),
    ]);

    // A node that was named may be listed under another address too, and must not count twice.
    for (const { address, advertised } of this.nodes.values())
      if (advertised !== address && !nsqds.includes(advertised)) this.nodes.delete(advertised);
    for (const node of this.nodes.values()) {
      node.tombstoned = new Set(tombstoned.get(node.advertised));
      const isListed = nsqds.includes(node.address) || tombstoned.has(node.advertised);
      if (node.retired && !isListed && failures.size === 0) this.nodes.delete(node.address);
    }
    if (this.nodes.size === 0 && lookupds.every((lookupd) => failures.has(lookupd)))
      throw nobodyAnswers('nsqlookupd', failures);
    const nodes = [...this.nodes.values()].sort((a, b) => a.address.localeCompare(b.address));
    return {
      nodes: nodes.filter(({ retired }) => !retired),
      retired: nodes.filter(({ retired }) => retired),
      registeredTopics,
      gaps: [...failures].map(([lookupd, error]) => ({
        source: `nsqlookupd ${lookupd}`,
        reason: messageOf(error),
      })),
    };
  }

  private note(address: string, foundThrough: string): Nsqd {
    const node = this.nodes.get(address) ?? {
      address,
      advertised: address,
      tcpAddress: null,
      foundThrough,
      topics: null,
      tombstoned: new Set(),
      retired: false,
    };
    this.nodes.set(address, node);
    return node;
  }

  /** A node that was named is reached at that host, whatever it advertises. */
  private async identify(node: Nsqd): Promise<void> {
    if (node.tcpAddress) return;
    const info = await this.ask(node.address, () => this.http.get(node.address, '/info', {}, infoAnswer));
    node.advertised = joinAddress(info.broadcast_address, info.http_port);
    node.tcpAddress = joinAddress(splitAddress(node.address).host, info.tcp_port);
  }
}
