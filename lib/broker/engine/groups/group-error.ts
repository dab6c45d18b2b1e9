export type GroupErrorCode =
  | 'invalid_group_id'
  | 'invalid_session_timeout'
  | 'inconsistent_protocol'
  | 'unknown_group'
  | 'unknown_member'
  | 'fenced_instance'
  | 'illegal_generation'
  | 'rebalance_in_progress'
  | 'group_full'
  | 'fenced_member_epoch'
  | 'stale_member_epoch'
  | 'unreleased_instance'
  | 'coordinator_closed';

/** A step of the group protocol that the member must recover from, usually by joining again. */
export class GroupError extends Error {
  override readonly name = 'GroupError';

  constructor(readonly code: GroupErrorCode) {
    super(code);
  }
}
