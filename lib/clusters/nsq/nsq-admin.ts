import { CHANNEL_NAME_RULE, isNsqName } from '@/lib/model/names';
import { Refusal } from '@/lib/support/refusal';
import { counted, messageOf } from '@/lib/support/words';
import type { Discovery } from './discovery';
import type { NsqHttp, Query } from './nsq-http';
import { type Holding, survey } from './survey';

/** What is to be done on one nsqd or lookupd. */
export type Task = [address: string, run: () => Promise<unknown>];

/** NSQ's nodes share nothing, so each action is carried to every one that it concerns. */
export class NsqAdmin {
  constructor(
    private readonly http: NsqHttp,
    private readonly discovery: Discovery,
    private readonly lookupds: string[],
  ) {}

  async createTopic(topic: string): Promise<void> {
    const holdings = await this.survey(topic);
    if (holdings.length > 0 && holdings.every((holding) => holding.topic)) {
      throw new Refusal('already_exists', `A topic named ${topic} already exists on every node.`);
    }
    await carryOut(this.everywhere(holdings, '/topic/create', { topic }));
  }

  async deleteTopic(topic: string): Promise<void> {
    await carryOut(this.everywhere(await this.holders(topic, { orNone: true }), '/topic/delete', { topic }));
  }

  /** nsqd's own call leaves what its channels already have. */
  async emptyTopic(topic: string): Promise<void> {
    await carryOut(
      (await this.holders(topic)).map((holding) =>
        this.onNode(holding, async (address) => {
          await this.http.post(address, '/topic/empty', { topic });
          for (const { channel_name: channel } of holding.topic!.channels)
            await this.http.post(address, '/channel/empty', { topic, channel });
        }),
      ),
    );
  }

  async pauseTopic(topic: string, paused: boolean): Promise<void> {
    await carryOut(
      this.onNodes(await this.holders(topic), paused ? '/topic/pause' : '/topic/unpause', { topic }),
    );
  }

  /** Lookupds pass a channel on to the nodes that get the topic later. */
  async createChannel(topic: string, channel: string): Promise<void> {
    checkName(channel);
    const holders = await this.holders(topic, { orNone: this.lookupds.length > 0 });
    if (holders.length > 0 && holders.every((holding) => hasChannel(holding, channel))) {
      throw new Refusal('already_exists', `Topic ${topic} already has a channel ${channel} on every node.`);
    }
    await carryOut(this.everywhere(holders, '/channel/create', { topic, channel }));
  }

  async deleteChannel(topic: string, channel: string): Promise<void> {
    const holders = await this.channelHolders(topic, channel);
    const forget = (lookupd: string): Task => [
      lookupd,
      // A lookupd need not have heard of it.
      () =>
        this.http
          .post(lookupd, '/channel/delete', { topic, channel })
          .catch((error: Refusal) => error.code === 'not_found' || Promise.reject(error)),
    ];
    await carryOut([
      ...this.lookupds.map(forget),
      ...this.onNodes(holders, '/channel/delete', { topic, channel }),
    ]);
  }

  async changeChannel(topic: string, channel: string, action: 'empty' | 'pause' | 'unpause'): Promise<void> {
    await carryOut(
      this.onNodes(await this.channelHolders(topic, channel), `/channel/${action}`, { topic, channel }),
    );
  }

  /** Its messages are deleted only once no lookupd sends consumers there, who would create the topic again. */
  async tombstone(topic: string, address: string): Promise<void> {
    const holding = (await this.holders(topic)).find(({ node }) => node.address === address);
    if (!holding) throw new Refusal('not_found', `That node does not have the topic ${topic}.`);
    // A lookupd writes an IPv6 host without brackets, and accepts a name that matches nobody.
    const node = holding.node.advertised.replace(/[[\]]/g, '');
    await carryOut(this.everywhere([], '/topic/tombstone', { topic, node }));
    await carryOut(this.onNodes([holding], '/topic/delete', { topic }));
  }

  /** A node that does not answer counts when it was last seen with the topic, or never seen at all. */
  async holders(topic: string, { orNone = false } = {}): Promise<Holding[]> {
    const holdings = await this.survey(topic);
    const holders = holdings.filter(
      (each) => each.topic ?? (each.problem && (each.node.topics?.has(topic) ?? true)),
    );
    if (holders.length === 0 && !orNone) throw new Refusal('not_found', `No nsqd has the topic ${topic}.`);
    return holders;
  }

  survey(topic: string): Promise<Holding[]> {
    checkName(topic);
    return survey(this.http, this.discovery, topic);
  }

  private async channelHolders(topic: string, channel: string): Promise<Holding[]> {
    const holders = (await this.holders(topic)).filter(
      (holding) => holding.problem ?? hasChannel(holding, channel),
    );
    if (holders.length === 0) throw new Refusal('not_found', `No nsqd has the channel ${topic}/${channel}.`);
    return holders;
  }

  private everywhere(holdings: Holding[], path: string, query: Query): Task[] {
    const onLookupds = this.lookupds.map((address): Task => [
      address,
      () => this.http.post(address, path, query),
    ]);
    return [...onLookupds, ...this.onNodes(holdings, path, query)];
  }

  private onNodes(holdings: Holding[], path: string, query: Query): Task[] {
    return holdings.map((holding) => this.onNode(holding, (address) => this.http.post(address, path, query)));
  }

  /** A node that just failed to answer is not asked to act: if it is frozen, it would do so at some later time. */
  private onNode({ node, problem }: Holding, act: (address: string) => Promise<void>): Task {
    return [node.address, () => (problem ? Promise.reject(problem) : act(node.address))];
  }
}

/** Succeeds only if every task does. Otherwise it says where the action took effect, and where not and why. */
export async function carryOut(tasks: Task[]): Promise<void> {
  const outcomes = await Promise.allSettled(tasks.map(([, run]) => run()));
  const failures = outcomes.filter((outcome) => outcome.status === 'rejected');
  if (failures.length === 0) return;
  const done = tasks
    .filter((_, index) => outcomes[index]!.status === 'fulfilled')
    .map(([address]) => address);
  const reasons = failures.map(({ reason }) => messageOf(reason)).join(' ');
  if (done.length === 0) throw new Refusal((failures[0]!.reason as Refusal).code, reasons);
  throw new Refusal(
    'partial_failure',
    `It failed on ${failures.length} of ${counted(tasks.length, 'node')}. ${reasons} Done on: ${done.join(', ')}.`,
  );
}

function hasChannel({ topic }: Holding, name: string): boolean {
  return topic?.channels.some((channel) => channel.channel_name === name) ?? false;
}

/** To a lookupd, `*` means every topic. */
function checkName(name: string): void {
  if (!isNsqName(name)) throw new Refusal('invalid_name', CHANNEL_NAME_RULE);
}
