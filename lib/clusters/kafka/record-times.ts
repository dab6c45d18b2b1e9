import { setTimeout as sleep } from 'node:timers/promises';
import { firstUnreadRecords, lastReadRecords, type LogOf, type WantedTime } from '@/lib/model/record-times';
import type { GroupSnapshot, TopicSnapshot } from '@/lib/model/snapshot';
import { splitBatches } from '@/lib/wire/records/batch';
import { RecordCursor } from '@/lib/wire/records/record-cursor';
import type { KafkaLog } from './kafka-log';

/** Each costs the cluster a fetch of one batch. A consumer that is stuck needs only one, ever. */
const READS_A_SAMPLE = 24;
const MARKER_HOPS = 4;
/** A topic that we may not read must not use up every round's reads. */
const RETRY_MS = 30_000;
const PATIENCE_MS = 500;

type Wanted = WantedTime & { key: string };

/** A record's time; or where reading stopped, having found only markers and aborted records; or that it failed. */
type Outcome = { offset: number; timestampMs: number } | { emptyUntil: number } | { retryAtMs: number };

/** Reads the times of the records at which groups stand, a few each sample. The rest stay unknown, to be estimated. */
export class RecordTimes {
  private known = new Map<string, Outcome | null>();
  private reading: Promise<unknown> | null = null;

  constructor(private readonly log: Pick<KafkaLog, 'read'>) {}

  async fill(groups: GroupSnapshot[], topics: TopicSnapshot[]): Promise<void> {
    const partitionsOf = new Map(topics.map(({ name, partitions }) => [name, partitions]));
    const logOf: LogOf = ({ topic, partition }) => partitionsOf.get(topic)?.[partition];
    const readable = groups.filter(({ problem }) => !problem);
    const unread = readable.flatMap((group) => Array.from(firstUnreadRecords(group, logOf), withKey));
    this.setNextTimes(unread);
    const lastRead = readable.flatMap((group) =>
      Array.from(lastReadRecords(group, logOf, Date.now()), withKey),
    );
    await this.readSome([...unread, ...lastRead]);
    this.setNextTimes(unread);
    for (const { key, place } of lastRead) {
      const outcome = this.known.get(key);
      if (outcome && 'timestampMs' in outcome) place.lastTimestampMs = outcome.timestampMs;
    }
  }

  private setNextTimes(unread: Wanted[]): void {
    for (const { key, place, endOffset } of unread) {
      const outcome = this.known.get(key);
      if (outcome && 'timestampMs' in outcome)
        [place.nextOffset, place.nextTimestampMs] = [outcome.offset, outcome.timestampMs];
      else if (outcome && 'emptyUntil' in outcome && outcome.emptyUntil >= endOffset)
        place.nextTimestampMs = 'none';
    }
  }

  private async readSome(wanted: Wanted[]): Promise<void> {
    const before = this.known;
    this.known = new Map(wanted.map(({ key }) => [key, before.get(key) ?? null]));
    if (this.reading) return;
    // Commits that have stood still come first, then the furthest behind.
    const priority = ({ key, offset, endOffset }: Wanted): number =>
      (before.has(key) ? 2 ** 52 : 0) + endOffset - offset;
    const reads = wanted
      .filter((each) => this.resumeAt(each) !== null)
      .sort((a, b) => priority(b) - priority(a))
      .slice(0, READS_A_SAMPLE)
      .map(async (each) => {
        const outcome = await this.find(each, this.resumeAt(each)!).catch(() => ({
          retryAtMs: Date.now() + RETRY_MS,
        }));
        this.known.set(each.key, outcome);
      });
    this.reading = Promise.allSettled(reads).finally(() => (this.reading = null));
    await Promise.race([this.reading, sleep(PATIENCE_MS, null, { ref: false })]);
  }

  /** Null when there is nothing more to read for it just now. */
  private resumeAt({ key, offset, endOffset }: Wanted): number | null {
    const outcome = this.known.get(key);
    if (!outcome) return offset;
    if ('retryAtMs' in outcome) return Date.now() < outcome.retryAtMs ? null : offset;
    return 'emptyUntil' in outcome && outcome.emptyUntil < endOffset ? outcome.emptyUntil : null;
  }

  private async find({ place, endOffset }: Wanted, from: number): Promise<Outcome> {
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
          if (record.offset >= offset) return { offset: record.offset, timestampMs: record.timestampMs };
        }
      }
      if (nextOffset === offset) break;
      offset = nextOffset;
    }
    return { emptyUntil: offset };
  }
}

function withKey({ place, offset, endOffset }: WantedTime): Wanted {
  return { place, offset, endOffset, key: `${offset} ${place.partition} ${place.topic}` };
}
