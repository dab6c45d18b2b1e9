import type { ClusterSnapshot } from '@/lib/model/snapshot';
import { messageOf } from '@/lib/support/words';
import { joinAddress, splitAddress } from '@/lib/support/address';
import { Breaker } from '../breaker';
import { nobodyAnswers } from '../connection-problem';
import type { NsqSettings } from './settings';
import { infoAnswer, nodesAnswer, topicsAnswer } from './answers';
import type { NsqHttp } from './nsq-http';

/** A node that dies drops out of its lookupds at once. It is missed for this long, and then taken for retired. */
const MISSED_FOR_MS = 15 * 60_000;

export interface Nsqd {
  /** Its HTTP address, which is also its id. */
  address: string;
  tcpAddress: string | null;
  /** The HTTP address that it gives to lookupds. */
  advertised: string;
  /** As last seen. */
  topics: Set<string>;
  tombstoned: Set<string>;
  listedAtMs: number;
}

export interface Found {
  nodes: Nsqd[];
  /** Known to lookupds, with or without a node. */
  registeredTopics: Set<string>;
  gaps: ClusterSnapshot['gaps'];
}

/** Finds the nsqds: the union of what all lookupds list, and those that were named. */
export class Discovery {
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

  async find(): Promise<Found> {
    const { lookupds, nsqds } = this.settings;
    const registeredTopics = new Set<string>();
    const tombstoned = new Map<string, string[]>();
    const failures = new Map<string, unknown>();
    await Promise.all([
      ...nsqds.map((address) => this.identify(this.note(address)).catch(() => {})),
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
            const node = this.note(advertised);
            node.tcpAddress = joinAddress(producer.broadcast_address, producer.tcp_port);
            node.topics = new Set(producer.topics);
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
      if (failures.size === 0 && Date.now() - node.listedAtMs > MISSED_FOR_MS)
        this.nodes.delete(node.address);
    }
    if (this.nodes.size === 0 && lookupds.every((lookupd) => failures.has(lookupd)))
      throw nobodyAnswers('nsqlookupd', failures);
    return {
      nodes: [...this.nodes.values()].sort((a, b) => a.address.localeCompare(b.address)),
      registeredTopics,
      gaps: [...failures].map(([lookupd, error]) => ({
        source: `nsqlookupd ${lookupd}`,
        reason: messageOf(error),
      })),
    };
  }

  private note(address: string): Nsqd {
    const node = this.nodes.get(address) ?? {
      address,
      advertised: address,
      tcpAddress: null,
      topics: new Set(),
      tombstoned: new Set(),
      listedAtMs: 0,
    };
    this.nodes.set(address, node);
    node.listedAtMs = Date.now();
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
