import type { Partition } from './partition';

/** Lists of nodes, each with its preferred leader first. */
export interface Move {
  from: number[];
  to: number[];
}

/** Moves a partition to other nodes. The new replicas join the old, which go once all of the new are in sync. */
export class Reassigner {
  constructor(
    private readonly partition: Partition,
    public move: Move | null,
  ) {}

  /** Replicas that are only passing through do not count. */
  get replicationFactor(): number {
    const { move } = this;
    return move ? Math.min(move.from.length, move.to.length) : this.partition.replicas.length;
  }

  get adding(): number[] {
    return this.move?.to.filter((node) => !this.move!.from.includes(node)) ?? [];
  }

  get removing(): number[] {
    return this.nodes.filter((node) => this.move && !this.move.to.includes(node));
  }

  get nodes(): number[] {
    return this.partition.replicas.map(({ node }) => node.id);
  }

  /** Takes the place of any move that is under way. */
  begin(to: number[]): void {
    const { partition } = this;
    this.move = { from: this.move?.from ?? this.nodes, to };
    partition.replicas = [...new Set([...to, ...this.nodes])].map(
      (id) => partition.replicas.find(({ node }) => node.id === id) ?? partition.newReplica(id, false),
    );
    partition.decided();
    partition.attach();
  }

  /** As a chore, since one save may let thousands of moves finish. */
  *finishing(): Generator<void> {
    yield;
    this.finishIfCaughtUp();
  }

  private finishIfCaughtUp(): void {
    const { partition, move } = this;
    if (!move || !partition.leader || partition.isDeciding) return;
    const staying = partition.replicas.slice(0, move.to.length);
    const leaving = partition.replicas.slice(move.to.length);
    const inSync = staying.filter((replica) => replica.inSync);
    const isReady = staying.every((replica) => replica.inSync || move.from.includes(replica.node.id));
    // As in Kafka, an old replica that is down holds nothing up, unless the rest would be too few to take writes.
    const needed = Math.min(partition.topic.settings.minInSyncReplicas, staying.length);
    if (!isReady || (leaving.length > 0 && inSync.length < needed)) return;

    for (const replica of leaving) partition.detach(replica.node, 'was reassigned');
    partition.replicas = staying;
    this.move = null;
    partition.decided();
    if (leaving.length > 0)
      partition.topic.purgeReplicas(
        partition.key,
        leaving.map(({ node }) => node.id),
      );
  }
}
