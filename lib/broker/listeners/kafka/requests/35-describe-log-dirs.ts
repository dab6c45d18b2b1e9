import { attempt } from '../errors';
import { handler } from '../handler';
import { selectPartitions } from '../lookups';
import { DescribeLogDirs } from '@/lib/wire/kafka/schemas/cluster';

export const describeLogDirs = handler(DescribeLogDirs, (request, context) =>
  attempt({}, () => {
    const { broker, guard, nodeId } = context;
    guard.requireCluster();
    const node = broker.controller.node(nodeId);
    const topics = selectPartitions(context, request.topics).map(({ name, partitions }) => ({
      name,
      partitions: partitions.flatMap(({ index, partition }) => {
        const log = partition?.replicas.find((replica) => replica.node === node)?.log;
        return log
          ? [
              {
                index,
                sizeBytes: log.sizeBytes,
                offsetLag: Math.max(0, partition.highWatermark - log.endOffset),
              },
            ]
          : [];
      }),
    }));
    return {
      directories: [
        {
          path: node.directory,
          topics: topics.filter(({ partitions }) => partitions.length > 0),
          totalBytes: node.space?.totalBytes,
          usableBytes: node.space?.freeBytes,
        },
      ],
    };
  }),
);
