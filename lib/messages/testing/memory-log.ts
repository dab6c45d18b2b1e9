import type { LogFacet } from '@/lib/clusters/cluster';
import type { MessageFilter } from '@/lib/model/api/messages';
import type { FormatSettings } from '@/lib/model/formats';
import { Refusal } from '@/lib/support/refusal';
import { fillers, nextOffset, place } from '@/lib/wire/records/batch';
import { BatchBuilder, type NewRecord } from '@/lib/wire/records/batch-builder';
import { readMessages } from '@/lib/wire/records/record-cursor';
import { partitionOf, topicOf } from '@/lib/model/testing/snapshots';
import type { LogReader } from '../reader';
import type { ObservedTopic } from '../selection';
import { runHere } from '../tasks';

/** One topic's partitions as real record batches, with whatever gaps a test puts between them. */
export class MemoryLog implements LogFacet {
  readonly partitions: Buffer[][];
  startOffset = 0;
  topicId = 'first';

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

  reader(filter: MessageFilter = {}, formats: FormatSettings = {}): LogReader {
    return { log: this, lens: { formats, topic: 't', filter }, run: runHere };
  }

  get topic(): ObservedTopic {
    const partitions = this.partitions.map((_, id) => partitionOf(id, this.endOf(id)));
    return { snapshot: topicOf('t', partitions), groups: [] };
  }

  identify: LogFacet['identify'] = () => Promise.resolve(this.topicId);

  ranges: LogFacet['ranges'] = () =>
    Promise.resolve(
      this.partitions.map((_, partition) => ({
        partition,
        startOffset: this.startOffset,
        endOffset: this.endOf(partition),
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
