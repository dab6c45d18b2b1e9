import { DescribeCluster } from '@/lib/wire/kafka/schemas/cluster';
import { authorizedOperations } from '../auth/operations';
import { errorCodes } from '../errors';
import { handler } from '../handler';

const BROKERS = 1;

export const describeCluster = handler(DescribeCluster, (request, { broker, guard, endpoints }) => {
  if (request.endpointType !== BROKERS)
    return {
      errorCode: errorCodes.MISMATCHED_ENDPOINT_TYPE,
      errorMessage: 'Sluice has no separate controllers.',
    };
  const brokers = endpoints();
  return {
    clusterId: broker.clusterId,
    controllerId: brokers[0]?.nodeId,
    brokers,
    ...(request.includeAuthorizedOperations && {
      authorizedOperations: authorizedOperations('cluster', (role) => guard.allowsCluster(role)),
    }),
  };
});
