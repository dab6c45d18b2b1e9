/** What an operator can see of, and do to, the messages that a channel holds. */
import type { HeldMessage, HeldState } from '@/lib/model/channel';
import type { MessagePosition } from '@/lib/model/message';
import type { Channel } from './channel';
import type { Entry } from './entry';
import type { Lane } from './lane';
import { RecordFinder } from './record-finder';
import { messageId, parseMessageId } from './message-id';

const PREVIEW_BYTES = 1024;

interface Selection {
  which: HeldState;
  ids?: string[];
}

/** In log order. `blocked` lists the messages that others wait behind. */
export function listHeld(
  channel: Channel,
  { which, limit, after }: { which: HeldState; limit: number; after?: string },
): { messages: HeldMessage[]; total: number; next: string | null } {
  const last = after ? parseMessageId(after) : { partition: 0, offset: -1 };
  const total = which === 'blocked' ? countBlockers(channel) : channel.counts[which];
  const messages: HeldMessage[] = [];
  for (const lane of total > 0 ? channel.lanes.slice(last.partition) : []) {
    const reader = new RecordFinder(lane.partition, 1);
    for (const entry of lane.unfinished.between(
      lane.partition.id === last.partition ? last.offset + 1 : 0,
      Infinity,
    )) {
      if (!isHeld(entry, which)) continue;
      if (messages.length === limit) return { messages, total, next: messages.at(-1)?.id ?? null };
      messages.push(describe(entry, reader));
    }
  }
  return { messages, total, next: null };
}

export async function requeueHeld(channel: Channel, selection: Selection, delayMs: number): Promise<number> {
  const entries = select(channel, selection);
  for (const entry of entries) channel.requeue(entry, delayMs);
  await channel.topic.commit();
  return entries.length;
}

export async function discardHeld(channel: Channel, selection: Selection): Promise<number> {
  const entries = select(channel, selection);
  for (const entry of entries) entry.lane.retire(entry, 'gone');
  await channel.topic.commit();
  return entries.length;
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

/** In log order, so that requeued messages of one key keep theirs. */
function select({ lanes }: Channel, { which, ids }: Selection): Entry[] {
  const named = ids && [...new Set(ids.map((id) => id.toLowerCase()))].sort().map(parseMessageId);
  const entries = named
    ? named.map(({ partition, offset }) => lanes[partition]?.unfinished.get(offset))
    : lanes.flatMap((lane) => [...lane.unfinished.between(0, Infinity)]);
  return entries.filter((entry): entry is Entry => entry !== undefined && isHeld(entry, which));
}

/** A message that others wait behind is by turns in flight, deferred and ready. */
function isHeld(entry: Entry, which: HeldState): boolean {
  return which === 'blocked' ? blocking(entry) > 0 : entry.state === which;
}

function blocking(entry: Entry): number {
  const queue = entry.orderKey === null ? undefined : entry.lane.queues.get(entry.orderKey);
  return queue?.peekFront() === entry ? queue.length - 1 : 0;
}

function countBlockers({ lanes }: Channel): number {
  return lanes.flatMap((lane: Lane) => [...lane.queues.values()]).filter(({ length }) => length > 1).length;
}

function describe(entry: Entry, reader: RecordFinder): HeldMessage {
  const { offset, attempts, state, lastCause, lane } = entry;
  const { id: partition, leader, keptFrom, highWatermark } = lane.partition;
  const isReadable = leader !== null && offset >= keptFrom && offset < highWatermark;
  const record =
    isReadable && reader.seek(offset) === null && reader.record.offset === offset ? reader.record : null;
  // Copies, since a view would take its whole batch along to another thread.
  const preview = (bytes: Buffer | null | undefined): Uint8Array | null =>
    bytes ? new Uint8Array(bytes.subarray(0, PREVIEW_BYTES)) : null;
  return {
    id: messageId({ partition, offset }),
    partition,
    offset,
    attempts,
    atMs: state === 'ready' ? null : entry.atMs,
    lastCause,
    client: entry.holder?.options.client.id ?? null,
    blocking: blocking(entry),
    timestampMs: record?.timestampMs ?? null,
    key: preview(record?.key()),
    value: preview(record?.value()),
    valueBytes: record?.valueLength ?? null,
  };
}
