import type { LogFacet } from '@/lib/clusters/cluster';
import type { MessageFilter } from '@/lib/model/api/messages';
import type { FormatSettings } from '@/lib/model/formats';
import { Refusal } from '@/lib/support/refusal';
import { fillers, nextOffset, place } from '@/lib/wire/records/batch';
import { BatchBuilder, type NewRecord } from '@/lib/wire/records/batch-builder';
import { readMessages } from '@/lib/wire/records/record-cursor';
import { TopicReader } from '../reader';
import { runHere } from '../tasks';

/** Reads the topic `t` on this thread. */
export function testReader(
  log: LogFacet,
  { filter = {} as MessageFilter, formats = {} as FormatSettings, partitions = 1 } = {},
): TopicReader {
  const outline = {
    partitions: Array.from({ length: partitions }, (_, id) => id),
    bytesPerMessage: null,
    commitsOf: () => undefined,
    oldestUnfinishedOf: () => undefined,
  };
  return new TopicReader({
    asker: { user: 'test', grants: [{ role: 'reader' }] },
    source: { cluster: 'c', topic: 't', formats, log: () => log, outline: () => outline },
    filter,
    workers: { quick: runHere, bulk: runHere },
    lane: 'bulk',
  });
}

/** One topic's partitions as real record batches, with whatever gaps a test puts between them. */
export class MemoryLog implements LogFacet {
  readonly partitions: Buffer[][];
  startOffset = 0;
  topicId = 'first';
  /** Offsets of the first partition that lie behind an open transaction. */
  heldBack = 0;

  constructor(partitions = 1) {
    this.partitions = Array.from({ length: partitions }, () => []);
  }

  append(partition: number, records: Partial<NewRecord>[]): void {
    const builder = new BatchBuilder();
    for (const record of records)
      builder.add({ timestampMs: 0, key: null, value: null, headers: [], ...record });
    this.partitions[partition]!.push(place(Buffer.from(builder.finish()), this.endOf(partition), 0));
  }

  /** As compaction leaves it: offsets with no records. */
  skip(partition: number, offsets: number): void {
    const end = this.endOf(partition);
    this.partitions[partition]!.push(...fillers(end, end + offsets, () => 0));
  }

  reader(filter: MessageFilter = {}, formats: FormatSettings = {}): TopicReader {
    return testReader(this, { filter, formats, partitions: this.partitions.length });
  }

  identify: LogFacet['identify'] = () => Promise.resolve(this.topicId);

  ranges: LogFacet['ranges'] = () =>
    Promise.resolve(
      this.partitions.map((_, partition) => ({
        partition,
        startOffset: this.startOffset,
        endOffset: this.endOf(partition),
        heldBack: partition === 0 ? this.heldBack : 0,
      })),
    );

  offsetAt: LogFacet['offsetAt'] = (_, partition, timestampMs) => {
    const messages = readMessages(partition, Buffer.concat(this.partitions[partition]!));
    return Promise.resolve(
      messages.find((message) => message.timestampMs >= timestampMs)?.offset ?? this.endOf(partition),
    );
  };

  read: LogFacet['read'] = (_, partition, offset, maxBytes) => {
    if (offset < this.startOffset) return Promise.reject(new Refusal('offset_out_of_range', 'It is gone.'));
    let sizeBytes = 0;
    const batches = this.partitions[partition]!.filter((batch) => nextOffset(batch) > offset).filter(
      (batch, index) => (sizeBytes += batch.length) <= maxBytes || index === 0,
    );
    const last = batches.at(-1);
    return Promise.resolve({ batches: Buffer.concat(batches), nextOffset: last ? nextOffset(last) : offset });
  };

  waitBeyond: LogFacet['waitBeyond'] = () => Promise.resolve();

  private endOf(partition: number): number {
    const last = this.partitions[partition]!.at(-1);
    return last ? nextOffset(last) : 0;
  }
}
