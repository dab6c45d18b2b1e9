import { isRefusal, type Refusal, type RefusalCode } from '@/lib/support/refusal';
import type { BrokerLog } from '../broker-log';

/** The message is one of nsqd's codes, which scripts compare. `detail` adds our reason, for people. */
export class HttpError extends Error {
  override readonly name = 'HttpError';

  constructor(
    readonly status: number,
    code: string,
    readonly detail?: string,
  ) {
    super(code);
  }
}

type Outcome = [status: number, code: string];
const invalid: Outcome = [400, 'INVALID_REQUEST'];
const conflict: Outcome = [409, 'CONFLICT'];
const unavailable: Outcome = [503, 'UNAVAILABLE'];

const outcomes: Record<RefusalCode, Outcome> = {
  invalid_request: invalid,
  invalid_name: invalid,
  invalid_config: invalid,
  invalid_partitions: invalid,
  invalid_replicas: invalid,
  too_large: [413, 'MSG_TOO_BIG'],
  limit_reached: unavailable,
  not_found: [404, 'TOPIC_NOT_FOUND'],
  already_exists: conflict,
  conflict,
  unsupported: invalid,
  unauthenticated: [401, 'UNAUTHORIZED'],
  forbidden: [403, 'FORBIDDEN'],
  approval_required: [403, 'FORBIDDEN'],
  unavailable,
  outcome_unknown: [503, 'OUTCOME_UNKNOWN'],
  partial_failure: unavailable,
  invalid_timestamp: invalid,
  corrupt_batch: invalid,
  offset_out_of_range: invalid,
  out_of_order_sequence: invalid,
  stale_producer_epoch: invalid,
  partition_offline: unavailable,
  leader_changed: unavailable,
  not_enough_replicas: unavailable,
  not_enough_replicas_after_append: unavailable,
  disk_full: unavailable,
};

export function httpErrorFor(refusal: Refusal): HttpError {
  return new HttpError(...outcomes[refusal.code], refusal.message);
}

export function asHttpError(cause: unknown, log: BrokerLog): HttpError {
  if (cause instanceof HttpError) return cause;
  if (isRefusal(cause)) return httpErrorFor(cause);
  log.error(cause);
  return new HttpError(500, 'INTERNAL_ERROR');
}
