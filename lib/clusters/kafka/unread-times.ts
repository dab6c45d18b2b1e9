import { setTimeout as sleep } from 'node:timers/promises';
import type { GroupPartitionSnapshot, GroupSnapshot, TopicSnapshot } from '@/lib/model/snapshot';
import { splitBatches } from '@/lib/wire/records/batch';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import type { LogFacet } from '../cluster';

/** Each costs the cluster a fetch of one batch. A consumer that is stuck needs only one, ever. */
const READS_A_SAMPLE = 24;
const MARKER_HOPS = 4;
/** A topic that we may not read must not use up every round's reads. */
const RETRY_MS = 30_000;
const PATIENCE_MS = 500;

interface Unread {
  key: string;
  place: GroupPartitionSnapshot;
  offset: number;
  endOffset: number;
}

/** A record's time; or where reading stopped, having found only markers and aborted records; or that it failed. */
type Finding = { timestampMs: number } | { emptyUntil: number } | { retryAtMs: number };

/** Finds the time of the first record that each group has not read. The rest stay unknown, to be estimated. */
export class UnreadTimes {
  private known = new Map<string, Finding | null>();
  private reading: Promise<unknown> | null = null;

  constructor(private readonly log: LogFacet) {}

  async fill(groups: GroupSnapshot[], topics: TopicSnapshot[]): Promise<void> {
    const unread = listUnread(groups, topics);
    const before = this.known;
    const known = (this.known = new Map(unread.map(({ key }) => [key, before.get(key) ?? null])));
    const resumeAt = ({ key, offset, endOffset }: Unread): number | null => {
      const finding = known.get(key);
      if (!finding) return offset;
      if ('retryAtMs' in finding) return Date.now() < finding.retryAtMs ? null : offset;
      return 'emptyUntil' in finding && finding.emptyUntil < endOffset ? finding.emptyUntil : null;
    };
    // Commits that have stood still come first, then the furthest behind.
    const priority = ({ key, offset, endOffset }: Unread): number =>
      (before.has(key) ? 2 ** 52 : 0) + endOffset - offset;

    if (!this.reading) {
      const chosen = unread
        .filter((each) => resumeAt(each) !== null)
        .sort((a, b) => priority(b) - priority(a))
        .slice(0, READS_A_SAMPLE);
      const reads = chosen.map(async (each) => {
        const finding = await this.find(each, resumeAt(each)!).catch(() => ({
          retryAtMs: Date.now() + RETRY_MS,
        }));
        this.known.set(each.key, finding);
      });
      this.reading = Promise.allSettled(reads).finally(() => (this.reading = null));
      await Promise.race([this.reading, sleep(PATIENCE_MS, null, { ref: false })]);
    }
    for (const { key, place, endOffset } of unread) {
      const finding = known.get(key);
      if (finding && 'timestampMs' in finding) place.nextTimestampMs = finding.timestampMs;
      else if (finding && 'emptyUntil' in finding && finding.emptyUntil >= endOffset)
        place.nextTimestampMs = 'none';
    }
  }

  private async find({ place, endOffset }: Unread, from: number): Promise<Finding> {
    let offset = from;
    for (let hops = 0; hops < MARKER_HOPS && offset < endOffset; hops++) {
      const { batches, nextOffset } = await this.log.read(
        place.topic,
        place.partition,
        offset,
        hops === 0 ? 1 : 64 * 1024,
      );
      for (const batch of splitBatches(batches)) {
        for (const record = new RecordCursor().open(batch); record.next();) {
          if (record.offset >= offset) return { timestampMs: record.timestampMs };
        }
      }
      if (nextOffset === offset) break;
      offset = nextOffset;
    }
    return { emptyUntil: offset };
  }
}

function listUnread(groups: GroupSnapshot[], topics: TopicSnapshot[]): Unread[] {
  const partitionsOf = new Map(topics.map(({ name, partitions }) => [name, partitions]));
  return groups.flatMap(({ partitions }) =>
    partitions.flatMap((place) => {
      const { startOffset = null, endOffset = null } = partitionsOf.get(place.topic)?.[place.partition] ?? {};
      if (place.committed === null || endOffset === null) return [];
      const offset = Math.max(place.committed, startOffset ?? 0);
      return offset < endOffset
        ? [{ key: `${offset} ${place.partition} ${place.topic}`, place, offset, endOffset }]
        : [];
    }),
  );
}
