import { randomBytes } from 'node:crypto';
import type { Gate, Identity } from '@/lib/access/gate';
import type { Approval } from '@/lib/model/api/approvals';
import type { ErrorBody } from '@/lib/model/api/values';
import { isRefusal, Refusal } from '@/lib/support/refusal';

const WAIT_MS = 3_600_000;
const KEPT_MS = 24 * 3_600_000;
const MAX_KEPT = 500;
const MAX_WAITING_EACH = 20;

export interface HeldCall extends Pick<
  Approval,
  'action' | 'cluster' | 'target' | 'request' | 'preview' | 'user' | 'reason'
> {
  /** Throws unless this person's roles would allow the same call. */
  authorize(identity: Identity): void;
  /** Makes the call again with the asker's credentials, bound to the same preview. */
  run(approver: string): Promise<Response>;
}

interface Request extends HeldCall, Pick<Approval, 'id' | 'state' | 'decidedBy' | 'error'> {
  askedAtMs: number;
}

/**
 * Irreversible actions that wait for a second person. They hold the asker's credentials, so they are kept
 * in memory alone: after a restart, nothing has happened and the asker asks again.
 */
export class Approvals {
  /** Newest first. */
  private requests: Request[] = [];

  constructor(private readonly gate: Gate) {}

  /** Gives the refusal that tells the asker to wait. */
  hold(call: HeldCall): Refusal {
    const waiting = this.current().filter(({ state }) => state === 'waiting');
    if (
      waiting.length >= MAX_KEPT ||
      waiting.filter(({ user }) => user === call.user).length >= MAX_WAITING_EACH
    )
      return new Refusal('limit_reached', 'Too many actions wait for approval already. Withdraw some.');
    const id = randomBytes(5).toString('hex');
    const request: Request = {
      ...call,
      id,
      askedAtMs: Date.now(),
      state: 'waiting',
      decidedBy: null,
      error: null,
    };
    this.requests = [request, ...this.requests].filter(
      ({ state }, index) => index < MAX_KEPT || state === 'waiting',
    );
    const message = `Nothing has happened yet: a second person must approve request ${id}, within an hour.`;
    return Object.assign(new Refusal('approval_required', message), { approval: id });
  }

  list(identity: Identity): Approval[] {
    return this.visibleTo(identity).map((request) => this.describe(request, identity));
  }

  get(id: string, identity: Identity): Approval {
    return this.describe(this.find(id, identity), identity);
  }

  /** Throws unless this person can approve it now. */
  checkApprover(id: string, identity: Identity): void {
    const refusal = this.whyNotApprover(this.findWaiting(id, identity), identity);
    if (refusal) throw new Refusal('forbidden', refusal);
  }

  async approve(id: string, identity: Identity): Promise<void> {
    this.checkApprover(id, identity);
    const request = this.find(id, identity);
    Object.assign(request, { state: 'running', decidedBy: identity.user });
    const response = await request.run(identity.user);
    const error = response.ok ? null : ((await response.json()) as ErrorBody).error.message;
    Object.assign(request, { state: error === null ? 'done' : 'failed', error });
    if (error !== null) throw new Refusal('conflict', `It was approved, but then failed: ${error}`);
  }

  reject(id: string, identity: Identity): void {
    Object.assign(this.findWaiting(id, identity), { state: 'rejected', decidedBy: identity.user });
  }

  private whyNotApprover({ user }: Request, approver: Identity): string | null {
    if (approver.via === 'token' || approver.via === 'local')
      return 'Only a person who has signed in can approve.';
    return this.gate.personBehind(user) === approver.user
      ? 'Someone else must approve what you asked for.'
      : null;
  }

  private current(): Request[] {
    const nowMs = Date.now();
    this.requests = this.requests.filter(({ askedAtMs }) => askedAtMs + KEPT_MS > nowMs);
    for (const request of this.requests)
      if (request.state === 'waiting' && request.askedAtMs + WAIT_MS <= nowMs) request.state = 'expired';
    return this.requests;
  }

  private visibleTo(identity: Identity): Request[] {
    return this.current().filter((request) => {
      try {
        if (request.user !== identity.user) request.authorize(identity);
        return true;
      } catch (error) {
        if (isRefusal(error)) return false;
        throw error;
      }
    });
  }

  private find(id: string, identity: Identity): Request {
    const request = this.visibleTo(identity).find((other) => other.id === id);
    if (request) return request;
    throw new Refusal('not_found', `There is no request "${id.slice(0, 100)}". A restart ends them all.`);
  }

  private findWaiting(id: string, identity: Identity): Request {
    const request = this.find(id, identity);
    if (request.state !== 'waiting')
      throw new Refusal('conflict', `That request is ${request.state} already.`);
    return request;
  }

  private describe(held: Request, identity: Identity): Approval {
    const { id, action, cluster, target, request, preview, user, reason, state, decidedBy, error } = held;
    return {
      ...{ id, action, cluster, target, request, preview, user, reason, state, decidedBy, error },
      askedAt: new Date(held.askedAtMs).toISOString(),
      expiresAt: new Date(held.askedAtMs + WAIT_MS).toISOString(),
      whyNotApprover: this.whyNotApprover(held, identity),
    };
  }
}
