import type { MessagePosition } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';

/** The 16 hex digits that NSQ clients see: four of partition, and twelve of offset. */
export function messageId({ partition, offset }: MessagePosition): string {
  return partition.toString(16).padStart(4, '0') + offset.toString(16).padStart(12, '0');
}

export function parseMessageId(id: string): MessagePosition {
  if (!/^[\da-f]{16}$/i.test(id)) throw new Refusal('invalid_request', 'A message id is 16 hex digits.');
  return { partition: parseInt(id.slice(0, 4), 16), offset: parseInt(id.slice(4), 16) };
}
