import type { Store, Table } from '../catalog/store';
import { VolumeFailure } from '../storage/volume';
import type { Node } from './node';
import { logsDirectory } from './replica';
import { topicIdOf } from './partition';

/** Removes the files of deleted topics and of moved replicas, once that change is durable. A node that is down does so when it is back. */
export class Purger {
  /** For each topic's id or partition's key, the nodes that may still have its files. Nothing else is ever removed. */
  private readonly deleted: Table<number[]>;

  constructor(
    private readonly store: Store,
    private readonly nodes: readonly Node[],
  ) {
    this.deleted = store.table('deletedTopics');
  }

  /** Resolves when the running nodes have removed the files. */
  async purge(name: string, nodeIds = this.nodes.map(({ id }) => id)): Promise<void> {
    this.deleted.set(name, [...new Set([...this.nodesHolding(name), ...nodeIds])]);
    await new Promise<void>((resolve) => this.store.afterCommit(resolve));
    for (const id of nodeIds) await this.removeFiles(this.nodes[id - 1]!, [name]);
  }

  nodesHolding(name: string): number[] {
    return this.deleted.get(name) ?? [];
  }

  /** For a node that has just started. */
  catchUp(node: Node): void {
    const names = [...this.deleted.keys()].filter((name) => this.nodesHolding(name).includes(node.id));
    if (names.length > 0) this.store.afterCommit(() => void this.removeFiles(node, names));
  }

  private async removeFiles({ id, volume, directory }: Node, names: string[]): Promise<void> {
    if (!volume) return;
    const doomed = new Set(names.filter((name) => this.nodesHolding(name).includes(id)));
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
