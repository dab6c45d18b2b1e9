import { takeTurns } from '@/lib/support/turns';
import type { Store, Table } from '../catalog/store';
import { VolumeFailure } from '../storage/volume';
import type { Node } from './node';
import { logsDirectory } from './replica';
import { topicIdOf } from './partition';

/** Removes the files of deleted topics and of moved replicas, once that change is durable. A node that is down does so when it is back. */
export class Purger {
  /** For each topic's id or partition's key, the nodes that may still have its files. Nothing else is ever removed. */
  private readonly deleted: Table<number[]>;
  /** The keys of moved replicas that wait for the next sweep. */
  private readonly moved: string[] = [];
  private readonly inTurn = takeTurns();

  constructor(
    private readonly store: Store,
    private readonly nodes: readonly Node[],
  ) {
    this.deleted = store.table('deletedTopics');
  }

  /** Resolves when the running nodes have removed the files. */
  async purgeTopic(topicId: string): Promise<void> {
    await this.doom(
      topicId,
      this.nodes.map(({ id }) => id),
    );
    for (const node of this.nodes) await this.removeFiles(node, [topicId]);
  }

  /** Replicas move by the thousand, and a sweep looks at all of a node's logs, so they share sweeps. */
  async purgeReplicas(partitionKey: string, nodeIds: number[]): Promise<void> {
    await this.doom(partitionKey, nodeIds);
    if (this.moved.push(partitionKey) > 1) return;
    await this.inTurn(async () => {
      const keys = this.moved.splice(0);
      await Promise.all(this.nodes.map((node) => this.removeFiles(node, keys)));
    });
  }

  nodesHolding(name: string): number[] {
    return this.deleted.get(name) ?? [];
  }

  /** For a node that has just started. */
  catchUp(node: Node): void {
    const names = [...this.deleted.keys()].filter((name) => this.nodesHolding(name).includes(node.id));
    if (names.length > 0) this.store.afterCommit(() => void this.removeFiles(node, names));
  }

  private doom(name: string, nodeIds: number[]): Promise<void> {
    this.deleted.set(name, [...new Set([...this.nodesHolding(name), ...nodeIds])]);
    return new Promise((resolve) => this.store.afterCommit(resolve));
  }

  private async removeFiles({ id, volume, directory }: Node, names: string[]): Promise<void> {
    const doomed = new Set(names.filter((name) => this.nodesHolding(name).includes(id)));
    if (!volume || doomed.size === 0) return;
    try {
      await volume.removeDirectories(
        logsDirectory(directory),
        (key) => doomed.has(key) || doomed.has(topicIdOf(key)),
      );
    } catch (error) {
      if (error instanceof VolumeFailure) return;
      throw error;
    }
    for (const name of doomed) {
      const remaining = this.nodesHolding(name).filter((other) => other !== id);
      if (remaining.length > 0) this.deleted.set(name, remaining);
      else this.deleted.delete(name);
    }
  }
}
