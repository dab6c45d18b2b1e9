import type { z } from 'zod';
import type { NameRule } from '@/lib/model/api/traits';
import type { ErrorBody } from '@/lib/model/api/values';
import { whyBadName } from '@/lib/model/names';
import { invalidField, isOutOfSpace, isRefusal, Refusal, type RefusalCode } from '@/lib/support/refusal';

const statuses: Record<RefusalCode, number> = {
  invalid_request: 400,
  invalid_name: 400,
  invalid_config: 400,
  invalid_partitions: 400,
  invalid_replicas: 400,
  invalid_timestamp: 400,
  unsupported: 400,
  offset_out_of_range: 400,
  unauthenticated: 401,
  forbidden: 403,
  approval_required: 403,
  not_found: 404,
  already_exists: 409,
  conflict: 409,
  out_of_order_sequence: 409,
  stale_producer_epoch: 409,
  too_large: 413,
  limit_reached: 429,
  partial_failure: 502,
  corrupt_batch: 502,
  unavailable: 503,
  outcome_unknown: 503,
  partition_offline: 503,
  leader_changed: 503,
  not_enough_replicas: 503,
  not_enough_replicas_after_append: 503,
  disk_full: 507,
};

/** Refusals from below that can only be about one field of a form. */
const fields: Partial<Record<RefusalCode, string>> = {
  invalid_name: 'name',
  already_exists: 'name',
  invalid_config: 'config',
  invalid_partitions: 'partitions',
  invalid_replicas: 'replicas',
};

export function checkName(name: string, rule: NameRule): void {
  const broken = whyBadName(name, rule);
  if (broken) throw invalidField('name', broken);
}

/** Names the first field that breaks a rule. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  whole: string,
): z.output<Schema> {
  const { data, error } = schema.safeParse(input);
  const issue = error?.issues[0];
  if (!issue) return data!;
  if (issue.code === 'unrecognized_keys') {
    throw invalidField(
      [...issue.path, issue.keys[0]?.slice(0, 100)].join('.'),
      `The ${whole} has no such field.`,
    );
  }
  throw invalidField(issue.path.join('.') || whole, issue.message);
}

/** What went wrong inside is for the log, not for the caller. */
export function describeError(
  error: unknown,
  onUnexpected: (error: unknown) => void,
): { status: number; body: ErrorBody } {
  if (isRefusal(error)) {
    const { code, message } = error;
    const { field = fields[code], approval } = error as { field?: string; approval?: string };
    return { status: statuses[code], body: { error: { code, message, field, approval } } };
  }
  if (!(error instanceof Error && error.name === 'AbortError')) onUnexpected(error);
  if (isOutOfSpace(error)) {
    const message = 'The disk of Sluice’s data directory is full. Free some of it, and try again.';
    return describeError(new Refusal('disk_full', message), onUnexpected);
  }
  return {
    status: 500,
    body: { error: { code: 'internal', message: 'Sluice failed at this. Its log has the details.' } },
  };
}
