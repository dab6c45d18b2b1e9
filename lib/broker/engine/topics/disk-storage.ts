import type { Store } from '../catalog/store';
import type { Controller } from '../replication/controller';
import type { Node } from '../replication/node';
import type { TopicStorage } from './topic-host';

/** Durable topics: on the nodes, with their cursors in the store. */
export class DiskStorage implements TopicStorage {
  private turn = 0;

  constructor(
    readonly store: Store,
    private readonly controller: Controller,
  ) {}

  node(id: number): Node {
    return this.controller.node(id);
  }

  /** Leadership goes round the nodes. A partition that needs only some of them gets running ones. */
  place(replicas: number): number[] {
    const { nodes, running } = this.controller;
    const pool = running.length >= replicas ? running : nodes;
    const first = this.turn++;
    return Array.from({ length: replicas }, (_, index) => pool[(first + index) % pool.length]!.id);
  }

  noteGrowth(): void {}

  purge(topicId: string): Promise<void> {
    return this.controller.purger.purgeTopic(topicId);
  }
}
