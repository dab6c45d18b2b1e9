import type { Broker } from '@/lib/broker/engine/broker';
import type { Partition } from '@/lib/broker/engine/replication/partition';
import { attemptAsync, errorCodes, KafkaError, type Wording } from '../errors';
import { handler } from '../handler';
import { selectPartitions } from '../lookups';
import { ElectLeaders } from '@/lib/wire/kafka/schemas/cluster';

const PREFERRED = 0;
const UNCLEAN = 1;
const wording: Wording = { unavailable: 'ELIGIBLE_LEADERS_NOT_AVAILABLE' };

export const electLeaders = handler(ElectLeaders, async ({ electionType, topics: wanted }, context) => {
  const { broker, guard, audited } = context;
  if (electionType !== PREFERRED && electionType !== UNCLEAN)
    return { errorCode: errorCodes.INVALID_REQUEST };
  const [action, elect] =
    electionType === PREFERRED
      ? (['election.preferred', electPreferred] as const)
      : (['election.force', electUnclean] as const);
  const isNeeded = ({ leader, replicas }: Partition): boolean =>
    leader === null || (electionType === PREFERRED && leader !== replicas[0]);

  const topics = selectPartitions(context, wanted).map(async ({ name, partitions }) => {
    // When asked about all partitions, Kafka leaves out those that need no election.
    const relevant = partitions.filter(({ partition }) => wanted || isNeeded(partition!));
    const outcomes = relevant.map(({ index, partition }) =>
      attemptAsync(
        { index },
        async () => {
          // An unclean election can lose messages.
          if (electionType === UNCLEAN) guard.requireCluster('admin', action);
          else guard.requireCluster();
          if (!partition) throw new KafkaError('UNKNOWN_TOPIC_OR_PARTITION');
          if (!isNeeded(partition)) throw new KafkaError('ELECTION_NOT_NEEDED');
          await audited({ action, topic: name }, () => elect(broker, partition));
        },
        wording,
      ),
    );
    return { name, partitions: await Promise.all(outcomes) };
  });
  return { topics: await Promise.all(topics) };
});

async function electPreferred({ controller }: Broker, partition: Partition): Promise<void> {
  if ((await controller.electPreferred([partition])) === 0) {
    throw new KafkaError('PREFERRED_LEADER_NOT_AVAILABLE', 'The preferred replica is not in sync.');
  }
}

async function electUnclean({ controller }: Broker, partition: Partition): Promise<void> {
  await controller.forceElection(partition, false);
}
