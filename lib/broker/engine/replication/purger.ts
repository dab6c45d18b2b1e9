import { join } from 'node:path';
import type { Store, Table } from '../catalog/store';
import { VolumeFailure } from '../storage/volume';
import type { Node } from './node';
import { logsDirectory } from './replica';

/** Removes the files of deleted topics, once their deletion is durable. A node that is down does so when it is back. */
export class Purger {
  /** For each deleted topic, the nodes that may still have its files. Nothing else is ever removed. */
  private readonly deleted: Table<number[]>;

  constructor(
    private readonly store: Store,
    private readonly nodes: readonly Node[],
  ) {
    this.deleted = store.table('deletedTopics');
  }

  /** Resolves when the running nodes have removed the files. */
  async purge(topicId: string): Promise<void> {
    this.deleted.set(
      topicId,
      this.nodes.map(({ id }) => id),
    );
    await new Promise<void>((resolve) => this.store.afterCommit(resolve));
    for (const node of this.nodes) await this.removeFiles(node, [topicId]);
  }

  /** For a node that has just started. */
  catchUp(node: Node): void {
    const topicIds = [...this.deleted.keys()];
    if (topicIds.length > 0) this.store.afterCommit(() => void this.removeFiles(node, topicIds));
  }

  private async removeFiles({ id, volume, directory }: Node, topicIds: string[]): Promise<void> {
    if (!volume) return;
    const logs = logsDirectory(directory);
    const doomed = new Set(topicIds);
    try {
      const names = volume.use((disk) => disk.list(logs)).filter((name) => doomed.has(name.split('-')[0]!));
      await volume.removeDirectories(names.map((name) => join(logs, name)));
    } catch (error) {
      if (error instanceof VolumeFailure) return;
      throw error;
    }
    for (const topicId of topicIds) {
      const remaining = this.deleted.get(topicId)?.filter((other) => other !== id) ?? [];
      if (remaining.length > 0) this.deleted.set(topicId, remaining);
      else this.deleted.delete(topicId);
    }
  }
}
