/** Sends one batch of a copy, and keeps exact account of which of its messages were acknowledged. */
import { PartlyPublished } from '@/lib/clusters/partly-published';
import type { MessagePosition, StoredMessage } from '@/lib/model/message';
import { isRefusal, Refusal, type RefusalCode } from '@/lib/support/refusal';
import type { JobRecord } from './job-record';

type Landed = MessagePosition | null;
export type Publish = (messages: StoredMessage[]) => Promise<Landed[]>;

/** The destination objects to a message, and has written nothing that it did not acknowledge. */
const ABOUT_A_MESSAGE: RefusalCode[] = ['too_large', 'invalid_request', 'invalid_timestamp'];
/** It has written nothing either, but would refuse any message. */
const NOTHING_WRITTEN: RefusalCode[] = [
  'not_found',
  'forbidden',
  'unsupported',
  'not_enough_replicas',
  'partition_offline',
  'limit_reached',
];

export const idOf = ({ partition, offset }: MessagePosition): string => `${partition}:${offset}`;

/** A batch that is refused is sent in halves, and those in halves, until the message at fault stands alone. */
export async function sendBatch(
  record: JobRecord,
  messages: StoredMessage[],
  publish: Publish,
): Promise<void> {
  try {
    confirm(record, messages, await publish(messages));
  } catch (error) {
    const landed = error instanceof PartlyPublished ? error.landed : [];
    const cause = error instanceof PartlyPublished ? error.cause : error;
    confirm(record, messages, landed);
    const rest = messages.filter((_, index) => landed[index] === undefined);
    if (!isRefusal(cause) || !ABOUT_A_MESSAGE.includes(cause.code)) {
      record.unconfirmed = isRefusal(cause) && NOTHING_WRITTEN.includes(cause.code) ? 0 : rest.length;
      throw cause;
    }
    if (messages.length === 1) return refuse(record, messages[0]!, cause);
    const middle = Math.ceil(rest.length / 2);
    for (const half of [rest.slice(0, middle), rest.slice(middle)])
      if (half.length > 0) await sendBatch(record, half, publish);
  }
}

/** Leaves out the message that the destination refused. */
export function skipRefused(record: JobRecord): void {
  const { refused } = record;
  if (!refused) return;
  (record.settled ??= []).push(idOf({ partition: refused.partition, offset: Number(refused.offset) }));
  record.skipped = (record.skipped ?? 0) + 1;
  noteProblems(record, [
    `Skipped partition ${refused.partition}, offset ${refused.offset}: ${refused.reason}`,
  ]);
  record.refused = null;
}

const MAX_PROBLEMS = 50;

export function noteProblems(record: JobRecord, problems: string[]): void {
  record.problems = [...new Set([...record.problems, ...problems])].slice(0, MAX_PROBLEMS);
}

function refuse(record: JobRecord, { partition, offset }: StoredMessage, cause: Refusal): void {
  record.refused = { partition, offset: String(offset), reason: cause.message };
  if (record.skipsAll) return skipRefused(record);
  record.unconfirmed = 0;
  throw new Refusal(
    cause.code,
    `The destination refuses the message at partition ${partition}, offset ${offset}: ${cause.message}`,
  );
}

function confirm(record: JobRecord, messages: StoredMessage[], landed: (Landed | undefined)[]): void {
  const confirmed = messages.flatMap((message, index) =>
    landed[index] === undefined ? [] : [{ message, at: landed[index] }],
  );
  record.copied += confirmed.length;
  (record.settled ??= []).push(...confirmed.map(({ message }) => idOf(message)));
  if (!record.request.moveGroups) return;

  // Offsets differ in the copy. A group's place is wherever its first unread message landed.
  const partitions = new Set(confirmed.map(({ message }) => message.partition));
  for (const place of record.places) {
    if (place.copiedTo !== null || !partitions.has(place.partition)) continue;
    const first = confirmed.find(
      ({ message }) => message.partition === place.partition && message.offset >= place.committed,
    );
    place.copiedTo = first?.at?.offset ?? null;
  }
  for (const { at } of confirmed) if (at) record.copiedUpTo[at.partition] = at.offset + 1;
}
