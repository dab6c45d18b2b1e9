import * as batches from '@/lib/wire/records/batch';
import { compress } from '@/lib/wire/records/compression';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import { nextTurn } from '../clock';
import type { Stretch } from '../log/log';
import type { Partition } from '../replication/partition';
import { readRepairing } from '../replication/repair';
import type { Replica } from '../replication/replica';

const READ_BYTES = 512 * 1024;

export type Keep = (record: RecordCursor) => boolean;

/** Reads a replica's batches with a pause after each piece. False when its log changed meanwhile. */
export async function visitBatches(
  partition: Partition,
  replica: Replica,
  { from, to }: Pick<Stretch, 'from' | 'to'>,
  visit: (batch: Buffer) => void | 'stop',
): Promise<boolean> {
  const { log } = replica;
  const revision = log?.revision;
  const isUnchanged = (): boolean => replica.following && replica.log === log && log?.revision === revision;
  for (
    let offset = from;
    (offset = Math.max(offset, partition.keptFrom)) < to;
    await nextTurn(partition.topic.clock)
  ) {
    const read = isUnchanged() && readRepairing(partition, replica, offset, to, READ_BYTES);
    if (!read) return false;
    if (read.some((batch) => visit(batch) === 'stop')) break;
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
  const epochAt = (offset: number): number => partition.epochs.epochAt(offset);
  const full = log.stretches.slice(0, -1).filter(({ from }) => from < range.to);
  for (const group of groupSmall(full, partition.topic.settings.segmentBytes)) {
    const { from } = group[0]!;
    const { to } = group.at(-1)!;
    if (to <= range.from) continue;
    const kept: Buffer[] = [];
    let next = from;
    let changed = group.length > 1;
    const complete = await visitBatches(partition, replica, { from, to }, (batch) => {
      const rest = batches.recordCount(batch) > 0 ? filterBatch(batch, keep) : null;
      changed ||= rest !== batch && batches.recordCount(batch) > 0;
      if (!rest) return;
      kept.push(...batches.fillers(next, batches.baseOffset(rest), epochAt), rest);
      next = batches.nextOffset(rest);
    });
    const isInPlace = group.every(({ segment, from }) => log.stretchAt(from).segment === segment);
    if (!complete || !isInPlace) return false;
    if (changed) log.replace(group, [...kept, ...batches.fillers(next, to, epochAt)]);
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
function filterBatch(batch: Buffer, keep: Keep): Buffer | null {
  const records: Buffer[] = [];
  for (const record = new RecordCursor().open(batch); record.next();) {
    if (keep(record)) records.push(record.bytes.subarray(record.recordStart, record.recordEnd));
  }
  if (records.length === batches.recordCount(batch)) return batch;
  if (records.length === 0) return null;
  const codec = batches.codec(batch);
  const body = codec === 0 ? records : [compress(codec, Buffer.concat(records))];
  const filtered = Buffer.concat([batch.subarray(0, batches.HEADER_BYTES), ...body]);
  filtered.writeInt32BE(records.length, batches.field.recordCount);
  return batches.seal(filtered);
}
