import type { Node } from '../replication/node';
import type { Topic } from './topic';

/** Says what to empty: the largest topic on the node, and the channel that keeps the most of it. */
export function explainFullDisk(node: Node, topics: Iterable<Topic>): string {
  const bytesOnNode = ({ partitions }: Topic): number =>
    partitions.reduce(
      (sum, { replicas }) => sum + (replicas.find((replica) => replica.node === node)?.log?.sizeBytes ?? 0),
      0,
    );
  const [largest] = [...topics]
    .map((topic) => ({ topic, bytes: bytesOnNode(topic) }))
    .sort((a, b) => b.bytes - a.bytes);
  const reason = `The disk of node ${node.id} is nearly full.`;
  if (!largest?.bytes) return `${reason} Free some space on it.`;

  const { topic, bytes } = largest;
  const [slowest] = [...topic.channels].filter(({ depth }) => depth > 0).sort((a, b) => b.depth - a.depth);
  const holder = slowest ? `, and its channel ${slowest.name} has ${slowest.depth} messages waiting` : '';
  return `${reason} Topic ${topic.name} takes the most, ${Math.ceil(bytes / 1024 ** 2)} MiB${holder}. Empty it, or free some space.`;
}
