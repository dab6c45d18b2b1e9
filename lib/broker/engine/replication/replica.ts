import { join } from 'node:path';
import { leaderEpoch } from '@/lib/wire/records/batch';
import { Log } from '../log/log';
import { ignoringVolumeFailure } from '../storage/volume';
import type { EpochHistory } from './epoch-history';
import type { Node } from './node';

export function logsDirectory(nodeDirectory: string): string {
  return join(nodeDirectory, 'logs');
}

export function logDirectory(nodeDirectory: string, partitionKey: string): string {
  return join(logsDirectory(nodeDirectory), partitionKey);
}

/** A partition's copy on one node. */
export class Replica {
  /** Null while the node is down. */
  log: Log | null = null;
  /** Its log equals the leader's, and takes each new batch together with it. */
  following = false;
  /** The offset up to which the log is known to be durable. */
  flushedEnd = 0;
  /** Whether this run has seen the log, without which `flushedEnd` is unknown. */
  wasAttached = false;
  /** Changes when the log is cut or let go, which voids the flushes still under way. */
  private term = 0;

  constructor(
    readonly node: Node,
    private readonly partitionKey: string,
    public inSync: boolean,
    private readonly onFlushed: (replica: Replica) => void,
  ) {}

  attach(keptFrom: number): void {
    const { volume, directory, isLeaving } = this.node;
    if (!volume || isLeaving) return;
    ignoringVolumeFailure(() => {
      const log = new Log(volume, logDirectory(directory, this.partitionKey), keptFrom);
      // After a failed flush the page cache still shows bytes that the disk may never get.
      if (this.wasAttached) log.truncate(this.flushedEnd);
      log.dropBelow(keptFrom);
      this.log = log;
      this.flushedEnd = log.endOffset;
      this.wasAttached = true;
    });
  }

  detach(): void {
    this.log = null;
    this.following = false;
    this.term++;
  }

  append(batches: readonly Buffer[], segmentBytes: number): void {
    const log = this.log!;
    ignoringVolumeFailure(() => batches.forEach((batch) => log.append(batch, segmentBytes)));
    const { term } = this;
    const { endOffset } = log;
    this.node.volume!.afterFlush(() => {
      if (term !== this.term) return;
      this.flushedEnd = Math.max(this.flushedEnd, endOffset);
      this.onFlushed(this);
    });
  }

  /** Where the log stops agreeing with the partition's history, going by its last batch's epoch. */
  agreedEnd(epochs: EpochHistory, keptFrom: number): number {
    const log = this.log!;
    for (let end = log.endOffset; end > keptFrom;) {
      const [last] = log.read(end - 1, end, 1);
      if (last && leaderEpoch(last) === epochs.epochAt(end - 1)) return end;
      const epochEnd = last ? epochs.endOf(leaderEpoch(last), end).endOffset : end;
      // A last batch that is unreadable, or of an epoch that cannot be, vouches for nothing near it.
      end = epochEnd < end ? epochEnd : log.stretchAt(end - 1).from;
    }
    return keptFrom;
  }

  /** Cuts off what a former leader wrote and the partition never kept. */
  truncateToHistory(epochs: EpochHistory, keptFrom: number): void {
    const log = this.log!;
    const agreedEnd = this.agreedEnd(epochs, keptFrom);
    if (agreedEnd < log.endOffset) {
      this.term++;
      log.truncate(agreedEnd);
      this.flushedEnd = log.endOffset;
    }
    log.dropBelow(keptFrom);
    this.flushedEnd = Math.max(this.flushedEnd, keptFrom);
  }
}
