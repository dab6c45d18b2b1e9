import { protocolErrors, protocolErrorsCodesById } from '@platformatic/kafka';
import { Refusal, type RefusalCode } from '@/lib/support/refusal';
import { few, messageOf } from '@/lib/support/words';

const refusals: Record<string, RefusalCode> = {
  OFFSET_OUT_OF_RANGE: 'offset_out_of_range',
  UNKNOWN_TOPIC_OR_PARTITION: 'not_found',
  GROUP_ID_NOT_FOUND: 'not_found',
  TOPIC_ALREADY_EXISTS: 'already_exists',
  INVALID_TOPIC_EXCEPTION: 'invalid_name',
  INVALID_PARTITIONS: 'invalid_partitions',
  INVALID_REPLICATION_FACTOR: 'invalid_replicas',
  INVALID_REPLICA_ASSIGNMENT: 'invalid_replicas',
  INVALID_CONFIG: 'invalid_config',
  INVALID_REQUEST: 'invalid_request',
  INVALID_RECORD: 'invalid_request',
  INVALID_TIMESTAMP: 'invalid_request',
  MESSAGE_TOO_LARGE: 'too_large',
  RECORD_LIST_TOO_LARGE: 'too_large',
  NOT_ENOUGH_REPLICAS: 'not_enough_replicas',
  NOT_ENOUGH_REPLICAS_AFTER_APPEND: 'not_enough_replicas_after_append',
  NOT_LEADER_OR_FOLLOWER: 'leader_changed',
  LEADER_NOT_AVAILABLE: 'partition_offline',
  POLICY_VIOLATION: 'conflict',
  NON_EMPTY_GROUP: 'conflict',
  UNKNOWN_MEMBER_ID: 'conflict',
  GROUP_SUBSCRIBED_TO_TOPIC: 'conflict',
  NO_REASSIGNMENT_IN_PROGRESS: 'conflict',
  TOPIC_DELETION_DISABLED: 'unsupported',
  SECURITY_DISABLED: 'unsupported',
  UNSUPPORTED_VERSION: 'unsupported',
};

export interface Answer {
  errorCode: number;
  errorMessage?: string | null;
}

/** The broker is there, and said no. */
export class BrokerRefusal extends Refusal {}

export function errorName({ errorCode }: Answer): string {
  return protocolErrorsCodesById[errorCode] ?? `error ${errorCode}`;
}

/** Gives a part of a response back, unless the broker refused it. A part that is missing counts as refused. */
export function checked<Part extends Answer>(part: Part | undefined): Part {
  if (!part) throw new Refusal('unavailable', 'Kafka’s answer left out what was asked.');
  if (part.errorCode === 0) return part;
  const name = errorName(part);
  const code = refusals[name] ?? (name.endsWith('AUTHORIZATION_FAILED') ? 'forbidden' : 'unavailable');
  const reason = part.errorMessage?.slice(0, 500) || (protocolErrors[name]?.message ?? '');
  throw new BrokerRefusal(code, `Kafka refused (${name}). ${reason}`);
}

/** Tells a change that took effect for some partitions from one that took none. */
export function checkAll(answers: (Answer & { index: number })[]): void {
  const failed = answers.filter(({ errorCode }) => errorCode !== 0);
  try {
    failed.forEach(checked);
  } catch (error) {
    if (failed.length === answers.length) throw error;
    throw new Refusal(
      'partial_failure',
      `Partitions ${few(failed.map(({ index }) => index))} did not change. ${messageOf(error)}`,
    );
  }
}
