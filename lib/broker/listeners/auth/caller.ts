import type { Role } from '@/lib/model/grants';
import { effectOf, isRefusal, Refusal } from '@/lib/support/refusal';
import type { WireAction } from '@/lib/model/wire-action';
import type { Attempt, AuditSink } from './audit';
import type { Permissions } from './permissions';

/** A refusal for want of a role. It has been audited. */
export class Denial extends Refusal {
  constructor(
    readonly scope: 'topic' | 'group' | 'cluster',
    message: string,
  ) {
    super('forbidden', message);
  }
}

export interface Audit {
  action: AuditSink;
  denial: AuditSink;
}

const IRREVERSIBLE = new Set([
  'channel.delete',
  'channel.empty',
  'group.delete',
  'group.offsets.delete',
  'subject.delete',
  'topic.delete',
  'topic.deleteRecords',
  'topic.empty',
  'topic.grow',
  'topic.tombstone',
]);

/** Who is asking: what it may do, and the name under which that is audited. */
export class Caller {
  constructor(
    readonly origin: Pick<WireAction, 'protocol' | 'address' | 'token'>,
    readonly permissions: Permissions,
    private readonly audit: Audit,
    private readonly requiresApproval = false,
  ) {}

  sees(topic?: string): boolean {
    return this.permissions.has('viewer', topic);
  }

  /** On the attempt's topic or, if it names none, on the whole broker. */
  require(role: Role, attempt: Attempt): void {
    if (!this.permissions.has(role, attempt.topic)) throw this.deny(role, attempt);
  }

  deny(role: Role, attempt: Attempt): Denial {
    const { topic, group } = attempt;
    const [scope, place] =
      topic !== undefined
        ? (['topic', 'this topic'] as const)
        : group !== undefined
          ? (['group', 'every topic of this group'] as const)
          : (['cluster', 'the whole broker'] as const);
    const need =
      role === 'reader' && this.permissions.isMasked(topic)
        ? 'the role reader with the right to unmask'
        : `the role ${role}`;
    const message = `This takes ${need} on ${place}, which the token lacks.`;
    this.reportRefusal(attempt, message);
    return new Denial(scope, message);
  }

  reportRefusal(attempt: Attempt, refusal: string): void {
    this.audit.denial({ ...this.origin, ...attempt, refusal });
  }

  /** Does an admin action, and reports it whether or not it was refused. */
  readonly audited = async <Result>(
    attempt: Attempt,
    work: () => Result | Promise<Result>,
  ): Promise<Result> => {
    try {
      if (this.requiresApproval && IRREVERSIBLE.has(attempt.action))
        throw new Refusal('approval_required', 'A second person must approve this. Ask in the console.');
      const result = await work();
      this.audit.action({ ...this.origin, ...attempt });
      return result;
    } catch (error) {
      if (error instanceof Denial) throw error;
      const effect = isRefusal(error) ? effectOf(error.code) : undefined;
      this.audit.action({ ...this.origin, ...attempt, refusal: (error as Error).message, effect });
      throw error;
    }
  };
}
