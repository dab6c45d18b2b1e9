import { totalBytes } from '@/lib/support/bytes';
import * as batches from '@/lib/wire/records/batch';
import { compressAsync } from '@/lib/wire/records/compression';
import type { RecordCursor } from '@/lib/wire/records/record-cursor';
import { visitRecords } from '../reading/visit-records';
import type { Stretch } from '../log/log';
import type { Partition } from '../replication/partition';
import { readRepairing } from '../replication/repair';
import type { Replica } from '../replication/replica';
import type { TimeSlices } from '../time-slices';

const READ_BYTES = 512 * 1024;

export type Keep = (record: RecordCursor, batch: Buffer) => boolean;

/** Reads a replica's batches with a pause after each piece. False when its log changed meanwhile. */
export async function visitBatches(
  partition: Partition,
  replica: Replica,
  { from, to }: Pick<Stretch, 'from' | 'to'>,
  visit: (batch: Buffer) => Promise<void | 'stop'>,
): Promise<boolean> {
  const { log } = replica;
  const revision = log?.revision;
  const isUnchanged = (): boolean => replica.following && replica.log === log && log?.revision === revision;
  for (
    let offset = from;
    (offset = Math.max(offset, partition.keptFrom)) < to;
    await partition.topic.slices.pause()
  ) {
    const read = isUnchanged() && readRepairing(partition, replica, offset, to, READ_BYTES);
    if (!read) return false;
    for (const batch of read) if ((await visit(batch)) === 'stop') return isUnchanged();
    offset = batches.nextOffset(read.at(-1)!);
  }
  return isUnchanged();
}

/**
 * Rewrites the full segments between two offsets, on every replica that follows the leader, without
 * the records that need not stay, and merges those that have become small. False when it gave up.
 */
export async function rewritePartition(
  partition: Partition,
  range: Pick<Stretch, 'from' | 'to'>,
  keep: Keep,
): Promise<boolean> {
  for (const replica of partition.replicas.filter(({ following }) => following)) {
    replica.log?.rollIfBelow(range.to);
    if (!(await rewriteReplica(partition, replica, range, keep))) return false;
  }
  partition.topic.recent.forget(partition);
  return true;
}

async function rewriteReplica(
  partition: Partition,
  replica: Replica,
  range: Pick<Stretch, 'from' | 'to'>,
  keep: Keep,
): Promise<boolean> {
  const { log } = replica;
  if (!log) return false;
  const { slices } = partition.topic;
  const epochAt = (offset: number): number => partition.epochs.epochAt(offset);
  const full = log.stretches.slice(0, -1).filter(({ from }) => from < range.to);
  for (const group of groupSmall(full, partition.topic.settings.segmentBytes)) {
    const { from } = group[0]!;
    const { to } = group.at(-1)!;
    if (to <= range.from) continue;
    const kept: Buffer[] = [];
    let next = from;
    let changed = group.length > 1;
    const complete = await visitBatches(partition, replica, { from, to }, async (batch) => {
      const rest = batches.recordCount(batch) > 0 ? await filterBatch(batch, keep, slices) : null;
      changed ||= rest !== batch && batches.recordCount(batch) > 0;
      if (!rest) return;
      kept.push(...batches.fillers(next, batches.baseOffset(rest), epochAt), rest);
      next = batches.nextOffset(rest);
    });
    const { revision } = log;
    const isInPlace = (): boolean =>
      replica.log === log &&
      log.revision === revision &&
      group.every(({ segment, from }) => log.stretchAt(from).segment === segment);
    if (!complete || !isInPlace()) return false;
    if (!changed) continue;
    kept.push(...batches.fillers(next, to, epochAt));
    const segments = group.map(({ segment }) => segment!);
    // The new file stands beside the old one for a moment, and must not reach into the disk's reserve.
    if (!replica.node.takeRoom(totalBytes(kept)) || !(await log.merge(segments, kept, slices, isInPlace)))
      return false;
  }
  return true;
}

function groupSmall(stretches: readonly Stretch[], segmentBytes: number): Stretch[][] {
  const groups: Stretch[][] = [];
  let bytes = Infinity;
  for (const stretch of stretches) {
    bytes += stretch.segment!.sizeBytes;
    if (bytes <= segmentBytes) {
      groups.at(-1)!.push(stretch);
    } else {
      groups.push([stretch]);
      bytes = stretch.segment!.sizeBytes;
    }
  }
  return groups;
}

/** The batch keeps its offsets, producer and codec. Null when no record stays. */
async function filterBatch(batch: Buffer, keep: Keep, slices: TimeSlices): Promise<Buffer | null> {
  const spans: [start: number, end: number][] = [];
  let count = 0;
  const { bytes } = await visitRecords(batch, slices, (record) => {
    if (!keep(record, batch)) return;
    count++;
    const last = spans.at(-1);
    if (last?.[1] === record.recordStart) last[1] = record.recordEnd;
    else spans.push([record.recordStart, record.recordEnd]);
  });
  if (count === batches.recordCount(batch)) return batch;
  if (count === 0) return null;
  const records = spans.map(([start, end]) => bytes.subarray(start, end));
  const codec = batches.codec(batch);
  const body = codec === 0 ? records : [await compressAsync(codec, Buffer.concat(records))];
  const filtered = Buffer.concat([batch.subarray(0, batches.HEADER_BYTES), ...body]);
  filtered.writeInt32BE(count, batches.field.recordCount);
  return batches.seal(filtered);
}
