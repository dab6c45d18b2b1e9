import { join } from 'node:path';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import { statePath } from '../catalog/state-file';
import type { StateStore } from '../catalog/state-store';
import type { Table } from '../catalog/store';
import { type Cancel, type Clock, every, sleep } from '../clock';
import type { Events } from '../events';
import type { Disk } from '../storage/disk';
import { ignoringVolumeFailure } from '../storage/volume';
import { Node } from './node';
import type { Partition } from './partition';
import { logsDirectory } from './replica';

const TICK_MS = 250;
/** Counted in ticks, so that a pause of the whole process is not held against one node. */
const TICKS_UNTIL_LAGGING = 3000 / TICK_MS;
const START_PATIENCE_MS = 10_000;
const TICKS_BETWEEN_RETRIES = 2000 / TICK_MS;
const MAX_SLOWDOWN_MS = 60_000;

export interface ControllerOptions {
  clock: Clock;
  disk: Disk;
  store: StateStore;
  events: Events;
  nodeDirectories: readonly string[];
  /** Those on the nodes' disks. */
  partitions: () => Iterable<Partition>;
}

/** Starts, stops and watches the nodes, and tells every partition what became of them. */
export class Controller {
  readonly nodes: readonly Node[];
  private readonly stopped: Table<true>;
  /** For each deleted topic, the nodes that may still have its files. Nothing else is ever purged. */
  private readonly deleted: Table<number[]>;
  private readonly stalls = new Map<Node, { round: number; ticks: number }>();
  private readonly watchers = new Set<(node: Node) => void>();
  private ticks = 0;
  private closed = false;
  private stopTicking: Cancel = () => {};

  constructor(private readonly options: ControllerOptions) {
    const { clock, disk, store, nodeDirectories } = options;
    this.stopped = store.table('stoppedNodes');
    this.deleted = store.table('deletedTopics');
    this.nodes = nodeDirectories.map(
      (directory, index) =>
        new Node(index + 1, directory, clock, disk, (node, error) => this.fail(node, error)),
    );
  }

  get running(): Node[] {
    return this.nodes.filter((node) => node.up);
  }

  node(id: number): Node {
    const node = this.nodes[id - 1];
    if (!node)
      throw new Refusal('not_found', `There is no node ${id}. Nodes are numbered 1 to ${this.nodes.length}.`);
    return node;
  }

  /** Calls the watcher when a node has gone down or come up. */
  watch(watcher: (node: Node) => void): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }

  /** Opens every node that no operator has stopped. */
  begin(distrusted: ReadonlySet<number>): void {
    for (const node of this.nodes) if (!this.isStopped(node)) this.open(node);
    for (const partition of this.options.partitions()) partition.attach((node) => distrusted.has(node.id));
    this.stopTicking = every(this.options.clock, TICK_MS, () => this.tick());
  }

  async start(id: number): Promise<void> {
    const node = this.node(id);
    this.stopped.delete(String(id));
    if (!node.up) await Promise.race([this.rejoin(node), sleep(this.options.clock, START_PATIENCE_MS)]);
    await this.options.store.commit();
    if (!node.up)
      throw new Refusal(
        'unavailable',
        `Node ${id} cannot start. ${node.problem ?? 'Its disk does not answer.'}`,
      );
  }

  async stop(id: number): Promise<void> {
    const node = this.node(id);
    if (!this.running.some((other) => other !== node)) {
      throw new Refusal(
        'conflict',
        `No other node is running, so node ${id} cannot be stopped. Start another first.`,
      );
    }
    this.stopped.set(String(id), true);
    node.volume?.close();
    if (node.up) this.takeOut(node, 'was stopped', `Node ${id} was stopped.`);
    node.problem = null;
    await this.options.store.commit();
  }

  slowDown(id: number, delayMs: number): void {
    if (!(delayMs >= 0 && delayMs <= MAX_SLOWDOWN_MS)) {
      throw new Refusal('invalid_request', `delayMs must be between 0 and ${MAX_SLOWDOWN_MS}.`);
    }
    this.node(id).slowDown(delayMs);
  }

  /** Gives how many partitions changed their leader. */
  async electPreferred(partitions: Iterable<Partition> = this.options.partitions()): Promise<number> {
    const moved = [...partitions].filter(({ leadership }) => leadership.electPreferred());
    await this.options.store.commit();
    return moved.length;
  }

  async forceElection(partition: Partition, dryRun: boolean): Promise<{ node: number; lost: number }> {
    if (partition.leader)
      throw new Refusal('conflict', `The partition is online, led by node ${partition.leader.node.id}.`);
    const best = partition.leadership.bestOutOfSync();
    if (!best)
      throw new Refusal('unavailable', 'None of the partition’s replicas is running. Start one first.');
    if (!dryRun) {
      partition.leadership.force();
      await this.options.store.commit();
      partition.checkOnline();
    }
    return { node: best.replica.node.id, lost: best.lost };
  }

  /** Removes a deleted topic's files once its deletion is durable; a node that is down does so later. */
  purge(topicId: string, partitions: readonly Partition[]): void {
    this.deleted.set(
      topicId,
      this.nodes.map(({ id }) => id),
    );
    this.options.store.afterCommit(() => {
      for (const { log } of partitions.flatMap(({ replicas }) => replicas))
        ignoringVolumeFailure(() => log?.remove());
      for (const node of this.running) this.removeDeletedFiles(node, [topicId]);
    });
  }

  /** Flushes every node. The store keeps its members, for the last commit. */
  flushAll(): void {
    this.closed = true;
    this.stopTicking();
    for (const node of this.nodes) node.volume?.close();
  }

  private isStopped(node: Node): boolean {
    return this.stopped.get(String(node.id)) === true;
  }

  private open(node: Node): void {
    try {
      node.open();
    } catch (error) {
      node.problem = messageOf(error);
      return node.close();
    }
    this.options.store.join(node);
    const topicIds = [...this.deleted.entries()].map(([topicId]) => topicId);
    this.options.store.afterCommit(() => this.removeDeletedFiles(node, topicIds));
  }

  private async rejoin(node: Node): Promise<void> {
    const isHealthy = await node.probe();
    if (!isHealthy || node.up || this.isStopped(node) || this.closed) return;
    this.open(node);
    if (!node.up) return;
    this.options.events.record({ kind: 'nodeUp', node: node.id, message: `Node ${node.id} started.` });
    for (const partition of this.options.partitions()) partition.attach();
    for (const watcher of this.watchers) watcher(node);
  }

  private fail(node: Node, error: unknown): void {
    if (!node.up) return;
    node.problem = messageOf(error);
    this.takeOut(node, 'failed', `Node ${node.id} was taken out. ${node.problem}`);
  }

  private takeOut(node: Node, reason: string, message: string): void {
    node.close();
    this.options.store.leave(node);
    this.options.events.record({ kind: 'nodeDown', node: node.id, message });
    for (const partition of this.options.partitions()) partition.detach(node, reason);
    for (const watcher of this.watchers) watcher(node);
  }

  private removeDeletedFiles({ id, volume, directory }: Node, topicIds: string[]): void {
    if (!volume || topicIds.length === 0) return;
    const logs = logsDirectory(directory);
    ignoringVolumeFailure(() => {
      const names = volume.use((disk) => disk.list(logs));
      for (const topicId of topicIds) {
        for (const name of names) if (name.startsWith(topicId)) volume.removeDirectory(join(logs, name));
        const remaining = this.deleted.get(topicId)?.filter((other) => other !== id) ?? [];
        if (remaining.length > 0) this.deleted.set(topicId, remaining);
        else this.deleted.delete(topicId);
      }
    });
  }

  private tick(): void {
    const isRetryTick = ++this.ticks % TICKS_BETWEEN_RETRIES === 0;
    for (const node of this.nodes) {
      if (node.up) this.checkOn(node);
      else if (isRetryTick && !this.isStopped(node) && !node.isProbing) void this.rejoin(node);
    }
  }

  private checkOn(node: Node): void {
    const volume = node.volume!;
    if (this.options.store.hasCopyOn(node)) {
      ignoringVolumeFailure(() =>
        volume.use((disk) => {
          // Open files take writes even after their directory is gone.
          if (disk.size(statePath(node.directory)) === null)
            throw new Error('Its directory has disappeared.');
          node.measureSpace();
        }),
      );
    }
    const last = this.stalls.get(node);
    const ticks = volume.flushing && last?.round === volume.roundsFlushed ? last.ticks + 1 : 0;
    this.stalls.set(node, { round: volume.roundsFlushed, ticks });
    if (ticks < TICKS_UNTIL_LAGGING) return;
    for (const { replicas, leadership } of this.options.partitions()) {
      const replica = replicas.find((candidate) => candidate.node === node);
      if (replica) leadership.removeIfLagging(replica);
    }
  }
}
