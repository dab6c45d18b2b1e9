import { createHash } from 'node:crypto';
import { isMarker, maxTimestamp, nextOffset } from '@/lib/wire/records/batch';
import type { RecordCursor } from '@/lib/wire/records/record-cursor';
import type { Log } from '../log/log';
import { visitRecords } from '../reading/visit-records';
import type { Partition } from '../replication/partition';
import { firstFrom } from '../reading/log-search';
import { durableLanes, unreadFrom } from '../topics/retention';
import type { Topic } from '../topics/topic';
import { rewritePartition, visitBatches } from './rewrite';
import { committed, isHidden } from '../reading/views';

/** A pass stops at this many keys, and the next goes on from there. */
const MAX_KEYS_A_PASS = 1_000_000;
const MAX_PLAIN_KEY_BYTES = 32;

/** Keeps the latest record of each key in one partition. What it knows is rebuilt after a restart. */
export class Compactor {
  /** Below this offset, no key stands twice in the logs that the last pass saw, but for `spared`. */
  private cleanTo = 0;
  private cleanBytes = 0;
  private logs: (Log | null)[] = [];
  /** Superseded messages that stayed because a channel has not finished them. */
  private spared = new Set<number>();
  /** Since that time, the tombstones below that offset have been all that is left of their keys. */
  private horizon: { offset: number; sinceMs: number } | null = null;

  constructor(
    private readonly topic: Topic,
    private readonly partition: Partition,
  ) {}

  async run(): Promise<void> {
    const { topic, partition } = this;
    if (!topic.settings.compacts) return;
    this.startOverIfLogsChanged();
    const nowMs = topic.clock.now();
    const expired = this.expiredHorizon(nowMs);
    const mapped = await this.mapKeys(await this.dirtyEnd(nowMs), nowMs);
    if (!mapped || (mapped.to === this.cleanTo && !expired)) return;

    // A channel that was rewound, or created in the past, has yet to read what was clean.
    if (unreadFrom(topic, partition) < mapped.to) return;

    if (partition.hasTransactions) {
      // A restart learns of transactions from the markers beyond its checkpoint, which must therefore lie past these.
      partition.saveProgress();
      await topic.store.commit();
    }
    const lanes = durableLanes(topic, partition);
    const spared = new Set<number>();
    let hasTombstones = false;
    const complete = await rewritePartition(partition, { from: 0, to: mapped.to }, (record, batch) => {
      const { offset } = record;
      if (offset >= mapped.to) return true;
      // Kafka's clients are told of an abort for as long as any replica may hold its messages, and look for its marker.
      if (isHidden(partition, batch)) return isMarker(batch) && partition.transactions.isAborted(batch);
      if (record.keyLength < 0) return true;
      if (this.spared.has(offset) || (mapped.latest.get(keyOf(record)) ?? -1) > offset) {
        if (lanes.some((lane) => offset >= lane.next || lane.unfinished.get(offset))) spared.add(offset);
        return spared.has(offset);
      }
      if (record.valueLength >= 0) return true;
      const stays = offset >= (expired?.offset ?? 0);
      hasTombstones ||= stays;
      return stays;
    });
    if (!complete) return;
    if (partition.replicas.every(({ log, following }, index) => following && log === this.logs[index]))
      await topic.slices.each(partition.transactions.forgettingAbortedBelow(mapped.to));
    this.cleanTo = mapped.to;
    this.cleanBytes = mapped.latest.size < MAX_KEYS_A_PASS ? this.bytesBelow(mapped.to) : 0;
    this.spared = spared;
    if (expired) this.horizon = null;
    // A tombstone must outlast the spared value that it ended.
    const offset = [...spared].reduce((lowest, each) => Math.min(lowest, each), mapped.to);
    if (hasTombstones || spared.size > 0) this.horizon ??= { offset, sinceMs: nowMs };
  }

  private bytesBelow(offset: number): number {
    const whole = this.partition.searchLog((log) => log.stretches.filter(({ to }) => to <= offset));
    return whole.reduce((sum, { segment }) => sum + (segment?.sizeBytes ?? 0), 0);
  }

  /** A replica that was away has missed passes. */
  private startOverIfLogsChanged(): void {
    const logs = this.partition.replicas.map(({ log, following }) => (following ? log : null));
    if (logs.length === this.logs.length && logs.every((log, index) => log === this.logs[index])) return;
    this.logs = logs;
    this.cleanTo = this.cleanBytes = 0;
    this.spared.clear();
    this.horizon = null;
  }

  /** No tombstone expires while a replica is away, which would keep the value that it ended. */
  private expiredHorizon(nowMs: number): { offset: number } | null {
    const { horizon } = this;
    const hasExpired = horizon && nowMs - horizon.sinceMs >= this.topic.settings.tombstoneRetentionMs;
    return hasExpired && !this.logs.includes(null) ? horizon : null;
  }

  /** How far to compact now. As in Kafka, the newest segment is left alone until it is old. */
  private async dirtyEnd(nowMs: number): Promise<number> {
    const { partition, topic } = this;
    const { segmentMs, maxCompactionLagMs, minDirtyRatio } = topic.settings;
    const unread = unreadFrom(topic, partition);
    const ageFrom = async (offset: number): Promise<number> => {
      const from = Math.max(offset, partition.startOffset);
      return from < unread
        ? nowMs - ((await firstFrom(partition, from, committed))?.timestampMs ?? nowMs)
        : 0;
    };
    if (
      (await ageFrom(partition.searchLog((log) => log.activeFrom))) >= Math.min(segmentMs, maxCompactionLagMs)
    ) {
      partition.rollIfBelow(unread);
    }
    const { sizeBytes, activeFrom } = partition.searchLog((log) => log);
    const isDue =
      sizeBytes - this.cleanBytes >= sizeBytes * minDirtyRatio ||
      (await ageFrom(this.cleanTo)) >= maxCompactionLagMs;
    return isDue ? Math.min(unread, activeFrom) : 0;
  }

  private async mapKeys(
    limit: number,
    nowMs: number,
  ): Promise<{ latest: Map<string, number>; to: number } | null> {
    const { partition } = this;
    const { minCompactionLagMs } = this.topic.settings;
    const latest = new Map<string, number>();
    let to = this.cleanTo;
    partition.checkOnline();
    const complete = await visitBatches(
      partition,
      partition.leader!,
      { from: to, to: limit },
      async (batch) => {
        if (minCompactionLagMs > 0 && maxTimestamp(batch) > nowMs - minCompactionLagMs) return 'stop';
        const isPassedOver = isHidden(partition, batch);
        await visitRecords(batch, this.topic.slices, (record) => {
          if (record.offset >= limit) return 'stop';
          if (record.keyLength >= 0 && !isPassedOver) latest.set(keyOf(record), record.offset);
        });
        to = Math.min(nextOffset(batch), limit);
        if (latest.size >= MAX_KEYS_A_PASS) return 'stop';
      },
    );
    return complete ? { latest, to } : null;
  }
}

/** Long keys are hashed to bound the map. A hash is longer than any plain key, so the two never meet. */
function keyOf(record: RecordCursor): string {
  const key = record.key()!;
  return key.length <= MAX_PLAIN_KEY_BYTES
    ? key.toString('latin1')
    : createHash('sha256').update(key).digest('base64');
}
