/** Why a request was turned down. Each edge (HTTP, NSQ, Kafka) maps these to its own codes in one table. */
export const refusalCodes = [
  'invalid_request',
  'invalid_name',
  'invalid_config',
  'invalid_partitions',
  'invalid_replicas',
  'invalid_timestamp',
  'too_large',
  'limit_reached',
  'not_found',
  'already_exists',
  'conflict',
  'unsupported',
  'unauthenticated',
  'forbidden',
  /** Nothing has happened yet: the action waits for a second person. */
  'approval_required',
  /** The cluster, or the node that would have to answer, cannot be reached. */
  'unavailable',
  /** The action took effect on some nodes or members only. The message names them. */
  'partial_failure',
  /** The failure struck in the middle of the action, which may or may not have happened. */
  'outcome_unknown',
  'corrupt_batch',
  'offset_out_of_range',
  'out_of_order_sequence',
  'stale_producer_epoch',
  'partition_offline',
  /** Leadership moved during the write, which may or may not survive. */
  'leader_changed',
  /** Too few in-sync replicas: nothing was written. */
  'not_enough_replicas',
  /** The in-sync replicas became too few during the write, which may still be delivered. */
  'not_enough_replicas_after_append',
  'disk_full',
] as const;

export type RefusalCode = (typeof refusalCodes)[number];

/** An expected failure. Its message is for people, and says what to do. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: RefusalCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** What became of an action that was refused with this code, where that is more than nothing. */
export function effectOf(code: string): 'partial' | 'unknown' | undefined {
  if (code === 'partial_failure') return 'partial';
  if (['outcome_unknown', 'leader_changed', 'not_enough_replicas_after_append'].includes(code))
    return 'unknown';
}

/** Names the part of a request that breaks a rule, so that a form can point at it. */
export function invalidField(field: string, rule: string): Refusal {
  return Object.assign(new Refusal('invalid_request', `${field}: ${rule}`), { field });
}

export function isOutOfSpace(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT'].includes((error as { code?: string } | undefined)?.code ?? '');
}

/** Goes by name, because each bundle and each thread has its own copy of the class. */
export function isRefusal(error: unknown): error is Refusal {
  return error instanceof Error && error.name === 'Refusal';
}

/** For `catch`, where an expected failure needs no answer. */
export function ignoreRefusal(error: unknown): void {
  if (!isRefusal(error)) throw error;
}
