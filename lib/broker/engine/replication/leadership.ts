import { fillers } from '@/lib/wire/records/batch';
import type { NewEvent } from '../events';
import { ignoringVolumeFailure } from '../storage/volume';
import type { EpochHistory } from './epoch-history';
import type { Replica } from './replica';

/** What the decisions need to know of their partition, and how they tell it. */
export interface ReplicatedLog {
  readonly replicas: readonly Replica[];
  readonly epochs: EpochHistory;
  readonly keptFrom: number;
  readonly highWatermark: number;
  readonly endOffset: number;
  report(event: NewEvent): void;
  /** Without all that lies above the high watermark, a leader would take a producer's retry for new. */
  hasReadableTail(replica: Replica): boolean;
  /** The leader, the ISR or the keys have changed, which must be durable before anything relies on it. */
  decided(): void;
  /** A leader has taken over after a time without one, and the log now ends where its copy does. */
  resumed(leader: Replica): void;
}

/**
 * Who leads a partition and who is in sync. While there is a leader, all in-sync replicas hold the
 * same batches, so any of them can take over as it is.
 */
export class Leadership {
  leader: Replica | null = null;

  constructor(
    private readonly partition: ReplicatedLog,
    /** Who led last, so that a restart that changes nothing reports nothing. */
    public lastLeaderId: number | null,
  ) {}

  get isr(): Replica[] {
    return this.partition.replicas.filter((replica) => replica.inSync);
  }

  /** The last in-sync replica stays in the ISR, as the only one known to hold everything. */
  remove(replica: Replica, reason: string): void {
    if (!replica.inSync || !this.leader) return;
    const successor = this.isr.find((other) => other !== replica);
    if (successor) {
      this.shrink(replica, reason);
      if (replica === this.leader) this.lead(successor, `node ${replica.node.id} ${reason}`);
    } else {
      this.leader = this.lastLeaderId = null;
      for (const other of this.partition.replicas) other.following = false;
      this.report('offline', replica, `Offline: node ${replica.node.id}, the last in sync, ${reason}.`);
    }
    this.partition.decided();
  }

  /** For a node that came back blank or stale: whatever the ISR says, it vouches for nothing. */
  distrust(replica: Replica): void {
    if (replica.inSync && this.isr.length > 1) this.shrink(replica, 'came back without its latest files');
  }

  removeIfLagging(replica: Replica): void {
    if (this.isr.some((other) => other.flushedEnd > replica.flushedEnd)) this.remove(replica, 'fell behind');
  }

  /** The high watermark may be an old checkpoint, so the start of the epoch must be reached too. */
  admitIfCaughtUp(replica: Replica): void {
    const { highWatermark, epochs } = this.partition;
    if (replica.inSync || !replica.following) return;
    if (replica.flushedEnd < Math.max(highWatermark, epochs.currentStart)) return;
    replica.inSync = true;
    this.report('isrExpand', replica, `Node ${replica.node.id} caught up and joined the ISR.`);
    this.partition.decided();
  }

  electPreferred(): boolean {
    const preferred = this.partition.replicas[0]!;
    if (!this.leader || this.leader === preferred || !preferred.inSync) return false;
    this.lead(preferred, 'it is the preferred replica');
    this.partition.decided();
    return true;
  }

  /** The longest in-sync log leads, unless damage has cut it short of what was acknowledged. */
  electAfterOutage(allowLoss: boolean): void {
    if (this.leader) return;
    const { replicas, highWatermark } = this.partition;
    const best = longest(this.isr, (replica) =>
      this.partition.hasReadableTail(replica) ? replica.log!.endOffset : undefined,
    );
    if (best && best.end >= highWatermark) return this.resume(best.replica, 'it is in sync');
    if (best && replicas.length === 1) return this.resumeWithHole(best.replica);
    if (allowLoss) this.force();
  }

  /** The running replica that would lose the least. */
  bestOutOfSync(): { replica: Replica; lost: number } | null {
    const { replicas, epochs, keptFrom, endOffset } = this.partition;
    const best = longest(replicas, (replica) =>
      ignoringVolumeFailure(() => replica.agreedEnd(epochs, keptFrom)),
    );
    return best && { replica: best.replica, lost: Math.max(0, endOffset - best.end) };
  }

  force(): void {
    const best = this.bestOutOfSync();
    if (!best) return;
    ignoringVolumeFailure(() => {
      best.replica.truncateToHistory(this.partition.epochs, this.partition.keptFrom);
      for (const replica of this.partition.replicas) replica.inSync = replica === best.replica;
      this.resume(best.replica, `the election was unclean, and lost ${best.lost} messages`);
    });
  }

  /** With a single copy, what is gone is gone. Its offsets are never used again. */
  private resumeWithHole(replica: Replica): void {
    const { highWatermark, epochs } = this.partition;
    const { endOffset } = replica.log!;
    this.report(
      'damage',
      replica,
      `Offsets ${endOffset} to ${highWatermark - 1} are lost: the only copy ends early.`,
    );
    replica.append(
      fillers(endOffset, highWatermark, (offset) => epochs.epochAt(offset)),
      Infinity,
    );
    this.resume(replica, 'it holds the only copy');
  }

  private resume(leader: Replica, reason: string): void {
    for (const replica of this.isr) {
      replica.following = replica.log?.endOffset === leader.log!.endOffset;
      if (!replica.following) this.shrink(replica, replica.log ? 'has a shorter log' : 'is down');
    }
    this.lead(leader, reason);
    this.partition.resumed(leader);
    this.partition.decided();
  }

  private lead(leader: Replica, reason: string): void {
    const { epochs } = this.partition;
    const { id } = leader.node;
    if (id !== this.lastLeaderId) this.report('election', leader, `Node ${id} leads, because ${reason}.`);
    this.leader = leader;
    this.lastLeaderId = id;
    epochs.begin(leader.log!.endOffset);
  }

  private shrink(replica: Replica, reason: string): void {
    replica.inSync = false;
    this.report('isrShrink', replica, `Node ${replica.node.id} left the ISR: it ${reason}.`);
  }

  private report(kind: NewEvent['kind'], replica: Replica, message: string): void {
    this.partition.report({ kind, node: replica.node.id, message });
  }
}

/** Among running replicas; the earlier wins a tie. */
function longest(
  replicas: readonly Replica[],
  endOf: (replica: Replica) => number | undefined,
): { replica: Replica; end: number } | null {
  let best: { replica: Replica; end: number } | null = null;
  for (const replica of replicas) {
    const end = replica.log ? endOf(replica) : undefined;
    if (end !== undefined && end > (best?.end ?? -1)) best = { replica, end };
  }
  return best;
}
