import { coordinatorOf } from '../coordinators';
import { attempt, KafkaError } from '../errors';
import { handler, type Endpoint } from '../handler';
import { FindCoordinator } from '@/lib/wire/kafka/schemas/cluster';

const GROUP_KEY = 0;

export const findCoordinator = handler(FindCoordinator, ({ key, keys, keyType }, { endpoints, version }) => {
  const locate = (groupId: string): Endpoint => {
    if (keyType !== GROUP_KEY) {
      // Java shows our message for any code but the second. librdkafka, which stops at version 2, retries any other.
      const code = version >= 3 ? 'UNSUPPORTED_VERSION' : 'TRANSACTIONAL_ID_AUTHORIZATION_FAILED';
      throw new KafkaError(
        code,
        'Sluice does not support transactions. Remove transactional.id; idempotence works without it.',
      );
    }
    const coordinator = coordinatorOf(groupId, endpoints());
    if (!coordinator) throw new KafkaError('COORDINATOR_NOT_AVAILABLE');
    return coordinator;
  };
  if (version < 4) return attempt({}, () => locate(key));
  return { coordinators: keys.map((each) => attempt({ key: each }, () => locate(each))) };
});
