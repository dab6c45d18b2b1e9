import type { ClusterEvent } from '@/lib/model/snapshot';
import type { Clock } from './clock';

const KEPT_EVENTS = 1000;
/** One node's stop may touch thousands of partitions, and must not push everything else out. */
const MAX_OF_A_KIND_A_SECOND = 100;

export type NewEvent = Pick<ClusterEvent, 'kind' | 'message'> &
  Partial<Pick<ClusterEvent, 'node' | 'topic' | 'partition'>>;

/** The latest elections, ISR changes and repairs. */
export class Events {
  readonly latest: ClusterEvent[] = [];
  private sequence = 0;
  private second = 0;
  private readonly countsThisSecond = new Map<ClusterEvent['kind'], number>();

  constructor(private readonly clock: Clock) {}

  record(event: NewEvent): void {
    const atMs = this.clock.now();
    if (Math.floor(atMs / 1000) !== this.second) this.countsThisSecond.clear();
    this.second = Math.floor(atMs / 1000);
    const count = (this.countsThisSecond.get(event.kind) ?? 0) + 1;
    this.countsThisSecond.set(event.kind, count);
    if (count > MAX_OF_A_KIND_A_SECOND + 1) return;

    const shown =
      count > MAX_OF_A_KIND_A_SECOND
        ? { kind: event.kind, message: 'The same happened to further partitions, which are not listed.' }
        : event;
    this.latest.push({ sequence: ++this.sequence, atMs, node: null, topic: null, partition: null, ...shown });
    if (this.latest.length > KEPT_EVENTS) this.latest.shift();
  }
}
