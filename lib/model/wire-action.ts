import type { AuditAction } from './audit-actions';

/** An admin action that a client took, or anything that it was denied, over NSQ's or Kafka's own protocol, reported for the audit trail. */
export interface WireAction {
  protocol: 'nsq' | 'kafka';
  address: string;
  /** The name of the token that the client logged in with. */
  token?: string;
  /** As the API names it, such as `topic.delete` or `channel.pause`. */
  action: AuditAction;
  topic?: string;
  channel?: string;
  group?: string;
  /** A SCRAM user. */
  user?: string;
  /** Why it was refused, if it was. */
  refusal?: string;
  /** Set when the action may have happened in spite of the refusal. */
  effect?: 'partial' | 'unknown';
}
