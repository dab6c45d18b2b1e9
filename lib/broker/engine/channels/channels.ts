import { randomBytes } from 'node:crypto';
import { type ChannelSettings, defaultChannelSettings, type ReplayPoint } from '@/lib/model/channel';
import { CHANNEL_NAME_RULE, isNsqName } from '@/lib/model/names';
import { Refusal } from '@/lib/support/refusal';
import { counted } from '@/lib/support/words';
import { runToEnd } from '../time-slices';
import { Channel, replayOffset } from './channel';
import { editChannel } from './channel-edits';
import type { ChannelChange, ChannelHost, ChannelRecord } from './channel-host';
import type { SavedLanes } from './lane-store';
import { compileRoute } from './route';

const MAX_CHANNELS_A_TOPIC = 10_000;
/** Each channel has a lane for each partition. */
const MAX_LANES_A_TOPIC = 200_000;

export type ChannelOptions = Partial<ChannelSettings> & { from?: ReplayPoint };

/** The channels of one topic. */
export class Channels implements Iterable<Channel> {
  private readonly byName = new Map<string, Channel>();

  constructor(private readonly topic: ChannelHost) {}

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

  load(records: readonly ChannelRecord[], savedLanes?: SavedLanes): void {
    for (const record of records) {
      const channel = new Channel(this.topic, record);
      for (const partition of this.topic.partitions) channel.addLane(partition, 0, savedLanes);
      this.register(channel);
    }
  }

  /** The channel of that name, created on first use. */
  async ensure(name: string): Promise<Channel> {
    const plan = (): Promise<ChannelChange> | null =>
      this.byName.has(name) ? null : this.planCreation(name, {});
    return this.byName.get(name) ?? this.topic.change(plan, () => this.require(name));
  }

  create(name: string, options: ChannelOptions): Promise<Channel> {
    return this.topic.change(
      () => this.planCreation(name, options),
      () => this.require(name),
    );
  }

  delete(name: string): Promise<void> {
    return this.topic.change(() => ({ kind: 'deleteChannel', channel: this.require(name).name }));
  }

  /** Carries out a change that the change log has saved. */
  async apply(change: ChannelChange): Promise<void> {
    const channel = this.byName.get(change.channel);
    if (change.kind === 'createChannel')
      return channel ? undefined : this.add(change.record, change.startOffsets);
    if (!channel) return;
    if (change.kind === 'deleteChannel') return this.topic.services.slices.each(this.remove(channel));
    if (change.kind !== 'configureChannel') return editChannel(channel, change);
    ({ paused: channel.paused, settings: channel.settings } = change.record);
    this.topic.saveChannel(channel.name, change.record);
    channel.wake();
  }

  removeNow(name: string): void {
    runToEnd(this.remove(this.require(name)));
  }

  /** For a deleted topic. All channels end at once, and are erased in the steps that it gives. */
  removeAll(): Iterable<void> {
    const { topic } = this;
    const channels = [...this.byName.values()];
    for (const channel of channels) this.unregister(channel);
    return (function* () {
      for (const channel of channels) {
        topic.saveChannel(channel.name, null);
        topic.afterChannelsChange(channel.name, false);
        yield* channel.erasing();
      }
    })();
  }

  checkLimit(channels: number, partitions: number): void {
    const most = Math.min(MAX_CHANNELS_A_TOPIC, Math.floor(MAX_LANES_A_TOPIC / partitions));
    if (channels <= most) return;
    throw new Refusal(
      'limit_reached',
      `With ${counted(partitions, 'partition')}, topic ${this.topic.name} can have ${most} channels. Delete some.`,
    );
  }

  private async planCreation(name: string, { from, ...given }: ChannelOptions): Promise<ChannelChange> {
    const { topic } = this;
    if (this.byName.has(name))
      throw new Refusal('already_exists', `Topic ${topic.name} already has a channel ${name}.`);
    if (!isNsqName(name))
      throw new Refusal('invalid_name', `The channel's name is not allowed. ${CHANNEL_NAME_RULE}`);
    this.checkLimit(this.size + 1, topic.partitions.length);
    const defined = Object.entries(given).filter(([, value]) => value !== undefined);
    const settings: ChannelSettings = { ...defaultChannelSettings, ...Object.fromEntries(defined) };
    if (settings.route !== null) compileRoute(settings.route);
    const startOffsets: number[] = [];
    for (const partition of topic.partitions)
      startOffsets.push(from ? await replayOffset(partition, from) : topic.holdback.offset(partition));
    const record = { id: randomBytes(9).toString('base64url'), name, paused: false, settings };
    return { kind: 'createChannel', channel: name, record, startOffsets };
  }

  private async add(record: ChannelRecord, startOffsets: readonly number[]): Promise<void> {
    const { topic } = this;
    const channel = new Channel(topic, record);
    const epochs = topic.partitions.map(({ epochs }) => epochs.current);
    await topic.services.slices.each(topic.partitions, (partition) => {
      channel.addLane(partition, Math.min(startOffsets[partition.id] ?? 0, partition.highWatermark));
      channel.lanes.at(-1)!.save();
    });
    for (const lane of channel.lanes) {
      // A forced election may have cut the log while the lanes were added.
      const { id, epochs: history } = lane.partition;
      if (history.current !== epochs[id]) lane.discardFrom(history.endOf(epochs[id]!, Infinity).endOffset);
    }
    topic.beforeChannelsChange();
    this.register(channel);
    topic.saveChannel(record.name, record);
    topic.afterChannelsChange(record.name, true);
  }

  /** The channel ends at once, and is erased in the steps that this gives. */
  private remove(channel: Channel): Generator<void> {
    const { topic } = this;
    topic.beforeChannelsChange();
    this.unregister(channel);
    topic.saveChannel(channel.name, null);
    topic.afterChannelsChange(channel.name, false);
    return channel.erasing();
  }

  private register(channel: Channel): void {
    this.byName.set(channel.name, channel);
    this.topic.services.capacity.add({ channels: 1, lanes: this.topic.partitions.length });
  }

  private unregister(channel: Channel): void {
    this.byName.delete(channel.name);
    this.topic.services.capacity.remove({ channels: 1, lanes: this.topic.partitions.length });
    channel.markDeleted();
  }
}
