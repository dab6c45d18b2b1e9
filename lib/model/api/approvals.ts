import { z } from 'zod';
import type { Endpoint } from './endpoint';
import { optionalText, time } from './values';

const approval = z.object({
  id: z.string().describe('The `approval` of the refusal that asked for it.'),
  action: z.string().describe('Its name in the audit trail, such as `topic.delete`.'),
  cluster: z.string().describe('The id of the cluster.'),
  target: z.record(z.string(), z.string()).describe('What it acts on, such as the `topic`.'),
  request: z.unknown().describe('The body of the call, or null.'),
  preview: z.record(z.string(), z.unknown()).describe('What the asker saw. The action is bound to it.'),
  user: z.string().describe('Who asked.'),
  reason: optionalText.describe('Why they asked.'),
  askedAt: time.describe('When they asked.'),
  expiresAt: time.describe('When it lapses, unless someone has decided.'),
  state: z
    .enum(['waiting', 'running', 'done', 'failed', 'rejected', 'expired'])
    .describe('An approved action runs at once, and is then `done` or `failed`.'),
  decidedBy: optionalText.describe('Who approved or rejected it.'),
  error: optionalText.describe('Why it failed.'),
  whyNotApprover: optionalText.describe('Why the caller cannot approve it, or null.'),
});
export type Approval = z.infer<typeof approval>;

const policy = { role: 'operator', scope: 'visible', facet: null, payloads: 'none' } as const;

export const approvalEndpoints = {
  'approval.list': {
    ...policy,
    method: 'GET',
    path: '/approvals',
    summary: 'Irreversible actions that wait for a second person, and those decided lately',
    changes: 'nothing',
    audit: null,
    response: z.object({ approvals: z.array(approval).describe('Newest first.') }),
  },
  'approval.get': {
    ...policy,
    method: 'GET',
    path: '/approvals/{id}',
    summary: 'A request for approval, with its preview',
    changes: 'nothing',
    audit: null,
    response: approval,
  },
  'approval.approve': {
    ...policy,
    method: 'POST',
    path: '/approvals/{id}/approve',
    summary: 'Approve another person’s action, which then runs',
    changes: 'console',
    audit: 'approval.approve',
    preview: z.object({ summary: z.string().describe('Who asked for what, in words.') }),
  },
  'approval.reject': {
    ...policy,
    method: 'POST',
    path: '/approvals/{id}/reject',
    summary: 'Reject an action, or withdraw your own',
    changes: 'console',
    audit: 'approval.reject',
  },
} as const satisfies Record<string, Endpoint>;
