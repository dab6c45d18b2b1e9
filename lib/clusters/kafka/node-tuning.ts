import { DescribeLogDirs } from '@/lib/wire/kafka/schemas/cluster';
import type { NodeTuningFacet } from '../admin-facets';
import { checked, errorName } from './broker-errors';
import type { Brokers } from './brokers';
import { alterNodeConfig } from './configs';

export function nodeTuningFacet(brokers: Brokers, onChanged: (node: number) => void): NodeTuningFacet {
  return {
    alter: (node, changes, options) =>
      alterNodeConfig(brokers.link(node, 'admin'), node, changes, options?.validateOnly).finally(() =>
        onChanged(node),
      ),

    async logDirectories(node) {
      const { directories } = checked(
        await brokers.link(node, 'details').call(DescribeLogDirs, { topics: null }),
      );
      return directories.map(({ path, errorCode, topics, totalBytes, usableBytes }) => {
        const replicas = topics.flatMap(({ partitions }) => partitions);
        const isOnline = errorCode === 0;
        return {
          path,
          problem: isOnline ? null : `It is offline (${errorName({ errorCode })}).`,
          replicas: isOnline ? replicas.length : null,
          storedBytes: isOnline ? replicas.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0) : null,
          freeBytes: usableBytes < 0 ? null : usableBytes,
          totalBytes: totalBytes < 0 ? null : totalBytes,
        };
      });
    },
  };
}
