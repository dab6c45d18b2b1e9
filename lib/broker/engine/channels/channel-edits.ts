/** Carries out the changes that go through a channel's messages. There may be millions, so each works in steps. */
import type { Channel } from './channel';
import type { ChannelChange, ChosenMessages } from './channel-host';
import type { Entry } from './entry';

type Edit = Exclude<ChannelChange, { kind: 'createChannel' | 'deleteChannel' | 'configureChannel' }>;

/** The channel delivers nothing meanwhile, so that no client sees it half changed. */
export async function editChannel(channel: Channel, edit: Edit): Promise<void> {
  channel.isBusy = true;
  await channel.topic.services.slices.each(stepsOf(channel, edit));
  channel.isBusy = false;
  channel.save();
  channel.wake();
}

function* stepsOf(channel: Channel, edit: Edit): Generator<void> {
  switch (edit.kind) {
    case 'emptyChannel':
      for (const [partition, offset] of edit.endOffsets.entries()) {
        const lane = channel.lanes[partition]!;
        // A forced election may have cut the log since the change was planned.
        yield* lane.discardingBelow(Math.min(offset, Math.max(lane.next, lane.partition.highWatermark)));
      }
      return;
    case 'rewindChannel':
      for (const [partition, offset] of edit.offsets.entries()) {
        if (offset === null) continue;
        const lane = channel.lanes[partition]!;
        // Retention may have moved the start since the change was planned. What is unfinished below it cannot be read afresh.
        const from = Math.max(offset, lane.partition.startOffset);
        // The cursor goes back first, so that a crash between two steps loses none of these messages.
        lane.moveBackTo(from);
        yield* lane.discarding(from, Infinity);
      }
      return;
    case 'requeueMessages':
      for (const entry of stillHeld(channel, edit.messages)) {
        // One that waits behind another of its key has no turn to be given.
        if (entry.state !== 'blocked') channel.requeue(entry, edit.delayMs);
        yield;
      }
      return;
    case 'discardMessages':
      for (const entry of stillHeld(channel, edit.messages))
        yield channel.laneOf(entry).retire(entry, 'gone');
  }
}

/** In log order, so that requeued messages of one key keep theirs. */
function* stillHeld(channel: Channel, messages: ChosenMessages): Generator<Entry> {
  for (const [partition, ranges] of messages.entries()) {
    for (const [from, to] of ranges) {
      for (let offset = from; offset < to; offset++) {
        const entry = channel.entryAt(partition, offset);
        if (entry) yield entry;
      }
    }
  }
}
