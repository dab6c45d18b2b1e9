import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import type { Capacity } from '../capacity';
import { ChangeLog, commitOrDoubt } from '../catalog/change-log';
import { statePath } from '../catalog/state-file';
import type { StateStore } from '../catalog/state-store';
import type { Table } from '../catalog/store';
import { type Cancel, type Clock, every, waitAtMost } from '../clock';
import type { Events } from '../events';
import type { Disk } from '../storage/disk';
import { ignoringVolumeFailure } from '../storage/volume';
import type { TimeSlices } from '../time-slices';
import { Node } from './node';
import { type Partition, partitionKey } from './partition';
import { Purger } from './purger';

const TICK_MS = 250;
/** Counted in ticks, so that a pause of the whole process is not held against one node. */
const TICKS_UNTIL_LAGGING = 3000 / TICK_MS;
const START_PATIENCE_MS = 10_000;
const TICKS_BETWEEN_RETRIES = 2000 / TICK_MS;
const MAX_SLOWDOWN_MS = 60_000;

export interface ControllerOptions {
  clock: Clock;
  disk: Disk;
  slices: TimeSlices;
  capacity: Capacity;
  store: StateStore;
  events: Events;
  nodeDirectories: readonly string[];
  /** Those on the nodes' disks. */
  partitions: () => Iterable<Partition>;
}

type NodeChange =
  { kind: 'stop'; node: number } | { kind: 'forceElection'; topicId: string; partition: number };

/** Starts, stops and watches the nodes, and tells every partition what became of them. */
export class Controller {
  readonly nodes: readonly Node[];
  readonly purger: Purger;
  readonly changes: ChangeLog<NodeChange>;
  private readonly stopped: Table<true>;
  private readonly stalls = new Map<Node, { round: number; ticks: number }>();
  private readonly watchers = new Set<(node: Node) => void>();
  private ticks = 0;
  private closed = false;
  private stopTicking: Cancel = () => {};

  constructor(private readonly options: ControllerOptions) {
    const { store, nodeDirectories } = options;
    this.stopped = store.table('stoppedNodes');
    this.nodes = nodeDirectories.map(
      (directory, index) => new Node(index + 1, directory, options, (node, error) => this.fail(node, error)),
    );
    this.purger = new Purger(store, this.nodes);
    this.changes = new ChangeLog('nodeChanges', options, { apply: (change) => this.apply(change) });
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

  /** It cannot be written down first, since it may be the only node to write on. So its disk is tested first. */
  async start(id: number): Promise<void> {
    const node = this.node(id);
    if (node.isLeaving) await this.changes.whenIdle();
    if (node.up) return;
    const isHealthy = await waitAtMost(this.options.clock, START_PATIENCE_MS, node.probe());
    if (!isHealthy || !this.join(node)) {
      throw new Refusal(
        'unavailable',
        `Node ${id} cannot start. ${node.problem ?? 'Its disk does not answer.'}`,
      );
    }
    this.stopped.delete(String(id));
    await this.attachPartitions();
    await commitOrDoubt(this.options.store);
    if (!node.up)
      throw new Refusal('partial_failure', `Node ${id} started, and went down again. ${node.problem ?? ''}`);
  }

  stop(id: number): Promise<void> {
    return this.changes.make('nodes', () => ({ kind: 'stop', node: this.stoppable(id).id }));
  }

  slowDown(id: number, delayMs: number): void {
    if (!(delayMs >= 0 && delayMs <= MAX_SLOWDOWN_MS)) {
      throw new Refusal('invalid_request', `delayMs must be between 0 and ${MAX_SLOWDOWN_MS}.`);
    }
    this.node(id).slowDown(delayMs);
  }

  /** Gives how many partitions changed their leader. */
  async electPreferred(partitions: Iterable<Partition> = this.options.partitions()): Promise<number> {
    let moved = 0;
    await this.options.slices.each(
      partitions,
      ({ leadership }) => (moved += Number(leadership.electPreferred())),
    );
    // A new leader takes no write until it is saved, so this needs no entry in the change log.
    if (moved > 0) await commitOrDoubt(this.options.store);
    return moved;
  }

  async forceElection(partition: Partition, dryRun: boolean): Promise<{ node: number; lost: number }> {
    const { topic, id } = partition;
    let outcome = candidateOf(partition);
    if (dryRun) return outcome;
    await this.changes.make(partitionKey(topic.id, id), () => {
      outcome = candidateOf(partition);
      return { kind: 'forceElection', topicId: topic.id, partition: id };
    });
    return outcome;
  }

  /** Flushes every node. The store keeps its members, for the last commit. */
  flushAll(): void {
    this.closed = true;
    this.stopTicking();
    for (const node of this.nodes) node.volume?.close();
  }

  private async apply(change: NodeChange): Promise<void> {
    if (change.kind === 'stop') return this.shutDown(this.stoppable(change.node));
    for (const partition of this.options.partitions()) {
      if (partition.topic.id !== change.topicId || partition.id !== change.partition) continue;
      candidateOf(partition);
      partition.leadership.force();
      partition.checkOnline();
    }
  }

  private stoppable(id: number): Node {
    const node = this.node(id);
    if (this.running.some((other) => other !== node)) return node;
    throw new Refusal(
      'conflict',
      `No other node is running, so node ${id} cannot be stopped. Start another first.`,
    );
  }

  /** Partitions that have another in-sync replica are handed over a few at a time, so that clients are served meanwhile. */
  private async shutDown(node: Node): Promise<void> {
    const { slices, partitions } = this.options;
    node.isLeaving = node.up;
    await slices.each(partitions(), (partition) => {
      if (partition.leadership.isr.some((replica) => replica.node !== node))
        partition.detach(node, 'was stopped');
    });
    await slices.each(node.volume?.writingBack() ?? []);
    this.stopped.set(String(node.id), true);
    node.volume?.close();
    if (node.up) this.takeOut(node, 'was stopped', `Node ${node.id} was stopped.`);
    node.problem = null;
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
    this.purger.catchUp(node);
    this.options.store.afterCommit(() => this.checkDisk(node));
  }

  private async retry(node: Node): Promise<void> {
    if ((await node.probe()) && !this.isStopped(node) && this.join(node)) await this.attachPartitions();
  }

  /** Gives whether the node is up. */
  private join(node: Node): boolean {
    if (node.up || this.closed) return node.up;
    this.open(node);
    if (!node.up) return false;
    this.options.events.record({ kind: 'nodeUp', node: node.id, message: `Node ${node.id} started.` });
    for (const watcher of this.watchers) watcher(node);
    return true;
  }

  private attachPartitions(): Promise<void> {
    return this.options.slices.each(this.options.partitions(), (partition) => partition.attach());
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

  private tick(): void {
    const isRetryTick = ++this.ticks % TICKS_BETWEEN_RETRIES === 0;
    for (const node of this.nodes) {
      if (node.up) this.checkOn(node);
      else if (isRetryTick && !this.isStopped(node) && !node.isProbing) void this.retry(node);
    }
  }

  private checkDisk(node: Node): void {
    const stateBytes = this.options.store.sizeOfCopyOn(node);
    if (stateBytes === 0) return;
    ignoringVolumeFailure(() =>
      node.volume!.use((disk) => {
        // Open files take writes even after their directory is gone.
        if (disk.size(statePath(node.directory)) === null) throw new Error('Its directory has disappeared.');
        node.checkSpace(stateBytes);
      }),
    );
  }

  private checkOn(node: Node): void {
    const volume = node.volume!;
    this.checkDisk(node);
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

/** The node that a forced election would choose, and how many messages that would lose. */
function candidateOf({ leader, leadership }: Partition): { node: number; lost: number } {
  if (leader) throw new Refusal('conflict', `The partition is online, led by node ${leader.node.id}.`);
  const best = leadership.bestOutOfSync();
  if (!best)
    throw new Refusal('unavailable', 'None of the partition’s replicas is running. Start one first.');
  return { node: best.replica.node.id, lost: best.lost };
}
