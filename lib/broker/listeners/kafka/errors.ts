import { GroupError, type GroupErrorCode } from '@/lib/broker/engine/groups/group-error';
import { isRefusal, type RefusalCode } from '@/lib/support/refusal';
import { Denial } from '../auth/caller';
import {
  TransactionError,
  type TransactionErrorCode,
} from '@/lib/broker/engine/transactions/transaction-record';

export const errorCodes = {
  UNKNOWN_SERVER_ERROR: -1,
  NONE: 0,
  OFFSET_OUT_OF_RANGE: 1,
  CORRUPT_MESSAGE: 2,
  UNKNOWN_TOPIC_OR_PARTITION: 3,
  LEADER_NOT_AVAILABLE: 5,
  NOT_LEADER_OR_FOLLOWER: 6,
  REQUEST_TIMED_OUT: 7,
  MESSAGE_TOO_LARGE: 10,
  OFFSET_METADATA_TOO_LARGE: 12,
  COORDINATOR_NOT_AVAILABLE: 15,
  NOT_COORDINATOR: 16,
  INVALID_TOPIC_EXCEPTION: 17,
  NOT_ENOUGH_REPLICAS: 19,
  NOT_ENOUGH_REPLICAS_AFTER_APPEND: 20,
  INVALID_REQUIRED_ACKS: 21,
  ILLEGAL_GENERATION: 22,
  INCONSISTENT_GROUP_PROTOCOL: 23,
  INVALID_GROUP_ID: 24,
  UNKNOWN_MEMBER_ID: 25,
  INVALID_SESSION_TIMEOUT: 26,
  REBALANCE_IN_PROGRESS: 27,
  TOPIC_AUTHORIZATION_FAILED: 29,
  GROUP_AUTHORIZATION_FAILED: 30,
  CLUSTER_AUTHORIZATION_FAILED: 31,
  INVALID_TIMESTAMP: 32,
  UNSUPPORTED_SASL_MECHANISM: 33,
  ILLEGAL_SASL_STATE: 34,
  UNSUPPORTED_VERSION: 35,
  TOPIC_ALREADY_EXISTS: 36,
  INVALID_PARTITIONS: 37,
  INVALID_REPLICATION_FACTOR: 38,
  INVALID_REPLICA_ASSIGNMENT: 39,
  INVALID_CONFIG: 40,
  INVALID_REQUEST: 42,
  POLICY_VIOLATION: 44,
  OUT_OF_ORDER_SEQUENCE_NUMBER: 45,
  INVALID_PRODUCER_EPOCH: 47,
  INVALID_TXN_STATE: 48,
  INVALID_PRODUCER_ID_MAPPING: 49,
  INVALID_TRANSACTION_TIMEOUT: 50,
  CONCURRENT_TRANSACTIONS: 51,
  TRANSACTIONAL_ID_AUTHORIZATION_FAILED: 53,
  SECURITY_DISABLED: 54,
  OPERATION_NOT_ATTEMPTED: 55,
  KAFKA_STORAGE_ERROR: 56,
  SASL_AUTHENTICATION_FAILED: 58,
  NON_EMPTY_GROUP: 68,
  GROUP_ID_NOT_FOUND: 69,
  FETCH_SESSION_ID_NOT_FOUND: 70,
  FENCED_LEADER_EPOCH: 74,
  UNKNOWN_LEADER_EPOCH: 75,
  OFFSET_NOT_AVAILABLE: 78,
  MEMBER_ID_REQUIRED: 79,
  PREFERRED_LEADER_NOT_AVAILABLE: 80,
  GROUP_MAX_SIZE_REACHED: 81,
  FENCED_INSTANCE_ID: 82,
  ELIGIBLE_LEADERS_NOT_AVAILABLE: 83,
  ELECTION_NOT_NEEDED: 84,
  NO_REASSIGNMENT_IN_PROGRESS: 85,
  GROUP_SUBSCRIBED_TO_TOPIC: 86,
  INVALID_RECORD: 87,
  UNSTABLE_OFFSET_COMMIT: 88,
  PRODUCER_FENCED: 90,
  RESOURCE_NOT_FOUND: 91,
  DUPLICATE_RESOURCE: 92,
  UNACCEPTABLE_CREDENTIAL: 93,
  UNKNOWN_TOPIC_ID: 100,
  TRANSACTIONAL_ID_NOT_FOUND: 105,
  FENCED_MEMBER_EPOCH: 110,
  UNRELEASED_INSTANCE_ID: 111,
  UNSUPPORTED_ASSIGNOR: 112,
  STALE_MEMBER_EPOCH: 113,
  MISMATCHED_ENDPOINT_TYPE: 114,
  INVALID_REGULAR_EXPRESSION: 128,
} as const;

type ErrorName = keyof typeof errorCodes;

/** A failure that only Kafka's protocol has a word for. */
export class KafkaError extends Error {
  override readonly name = 'KafkaError';

  constructor(
    readonly code: ErrorName,
    message: string = code,
  ) {
    super(message);
  }
}

const byRefusal: Record<RefusalCode, ErrorName> = {
  invalid_request: 'INVALID_REQUEST',
  invalid_name: 'INVALID_TOPIC_EXCEPTION',
  invalid_config: 'INVALID_CONFIG',
  invalid_partitions: 'INVALID_PARTITIONS',
  invalid_replicas: 'INVALID_REPLICATION_FACTOR',
  too_large: 'MESSAGE_TOO_LARGE',
  limit_reached: 'POLICY_VIOLATION',
  not_found: 'UNKNOWN_TOPIC_OR_PARTITION',
  already_exists: 'TOPIC_ALREADY_EXISTS',
  conflict: 'POLICY_VIOLATION',
  unsupported: 'INVALID_REQUEST',
  unauthenticated: 'SASL_AUTHENTICATION_FAILED',
  forbidden: 'CLUSTER_AUTHORIZATION_FAILED',
  approval_required: 'POLICY_VIOLATION',
  unavailable: 'LEADER_NOT_AVAILABLE',
  outcome_unknown: 'REQUEST_TIMED_OUT',
  partial_failure: 'UNKNOWN_SERVER_ERROR',
  invalid_timestamp: 'INVALID_TIMESTAMP',
  corrupt_batch: 'CORRUPT_MESSAGE',
  offset_out_of_range: 'OFFSET_OUT_OF_RANGE',
  out_of_order_sequence: 'OUT_OF_ORDER_SEQUENCE_NUMBER',
  stale_producer_epoch: 'INVALID_PRODUCER_EPOCH',
  partition_offline: 'NOT_LEADER_OR_FOLLOWER',
  leader_changed: 'NOT_LEADER_OR_FOLLOWER',
  not_enough_replicas: 'NOT_ENOUGH_REPLICAS',
  not_enough_replicas_after_append: 'NOT_ENOUGH_REPLICAS_AFTER_APPEND',
  disk_full: 'KAFKA_STORAGE_ERROR',
};

const byGroupError: Record<GroupErrorCode, ErrorName> = {
  invalid_group_id: 'INVALID_GROUP_ID',
  invalid_session_timeout: 'INVALID_SESSION_TIMEOUT',
  inconsistent_protocol: 'INCONSISTENT_GROUP_PROTOCOL',
  unknown_group: 'ILLEGAL_GENERATION',
  unknown_member: 'UNKNOWN_MEMBER_ID',
  fenced_instance: 'FENCED_INSTANCE_ID',
  illegal_generation: 'ILLEGAL_GENERATION',
  rebalance_in_progress: 'REBALANCE_IN_PROGRESS',
  group_full: 'GROUP_MAX_SIZE_REACHED',
  coordinator_closed: 'NOT_COORDINATOR',
  fenced_member_epoch: 'FENCED_MEMBER_EPOCH',
  stale_member_epoch: 'STALE_MEMBER_EPOCH',
  unreleased_instance: 'UNRELEASED_INSTANCE_ID',
};

const byTransactionError: Record<TransactionErrorCode, ErrorName> = {
  invalid_timeout: 'INVALID_TRANSACTION_TIMEOUT',
  unknown_producer: 'INVALID_PRODUCER_ID_MAPPING',
  fenced: 'PRODUCER_FENCED',
  invalid_state: 'INVALID_TXN_STATE',
  still_ending: 'CONCURRENT_TRANSACTIONS',
};

const byDenial: Record<Denial['scope'], ErrorName> = {
  topic: 'TOPIC_AUTHORIZATION_FAILED',
  group: 'GROUP_AUTHORIZATION_FAILED',
  cluster: 'CLUSTER_AUTHORIZATION_FAILED',
};

/** Where a kind of request has its own word for a refusal. */
export type Wording = Partial<Record<RefusalCode | GroupErrorCode | TransactionErrorCode, ErrorName>>;

export const groupWording: Wording = {
  not_found: 'GROUP_ID_NOT_FOUND',
  conflict: 'NON_EMPTY_GROUP',
  unavailable: 'COORDINATOR_NOT_AVAILABLE',
  not_enough_replicas: 'COORDINATOR_NOT_AVAILABLE',
  disk_full: 'COORDINATOR_NOT_AVAILABLE',
};

/** Clients ask again after these, and every request to a transaction's coordinator is safe to repeat. */
export function transactionWording({ knowsFenced }: { knowsFenced: boolean }): Wording {
  return {
    unavailable: 'COORDINATOR_NOT_AVAILABLE',
    outcome_unknown: 'COORDINATOR_NOT_AVAILABLE',
    fenced: knowsFenced ? 'PRODUCER_FENCED' : 'INVALID_PRODUCER_EPOCH',
  };
}

export interface Failure {
  errorCode: number;
  errorMessage: string;
}

/** Rethrows whatever is not an expected failure. */
export function failure(error: unknown, wording: Wording = {}): Failure {
  let name: ErrorName;
  if (error instanceof KafkaError) name = error.code;
  else if (error instanceof GroupError) name = wording[error.code] ?? byGroupError[error.code];
  else if (error instanceof TransactionError) name = wording[error.code] ?? byTransactionError[error.code];
  else if (error instanceof Denial) name = byDenial[error.scope];
  else if (isRefusal(error)) name = wording[error.code] ?? byRefusal[error.code];
  else throw error;
  return { errorCode: errorCodes[name], errorMessage: error.message };
}

/** One part of a response: `identity` plus what `work` gives, or plus its failure. The other parts go on. */
export function attempt<Identity extends object, Result extends object | void>(
  identity: Identity,
  work: () => Result,
  wording?: Wording,
): Identity & (Result | Failure) {
  try {
    return Object.assign(identity, work());
  } catch (error) {
    return Object.assign(identity, failure(error, wording));
  }
}

export async function attemptAsync<Identity extends object, Result extends object | void>(
  identity: Identity,
  work: () => Promise<Result>,
  wording?: Wording,
): Promise<Identity & (Result | Failure)> {
  try {
    return Object.assign(identity, await work());
  } catch (error) {
    return Object.assign(identity, failure(error, wording));
  }
}
