import type { Operations } from '../operation';
import { accountOperations } from './accounts';
import { aclOperations } from './acls';
import { alertOperations } from './alerts';
import { approvalOperations } from './approvals';
import { auditOperations } from './audit';
import { browseOperations } from './browse';
import { channelOperations } from './channels';
import { clearingOperations } from './clearing';
import { clusterSettingsOperations } from './cluster-settings';
import { clusterOperations } from './clusters';
import { connectionOperations } from './connections';
import { connectorSettingsOperations } from './connector-settings';
import { connectorOperations } from './connectors';
import { consumerOperations } from './consumers';
import { exchangeOperations } from './exchanges';
import { explorerOperations } from './explorer';
import { fileOperations } from './files';
import { flowOperations } from './flow';
import { groupFailureOperations } from './group-failures';
import { groupRepairOperations } from './group-repairs';
import { groupOperations } from './groups';
import { incidentOperations } from './incidents';
import { jobOperations } from './jobs';
import { loginOperations } from './login';
import { maskingOperations } from './masking';
import { monitoringOperations } from './monitoring';
import { moveOperations } from './moves';
import { nameOperations } from './names';
import { nodeTuningOperations } from './node-tuning';
import { nodeOperations } from './nodes';
import { ownerOperations } from './owners';
import { placementOperations } from './placement';
import { publishOperations } from './publish';
import { queueMessageOperations } from './queue-messages';
import { queueOperations } from './queues';
import { quotaOperations } from './quotas';
import { reassignmentOperations } from './reassignments';
import { resetOperations } from './reset-offsets';
import { schemaOperations } from './schemas';
import { topicOperations } from './topics';
import { transactionOperations } from './transactions';

/** The type sees to it that every endpoint has its operation. */
export const operations: Operations = {
  ...clusterOperations,
  ...clusterSettingsOperations,
  ...nameOperations,
  ...topicOperations,
  ...ownerOperations,
  ...publishOperations,
  ...browseOperations,
  ...explorerOperations,
  ...maskingOperations,
  ...fileOperations,
  ...jobOperations,
  ...consumerOperations,
  ...channelOperations,
  ...groupOperations,
  ...resetOperations,
  ...groupFailureOperations,
  ...queueOperations,
  ...queueMessageOperations,
  ...exchangeOperations,
  ...connectionOperations,
  ...nodeOperations,
  ...reassignmentOperations,
  ...aclOperations,
  ...moveOperations,
  ...schemaOperations,
  ...connectorSettingsOperations,
  ...connectorOperations,
  ...nodeTuningOperations,
  ...clearingOperations,
  ...groupRepairOperations,
  ...quotaOperations,
  ...transactionOperations,
  ...placementOperations,
  ...monitoringOperations,
  ...flowOperations,
  ...incidentOperations,
  ...alertOperations,
  ...loginOperations,
  ...accountOperations,
  ...approvalOperations,
  ...auditOperations,
};
