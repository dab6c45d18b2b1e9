import { describeMove } from '@/lib/broker/engine/topics/reassignments';
import { ListPartitionReassignments } from '@/lib/wire/kafka/schemas/reassignments';
import { handler } from '../handler';
import { selectPartitions } from '../lookups';

export const listPartitionReassignments = handler(ListPartitionReassignments, (request, context) => ({
  topics: selectPartitions(context, request.topics)
    .map(({ name, partitions }) => ({
      name,
      partitions: partitions.flatMap(({ index, partition }) =>
        partition?.reassigner.move ? { index, ...describeMove(partition) } : [],
      ),
    }))
    .filter(({ partitions }) => partitions.length > 0),
}));
