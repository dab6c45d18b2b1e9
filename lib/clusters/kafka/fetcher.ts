import { takeTurns } from '@/lib/support/turns';
import { Fetch } from '@/lib/wire/kafka/schemas/log';
import { checked } from './broker-errors';
import type { Link } from './link';
import { READ_COMMITTED } from './offsets';

/** Nothing waits for new messages, since a fetch asks for no least size. Some brokers give a tiered read this long. */
const MAX_WAIT_MS = 5000;
/** For this long after a quota was met, fetches go one at a time. */
const CAUTION_MS = 60_000;

export interface Aborted {
  producerId: number;
  firstOffset: number;
}

interface Fetched {
  records: Buffer;
  aborted: readonly Aborted[];
  throttledMs: number;
}

/**
 * Fetches over one connection. A broker that throttles a client answers with nothing, and then stops
 * reading the connection for a while, so requests that were sent meanwhile would time out.
 */
export class Fetcher {
  private mutedUntilMs = -Infinity;
  private readonly inTurn = takeTurns();

  constructor(private readonly link: Link) {}

  fetch(name: string, index: number, fetchOffset: number, maxBytes: number): Promise<Fetched> {
    const send = async (): Promise<Fetched> => {
      const mutedMs = this.mutedUntilMs - performance.now();
      if (mutedMs > 0) return { records: Buffer.alloc(0), aborted: [], throttledMs: mutedMs };
      const topics = [{ name, partitions: [{ index, fetchOffset, maxBytes }] }];
      const request = { maxWaitMs: MAX_WAIT_MS, maxBytes, isolationLevel: READ_COMMITTED, topics };
      const { throttleTimeMs: throttledMs, topics: answers } = checked(await this.link.call(Fetch, request));
      if (throttledMs > 0) this.mutedUntilMs = performance.now() + throttledMs;
      const answer =
        throttledMs > 0 && !answers[0]?.partitions[0] ? undefined : checked(answers[0]?.partitions[0]);
      return {
        records: answer?.records ?? Buffer.alloc(0),
        aborted: answer?.abortedTransactions ?? [],
        throttledMs,
      };
    };
    return performance.now() < this.mutedUntilMs + CAUTION_MS ? this.inTurn(send) : send();
  }
}
