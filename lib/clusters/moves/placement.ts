/** Where replicas lie, kept up to date while a plan changes that. */

export interface PlacedNode {
  id: number;
  rack: string | null;
  /** It may be given replicas. */
  open: boolean;
}

export interface PlacedPartition {
  topic: string;
  partition: number;
  /** The preferred leader comes first. */
  replicas: number[];
  isr: number[];
  sizeBytes: number;
}

export interface Load {
  bytes: number;
  replicas: number;
  /** Of how many partitions it is the preferred leader. */
  leaders: number;
}

export type LoadedNode = PlacedNode & Load;

export class Placement {
  readonly nodes: Map<number, LoadedNode>;
  readonly open: LoadedNode[];
  /** Copies, whose `replicas` change. */
  readonly partitions: PlacedPartition[];
  /** Of an open node, if all were alike. */
  readonly mean: Load;

  constructor(nodes: PlacedNode[], partitions: PlacedPartition[]) {
    this.nodes = new Map(
      nodes.map(({ id, rack, open }) => [id, { id, rack, open, bytes: 0, replicas: 0, leaders: 0 }]),
    );
    this.open = [...this.nodes.values()].filter(({ open }) => open);
    this.partitions = partitions.map((partition) => ({ ...partition }));
    for (const partition of this.partitions) this.count(partition, 1);
    const meanOf = (figure: keyof Load): number =>
      this.open.reduce((sum, node) => sum + node[figure], 0) / this.open.length;
    this.mean = { bytes: meanOf('bytes'), replicas: meanOf('replicas'), leaders: meanOf('leaders') };
  }

  node(id: number): LoadedNode {
    return this.nodes.get(id)!;
  }

  loads(): Map<number, Load> {
    return new Map(
      [...this.nodes].map(([id, { bytes, replicas, leaders }]) => [id, { bytes, replicas, leaders }]),
    );
  }

  assign(partition: PlacedPartition, replicas: number[]): void {
    this.count(partition, -1);
    partition.replicas = replicas;
    this.count(partition, 1);
  }

  replace(partition: PlacedPartition, from: number, to: number): void {
    this.assign(
      partition,
      partition.replicas.map((id) => (id === from ? to : id)),
    );
  }

  /** How many of these share a rack with the node. A node without a rack shares with none. */
  rackMates({ id, rack }: PlacedNode, replicas: number[]): number {
    let mates = 0;
    if (rack !== null)
      for (const other of replicas) if (other !== id && this.node(other).rack === rack) mates++;
    return mates;
  }

  racksOf(replicas: number[]): number {
    return new Set(replicas.map((id) => this.node(id).rack ?? id)).size;
  }

  /** Bytes and replicas count alike. */
  burden({ bytes, replicas }: Load): number {
    return bytes / (this.mean.bytes || 1) + replicas / (this.mean.replicas || 1);
  }

  private count({ replicas, sizeBytes }: PlacedPartition, sign: 1 | -1): void {
    for (const id of replicas) {
      const node = this.node(id);
      node.bytes += sign * sizeBytes;
      node.replicas += sign;
    }
    this.node(replicas[0]!).leaders += sign;
  }
}
