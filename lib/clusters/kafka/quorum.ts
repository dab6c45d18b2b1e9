import type { Quorum } from '@/lib/model/snapshot';
import { BrokerRefusal, checked } from './broker-errors';
import type { Brokers } from './brokers';
import { DescribeQuorum } from './schemas';

const FRESH_MS = 3000;
/** A voter fetches twice a second. */
const VOTER_SILENT_MS = 6000;
/** An election takes a few seconds, during which nobody answers. */
const LEADERLESS_AFTER_MS = 8000;
/** Kafka before 3.3 gives no times, so a voter counts as up while it is this few records behind. */
const VOTER_LAG = 20;

/** Follows the KRaft quorum. A broker passes the request on to the leader, and gives no answer while there is none. */
export class QuorumWatch {
  /** As in a snapshot. */
  quorum: Quorum | null | undefined = null;
  private askedAtMs = 0;
  private silentSinceMs: number | null = null;
  private asking: Promise<void> | null = null;

  constructor(private readonly brokers: Brokers) {}

  refresh(): Promise<void> | null {
    if (this.asking || Date.now() - this.askedAtMs < FRESH_MS) return null;
    this.askedAtMs = Date.now();
    return (this.asking = this.read()
      .catch((error: unknown) => this.noteFailure(error))
      .finally(() => (this.asking = null)));
  }

  private async read(): Promise<void> {
    const response = await this.brokers
      .answering('quorum')
      .call(DescribeQuorum, { topics: [{ name: '__cluster_metadata', partitions: [{ index: 0 }] }] });
    const { leaderId, highWatermark, voters } = checked(checked(response).topics[0]?.partitions[0]);
    // By the leader's own clock.
    const nowMs = Math.max(...voters.map(({ lastFetchMs }) => lastFetchMs));
    this.silentSinceMs = null;
    this.quorum = {
      leader: leaderId,
      voters: voters.map(({ id, endOffset, lastFetchMs }) => {
        const lag = endOffset < 0 ? null : Math.max(0, highWatermark - endOffset);
        const follows = nowMs < 0 ? (lag ?? Infinity) <= VOTER_LAG : nowMs - lastFetchMs < VOTER_SILENT_MS;
        return { id, up: id === leaderId || follows, lag };
      }),
    };
  }

  private noteFailure(error: unknown): void {
    const refusal = error instanceof BrokerRefusal ? error.code : null;
    if (refusal === 'unsupported') this.quorum = undefined;
    else if (refusal === 'forbidden') this.quorum = null;
    else if (this.quorum && Date.now() - (this.silentSinceMs ??= this.askedAtMs) >= LEADERLESS_AFTER_MS)
      this.quorum = { ...this.quorum, leader: null };
  }
}
