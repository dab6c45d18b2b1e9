import type { Approval } from '@/lib/model/api/approvals';
import type { Call, Operations } from '../operation';

function decide({ services, params, identity, change }: Call<'approval.reject'>): Approval {
  const approval = services.approvals.get(params.id, identity);
  const { action, cluster, target, user, preview } = approval;
  change.target = { ...target, cluster, action, user };
  change.before = preview;
  return approval;
}

export const approvalOperations = {
  'approval.list': ({ services, identity }) => ({ approvals: services.approvals.list(identity) }),

  'approval.get': ({ services, params, identity }) => services.approvals.get(params.id, identity),

  'approval.approve': (call) => {
    const { services, identity } = call;
    const { id, user, action, cluster, preview } = decide(call);
    services.approvals.checkApprover(id, identity);
    const effect = typeof preview.summary === 'string' ? preview.summary : JSON.stringify(preview);
    return {
      preview: { summary: `${user} asks for ${action} on ${cluster}. ${effect}` },
      apply: () => services.approvals.approve(id, identity),
    };
  },

  'approval.reject': (call) => call.services.approvals.reject(decide(call).id, call.identity),
} satisfies Partial<Operations>;
