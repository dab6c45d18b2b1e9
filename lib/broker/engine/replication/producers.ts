import { Refusal } from '@/lib/support/refusal';
import { baseOffset, field, isMarker, nextOffset, producerEpoch, producerId } from '@/lib/wire/records/batch';

/** Kafka's clients keep at most five requests in flight. */
const REMEMBERED_BATCHES = 5;
const MAX_PRODUCERS = 2000;
const EXPIRY_MS = 24 * 3600_000;
const SEQUENCES = 2 ** 31;

export interface Written {
  sequence: number;
  offset: number;
  count: number;
}

export interface ProducerRecord {
  id: number;
  epoch: number;
  lastWriteMs: number;
  batches: Written[];
}

/** What one partition remembers of its idempotent producers, so that a retry is written once. */
export class Producers {
  /** The least recently active come first. */
  private readonly byId: Map<number, ProducerRecord>;

  constructor(records: ProducerRecord[]) {
    this.byId = new Map(records.map((record) => [record.id, record]));
  }

  /** Gives the earlier write when the batch repeats one, and refuses it when it is out of turn. */
  check(batch: Buffer): Written | undefined {
    const producer = this.byId.get(producerId(batch));
    if (!producer || isMarker(batch)) return;
    const { epoch, sequence, count } = identify(batch);
    if (epoch < producer.epoch) {
      throw new Refusal('stale_producer_epoch', 'A newer instance of this producer has written here.');
    }
    const known = epoch === producer.epoch ? producer.batches : [];
    const repeated = known.find((written) => written.sequence === sequence && written.count === count);
    const last = known.at(-1);
    const expected = last ? (last.sequence + last.count) % SEQUENCES : 0;
    if (repeated || sequence === expected) return repeated;
    throw new Refusal(
      'out_of_order_sequence',
      `Expected sequence ${expected} from this producer, not ${sequence}.`,
    );
  }

  /** Takes a batch that has its offsets. */
  note(batch: Buffer, nowMs: number): void {
    const id = producerId(batch);
    if (id < 0) return;
    const { epoch, sequence, count } = identify(batch);
    const known = this.byId.get(id);
    // A marker has no sequence, but one with a new epoch shuts the old one out.
    if (isMarker(batch) && epoch <= (known?.epoch ?? Infinity)) return;
    const batches = known?.epoch === epoch ? known.batches.slice(1 - REMEMBERED_BATCHES) : [];
    if (!isMarker(batch)) batches.push({ sequence, count, offset: baseOffset(batch) });
    this.byId.delete(id);
    this.byId.set(id, { id, epoch, lastWriteMs: nowMs, batches });
    for (const oldest of this.byId.values()) {
      if (this.byId.size <= MAX_PRODUCERS && nowMs - oldest.lastWriteMs < EXPIRY_MS) break;
      this.byId.delete(oldest.id);
    }
  }

  forgetFrom(offset: number): void {
    for (const producer of this.byId.values()) {
      producer.batches = producer.batches.filter((written) => written.offset < offset);
      if (producer.batches.length === 0) this.byId.delete(producer.id);
    }
  }

  describe(): (Omit<ProducerRecord, 'batches'> & { lastSequence: number })[] {
    return this.toRecords().map(({ batches, ...producer }) => {
      const last = batches.at(-1);
      return { ...producer, lastSequence: last ? (last.sequence + last.count - 1) % SEQUENCES : -1 };
    });
  }

  toRecords(): ProducerRecord[] {
    return [...this.byId.values()];
  }
}

function identify(batch: Buffer): { epoch: number; sequence: number; count: number } {
  return {
    epoch: producerEpoch(batch),
    sequence: batch.readInt32BE(field.baseSequence),
    count: nextOffset(batch) - baseOffset(batch),
  };
}
