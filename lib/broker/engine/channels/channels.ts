import { randomBytes } from 'node:crypto';
import { type ChannelSettings, defaultChannelSettings, type ReplayPoint } from '@/lib/model/channel';
import { CHANNEL_NAME_RULE, isNsqName } from '@/lib/model/names';
import { Refusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';
import type { Topic } from '../topics/topic';
import type { ChannelRecord } from '../topics/topic-record';
import { Channel, replayOffset } from './channel';
import type { SavedLanes } from './lane-store';

const MAX_CHANNELS_A_TOPIC = 10_000;
/** Each channel has a lane for each partition. */
const MAX_LANES_A_TOPIC = 200_000;

export type ChannelOptions = Partial<ChannelSettings> & { from?: ReplayPoint };

/** The channels of one topic. */
export class Channels implements Iterable<Channel> {
  private readonly byName = new Map<string, Channel>();

  constructor(
    private readonly topic: Topic,
    records: readonly ChannelRecord[],
    savedLanes?: SavedLanes,
  ) {
    for (const record of records) this.byName.set(record.name, new Channel(topic, record, [], savedLanes));
  }

  [Symbol.iterator](): Iterator<Channel> {
    return this.byName.values();
  }

  get size(): number {
    return this.byName.size;
  }

  get(name: string): Channel | undefined {
    return this.byName.get(name);
  }

  require(name: string): Channel {
    const channel = this.byName.get(name);
    if (!channel) throw new Refusal('not_found', `Topic ${this.topic.name} has no channel ${name}.`);
    return channel;
  }

  /** The channel of that name, created on first use. `topic.commit()` waits until it is durable. */
  ensure(name: string): Channel {
    return this.byName.get(name) ?? this.add(name, {});
  }

  async create(name: string, options: ChannelOptions): Promise<Channel> {
    if (this.byName.has(name))
      throw new Refusal('already_exists', `Topic ${this.topic.name} already has a channel ${name}.`);
    const channel = this.add(name, options);
    await this.topic.commit();
    return channel;
  }

  async delete(name: string): Promise<void> {
    this.remove(this.require(name));
    await this.topic.commit();
  }

  remove(channel: Channel): void {
    const { topic } = this;
    topic.holdback.freeze();
    this.byName.delete(channel.name);
    channel.destroy();
    topic.host.save(topic);
    topic.host.channelChanged(topic, channel.name, false);
  }

  destroyAll(): void {
    const channels = [...this.byName.values()];
    this.byName.clear();
    for (const channel of channels) {
      channel.destroy();
      this.topic.host.channelChanged(this.topic, channel.name, false);
    }
  }

  checkLimit(channels: number, partitions: number): void {
    const most = Math.min(MAX_CHANNELS_A_TOPIC, Math.floor(MAX_LANES_A_TOPIC / partitions));
    if (channels <= most) return;
    throw new Refusal(
      'limit_reached',
      `With ${counted(partitions, 'partition')}, topic ${this.topic.name} can have ${most} channels. Delete some.`,
    );
  }

  toRecords(): ChannelRecord[] {
    return [...this.byName.values()]
      .filter(({ ephemeral }) => !ephemeral)
      .map((channel) => channel.toRecord());
  }

  private add(name: string, { from, ...given }: ChannelOptions): Channel {
    const { topic } = this;
    if (topic.deleted) throw new Refusal('not_found', `Topic ${topic.name} is gone.`);
    if (!isNsqName(name))
      throw new Refusal('invalid_name', `The channel's name is not allowed. ${CHANNEL_NAME_RULE}`);
    this.checkLimit(this.size + 1, topic.partitions.length);
    const defined = Object.entries(given).filter(([, value]) => value !== undefined);
    const settings: ChannelSettings = { ...defaultChannelSettings, ...Object.fromEntries(defined) };
    const record = { id: randomBytes(9).toString('base64url'), name, paused: false, settings };
    const startOffsets = topic.partitions.map((partition) =>
      from ? replayOffset(partition, from) : topic.holdback.offset(partition),
    );
    const channel = new Channel(topic, record, startOffsets);
    topic.holdback.freeze();
    this.byName.set(name, channel);
    if (!channel.ephemeral) topic.noteConsumer();
    channel.save();
    topic.host.save(topic);
    topic.host.channelChanged(topic, name, true);
    return channel;
  }
}
