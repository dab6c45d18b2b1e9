import assert from 'node:assert/strict';
import type { MessagePosition, StoredMessage } from '@/lib/model/message';

/** A write that was answered with neither a success nor a definite refusal may or may not be there. */
type Outcome = { offset: number } | 'refused' | 'unknown';

/** What the clients of a simulation were told and have seen. Values are numbers, in order of sending. */
export class Ledger {
  readonly delivered = new Set<number>();
  private readonly writes: { place: string; outcome: Outcome }[] = [];
  private readonly seen = new Map<string, number>();

  send(topic: string, partition: number): number {
    return this.writes.push({ place: `${topic}/${partition}`, outcome: 'unknown' }) - 1;
  }

  answer(value: number, outcome: Outcome): void {
    this.writes[value]!.outcome = outcome;
  }

  observe(topic: string, { partition, offset }: MessagePosition, value: number): void {
    const position = `${topic}/${partition}@${offset}`;
    assert.equal(this.seen.get(position) ?? value, value, `Readers saw two values at ${position}.`);
    this.seen.set(position, value);
  }

  acknowledgedIn(topic: string): number[] {
    return this.writes.flatMap(({ place, outcome }, value) =>
      place.startsWith(`${topic}/`) && typeof outcome === 'object' ? [value] : [],
    );
  }

  /** Checks a partition's final contents against all that was promised and seen. */
  audit(topic: string, partition: number, messages: StoredMessage[]): void {
    const place = `${topic}/${partition}`;
    const offsets = new Map<number, number>();
    let previous = -1;
    for (const message of messages) {
      const value = valueOf(message.value);
      assert(value > previous, `${place} has ${value} after ${previous}: repeated or out of order.`);
      this.observe(topic, message, value);
      offsets.set((previous = value), message.offset);
    }
    for (const [value, { place: written, outcome }] of this.writes.entries()) {
      if (written !== place || outcome === 'unknown') continue;
      if (outcome === 'refused') assert(!offsets.has(value), `${place} holds ${value}, which was refused.`);
      else
        assert.equal(offsets.get(value), outcome.offset, `${place} lost ${value}, which was acknowledged.`);
    }
    for (const [position, value] of this.seen) {
      assert(!position.startsWith(`${place}@`) || offsets.has(value), `${position} was read, and then lost.`);
    }
  }
}

export function valueOf(bytes: Uint8Array | string | null): number {
  return parseInt(String(bytes));
}
