import type { Culprit } from '@/lib/model/connect';
import { Refusal } from '@/lib/support/refusal';
import type { ConnectCluster } from './connect-cluster';

const ONE_AT_A_TIME = { 'consumer.override.max.poll.records': '1' };

/**
 * Moves a failed sink past one message. Its commit may lie before good messages of the same batch, so it
 * first takes messages one at a time, which also proves that it fails on this one.
 */
export async function skipMessage(connect: ConnectCluster, name: string, culprit: Culprit): Promise<void> {
  const { topic, partition, offset, previousOffset } = culprit;
  const config = await connect.config(name);
  const standsAtIt = async (): Promise<boolean> => {
    const commit = (await connect.offsets(name)).find(
      (each) => each.partition.kafka_topic === topic && each.partition.kafka_partition === partition,
    );
    const next = Number(commit?.offset?.kafka_offset ?? -1);
    return next <= offset && (previousOffset === null || next > previousOffset);
  };

  await connect.turn(name, 'stop');
  try {
    let failedAgain: boolean;
    try {
      await connect.configure(name, { ...config, ...ONE_AT_A_TIME });
      await connect.turn(name, 'resume');
      failedAgain = await connect.until(name, async ({ tasks }) => {
        const failed = tasks.filter(({ state }) => state === 'FAILED').length;
        return failed > 0 && (failed === tasks.length || (await standsAtIt()));
      });
      await connect.turn(name, 'stop');
    } finally {
      await connect.configure(name, config);
    }
    if (!failedAgain || !(await standsAtIt()))
      throw new Refusal(
        'conflict',
        'This time it did not fail on that message, so nothing was skipped. Look at it again.',
      );
    await connect.setOffsets(name, [
      { partition: { kafka_topic: topic, kafka_partition: partition }, offset: { kafka_offset: offset + 1 } },
    ]);
  } finally {
    await connect.turn(name, 'resume');
  }
}
