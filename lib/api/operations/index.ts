import type { Operations } from '../operation';
import { accountOperations } from './accounts';
import { aclOperations } from './acls';
import { alertOperations } from './alerts';
import { approvalOperations } from './approvals';
import { auditOperations } from './audit';
import { browseOperations } from './browse';
import { channelOperations } from './channels';
import { clusterSettingsOperations } from './cluster-settings';
import { clusterOperations } from './clusters';
import { consumerOperations } from './consumers';
import { explorerOperations } from './explorer';
import { fileOperations } from './files';
import { groupOperations } from './groups';
import { jobOperations } from './jobs';
import { loginOperations } from './login';
import { maskingOperations } from './masking';
import { monitoringOperations } from './monitoring';
import { nameOperations } from './names';
import { nodeOperations } from './nodes';
import { ownerOperations } from './owners';
import { placementOperations } from './placement';
import { publishOperations } from './publish';
import { reassignmentOperations } from './reassignments';
import { resetOperations } from './reset-offsets';
import { topicOperations } from './topics';
import { transactionOperations } from './transactions';
import { quotaOperations } from './quotas';
import { groupRepairOperations } from './group-repairs';
import { clearingOperations } from './clearing';
import { nodeTuningOperations } from './node-tuning';
import { connectorOperations } from './connectors';
import { connectorSettingsOperations } from './connector-settings';
import { schemaOperations } from './schemas';
import { moveOperations } from './moves';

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
  ...alertOperations,
  ...loginOperations,
  ...accountOperations,
  ...approvalOperations,
  ...auditOperations,
};
