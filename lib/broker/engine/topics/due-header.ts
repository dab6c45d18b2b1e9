import type { Header } from '@/lib/model/message';
import type { RecordCursor } from '@/lib/wire/records/record-cursor';

/** A deferred message carries the time from which channels deliver it, in milliseconds since 1970. */
const DUE_HEADER = 'sluice-due';

export function dueHeader(dueMs: number): Header {
  return { name: DUE_HEADER, value: Buffer.from(String(dueMs)) };
}

/** 0 for a message that is not deferred. */
export function dueTime(record: RecordCursor): number {
  if (record.headerCount === 0) return 0;
  const value = record.headers().findLast(({ name }) => name === DUE_HEADER)?.value;
  const dueMs = value ? Number(value.toString()) : 0;
  return Number.isSafeInteger(dueMs) ? dueMs : 0;
}
