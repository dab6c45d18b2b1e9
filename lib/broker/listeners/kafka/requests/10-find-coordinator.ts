import { coordinatorOf } from '../coordinators';
import { attempt, KafkaError } from '../errors';
import { handler, type Endpoint } from '../handler';
import { FindCoordinator } from '@/lib/wire/kafka/schemas/cluster';

const keyTypes = { group: 0, transaction: 1 };

export const findCoordinator = handler(
  FindCoordinator,
  ({ key, keys, keyType }, { broker, endpoints, version }) => {
    const locate = (name: string): Endpoint => {
      if (!Object.values(keyTypes).includes(keyType))
        throw new KafkaError('INVALID_REQUEST', 'Only groups and transactions have coordinators.');
      if (keyType === keyTypes.group) broker.offsetsTopic.open();
      const coordinator = coordinatorOf(name, endpoints());
      if (!coordinator) throw new KafkaError('COORDINATOR_NOT_AVAILABLE');
      return coordinator;
    };
    if (version < 4) return attempt({}, () => locate(key));
    return { coordinators: keys.map((each) => attempt({ key: each }, () => locate(each))) };
  },
);
