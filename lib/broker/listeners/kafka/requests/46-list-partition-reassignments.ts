import { ListPartitionReassignments } from '@/lib/wire/kafka/schemas/reassignments';
import { handler } from '../handler';
import { selectPartitions } from '../lookups';

export const listPartitionReassignments = handler(ListPartitionReassignments, (request, context) => ({
  topics: selectPartitions(context, request.topics)
    .map(({ name, partitions }) => ({
      name,
      partitions: partitions.flatMap(({ index, partition }) => {
        if (!partition?.reassigner.move) return [];
        const { nodes, adding, removing } = partition.reassigner;
        return { index, replicas: nodes, adding, removing };
      }),
    }))
    .filter(({ partitions }) => partitions.length > 0),
}));
