import type { Header } from '@/lib/model/message';
import type { RecordCursor } from '@/lib/wire/records/record-cursor';
import type { Clock } from '../clock';

/** A deferred message carries the time from which channels deliver it, in milliseconds since 1970. */
const DUE_HEADER = 'sluice-due';

export function dueHeader(dueMs: number): Header {
  return { name: DUE_HEADER, value: Buffer.from(String(dueMs)) };
}

/** By the steady clock. 0 for a message that is not deferred. */
export function dueTime(record: RecordCursor, clock: Clock): number {
  if (record.headerCount === 0) return 0;
  const value = record.headers().findLast(({ name }) => name === DUE_HEADER)?.value;
  const dueMs = value ? Number(value.toString()) : 0;
  if (!Number.isSafeInteger(dueMs) || dueMs <= 0) return 0;
  // If the clock was set back since the publish, the message still waits no longer than its delay.
  return clock.steadyNow() + dueMs - Math.max(clock.now(), record.timestampMs);
}
