/** What an operator can see of, and do to, the messages that a channel holds. */
import type { HeldMessage, HeldQuery, HeldState } from '@/lib/model/channel';
import type { MessagePosition } from '@/lib/model/message';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import { wallOffsetMs } from '../clock';
import { ExpandedBatch } from '../reading/expanded-batch';
import type { Partition } from '../replication/partition';
import type { Channel } from './channel';
import type { ChosenMessages } from './channel-host';
import type { Entry } from './entry';
import type { Lane } from './lane';
import { messageId, parseMessageId } from './message-id';

const PREVIEW_BYTES = 1024;

interface Selection {
  which: HeldState;
  ids?: string[];
  within?: ChosenMessages;
}

/** In log order. `blocked` lists the messages that others wait behind. */
export async function listHeld(
  channel: Channel,
  { which, limit, after, wholeFrom }: HeldQuery,
): Promise<{ messages: HeldMessage[]; total: number; next: string | null }> {
  const last = after ? parseMessageId(after) : { partition: 0, offset: -1 };
  const total = which === 'blocked' ? countBlockers(channel) : channel.counts[which];
  const messages: HeldMessage[] = [];
  const previews = new Previews(wholeFrom !== undefined);
  const { slices } = channel.topic.services;
  for (const entry of total > 0
    ? entriesFrom(channel, wholeFrom ?? { ...last, offset: last.offset + 1 })
    : []) {
    if (slices.isSpent) await slices.pause();
    if (!isHeld(channel, entry, which)) continue;
    if (messages.length === limit) return { messages, total, next: messages.at(-1)?.id ?? null };
    messages.push({
      ...describe(channel, entry),
      ...(await previews.of(channel.laneOf(entry).partition, entry.offset)),
    });
  }
  return { messages, total, next: null };
}

export async function chooseHeld(channel: Channel, selection: Selection): Promise<ChosenMessages> {
  const messages: ChosenMessages = channel.lanes.map(() => []);
  await channel.topic.services.slices.each(candidates(channel, selection), (entry) => {
    if (!isHeld(channel, entry, selection.which)) return;
    const ranges = messages[entry.partition]!;
    const last = ranges.at(-1);
    if (last?.[1] === entry.offset) last[1]++;
    else ranges.push([entry.offset, entry.offset + 1]);
  });
  return messages;
}

export function requeueHeld(channel: Channel, selection: Selection, delayMs: number): Promise<number> {
  return changeHeld(channel, selection, { kind: 'requeueMessages', delayMs });
}

export function discardHeld(channel: Channel, selection: Selection): Promise<number> {
  return changeHeld(channel, selection, { kind: 'discardMessages' });
}

export function fateOf(
  { lanes }: Channel,
  { partition, offset }: MessagePosition,
): HeldState | 'waiting' | 'passed' {
  const lane = lanes[partition]!;
  const state = lane.unfinished.get(offset)?.state;
  if (state === undefined || state === 'gone') return lane.isUnread(offset) ? 'waiting' : 'passed';
  return state === 'ready' ? 'waiting' : state;
}

/** Gives how many messages it chose. */
async function changeHeld(
  channel: Channel,
  selection: Selection,
  action: { kind: 'requeueMessages'; delayMs: number } | { kind: 'discardMessages' },
): Promise<number> {
  let count = 0;
  await channel.change(async () => {
    const messages = await chooseHeld(channel, selection);
    count = messages.flat().reduce((sum, [from, to]) => sum + to - from, 0);
    // After a crash, the change must find these messages as they are now.
    channel.save();
    return count > 0 ? { ...action, channel: channel.name, messages } : null;
  });
  return count;
}

/** In log order. */
function candidates(channel: Channel, { ids, within }: Selection): Iterable<Entry> {
  if (within) return entriesWithin(channel, within);
  if (!ids) return entriesFrom(channel, { partition: 0, offset: 0 });
  const positions = [...new Set(ids.map((id) => id.toLowerCase()))].sort().map(parseMessageId);
  return positions.flatMap(({ partition, offset }) => channel.entryAt(partition, offset) ?? []);
}

function* entriesWithin({ lanes }: Channel, chosen: ChosenMessages): Generator<Entry> {
  for (const { partition, unfinished } of lanes)
    for (const [from, to] of chosen[partition.id] ?? []) yield* unfinished.between(from, to);
}

function* entriesFrom({ lanes }: Channel, start: MessagePosition): Generator<Entry> {
  for (const { partition, unfinished } of lanes.slice(start.partition))
    yield* unfinished.between(partition.id === start.partition ? start.offset : 0, Infinity);
}

/** A message that others wait behind is by turns in flight, deferred and ready. */
function isHeld(channel: Channel, entry: Entry, which: HeldState): boolean {
  return which === 'blocked' ? blocking(channel, entry) > 0 : entry.state === which;
}

function blocking(channel: Channel, entry: Entry): number {
  const queue = entry.orderKey === null ? undefined : channel.laneOf(entry).queues.get(entry.orderKey);
  return queue?.peekFront() === entry ? queue.length - 1 : 0;
}

function countBlockers({ lanes }: Channel): number {
  return lanes.flatMap((lane: Lane) => [...lane.queues.values()]).filter(({ length }) => length > 1).length;
}

type Preview = Pick<HeldMessage, 'timestampMs' | 'key' | 'value' | 'valueBytes' | 'headers'>;

function describe(channel: Channel, entry: Entry): Omit<HeldMessage, keyof Preview> {
  const { partition, offset, attempts, state, lastCause, atMs } = entry;
  return {
    id: messageId(entry),
    partition,
    offset,
    attempts,
    atMs: state === 'ready' ? null : atMs && atMs + wallOffsetMs(channel.clock),
    lastCause,
    client: entry.holder?.options.client.id ?? null,
    blocking: blocking(channel, entry),
  };
}

/** Reads the start of each message. Neighbours share one read of their batch. */
class Previews {
  private readonly record = new RecordCursor();
  private open: { partition: Partition; batch: ExpandedBatch } | null = null;

  constructor(private readonly whole: boolean) {}

  async of(partition: Partition, offset: number): Promise<Preview> {
    const record = await this.find(partition, offset);
    // Copies, since a view would take its whole batch along to another thread.
    const start = (bytes: Uint8Array | null | undefined): Uint8Array | null =>
      bytes ? new Uint8Array(bytes.subarray(0, this.whole ? undefined : PREVIEW_BYTES)) : null;
    return {
      timestampMs: record?.timestampMs ?? null,
      key: start(record?.key()),
      value: start(record?.value()),
      valueBytes: record?.valueLength ?? null,
      ...(this.whole && {
        headers: record?.headers().map(({ name, value }) => ({ name, value: start(value) })),
      }),
    };
  }

  private async find(partition: Partition, offset: number): Promise<RecordCursor | null> {
    const { record } = this;
    if (!partition.leader || offset < partition.keptFrom || offset >= partition.highWatermark) return null;
    if (this.open?.partition !== partition || offset >= this.open.batch.to) {
      const batch = await ExpandedBatch.of(partition.read(offset, 1)[0]!, partition.topic.slices);
      this.open = { partition, batch };
      batch.openWith(record);
    }
    this.open.batch.approach(record, offset);
    while (record.offset < offset && record.next());
    return record.offset === offset ? record : null;
  }
}
