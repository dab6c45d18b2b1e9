import { accountEndpoints } from './accounts';
import { aclEndpoints } from './acls';
import { alertEndpoints } from './alerts';
import { approvalEndpoints } from './approvals';
import { auditEndpoints } from './audit';
import { channelEndpoints } from './channels';
import { clusterSettingsEndpoints } from './cluster-settings';
import { clusterEndpoints } from './clusters';
import { connectEndpoints } from './connect';
import { consumerEndpoints } from './consumers';
import { exchangeEndpoints } from './exchanges';
import { explorerEndpoints } from './explorer';
import { flowEndpoints } from './flow';
import { groupFailureEndpoints } from './group-failures';
import { groupEndpoints } from './groups';
import { incidentEndpoints } from './incidents';
import { jobEndpoints } from './jobs';
import { maskingEndpoints } from './masking';
import { messageEndpoints } from './messages';
import { monitoringEndpoints } from './monitoring';
import { moveEndpoints } from './moves';
import { nodeEndpoints } from './nodes';
import { ownerEndpoints } from './owners';
import { queueEndpoints } from './queues';
import { quotaEndpoints } from './quotas';
import { reassignmentEndpoints } from './reassignments';
import { schemaEndpoints } from './schemas';
import { topicEndpoints } from './topics';
import { transactionEndpoints } from './transactions';
import { upkeepEndpoints } from './upkeep';

/** The whole HTTP API. */
export const endpoints = {
  ...clusterEndpoints,
  ...clusterSettingsEndpoints,
  ...topicEndpoints,
  ...ownerEndpoints,
  ...messageEndpoints,
  ...explorerEndpoints,
  ...maskingEndpoints,
  ...consumerEndpoints,
  ...channelEndpoints,
  ...groupEndpoints,
  ...groupFailureEndpoints,
  ...queueEndpoints,
  ...exchangeEndpoints,
  ...nodeEndpoints,
  ...reassignmentEndpoints,
  ...aclEndpoints,
  ...moveEndpoints,
  ...schemaEndpoints,
  ...connectEndpoints,
  ...upkeepEndpoints,
  ...quotaEndpoints,
  ...transactionEndpoints,
  ...monitoringEndpoints,
  ...flowEndpoints,
  ...incidentEndpoints,
  ...alertEndpoints,
  ...jobEndpoints,
  ...accountEndpoints,
  ...approvalEndpoints,
  ...auditEndpoints,
};

export type Endpoints = typeof endpoints;
export type EndpointName = keyof Endpoints;

/** Names of the endpoints that match a shape, such as `{ method: 'GET' }`. */
export type NamesWith<Part> = { [N in EndpointName]: Endpoints[N] extends Part ? N : never }[EndpointName];
