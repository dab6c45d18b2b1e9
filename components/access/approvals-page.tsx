'use client';

import { UserCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ProductionDialogs } from '@/components/health/environment';
import { ActionButton, DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { Permitted, useClusterNames } from '@/components/live/cluster';
import { Loaded } from '@/components/live/loaded';
import { useLive } from '@/components/live/use-api';
import { type Closable, FormDialog } from '@/components/ui/dialog';
import { Field, Input } from '@/components/ui/field';
import { capitalise } from '@/components/ui/format';
import { Page, Panel, Properties, Toolbar } from '@/components/ui/page';
import { Empty, Notice } from '@/components/ui/states';
import { Status, type Tone } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { toast } from '@/components/ui/toast';
import type { Approval } from '@/lib/model/api/approvals';

const TONES: Record<Approval['state'], Tone> = {
  waiting: 'warning',
  running: 'info',
  done: 'ok',
  failed: 'critical',
  rejected: 'paused',
  expired: 'unknown',
};

export function ApprovalsPage(): ReactNode {
  return (
    <Page
      title="Approvals"
      description="Actions that can’t be undone, on clusters that demand a second person."
    >
      <Permitted name="approval.list">
        <Requests />
      </Permitted>
    </Page>
  );
}

function Requests(): ReactNode {
  return (
    <Loaded answer={useLive('approval.list', {})} height="h-48">
      {({ approvals }) =>
        approvals.length === 0 ? (
          <div className="card">
            <Empty icon={UserCheck} title="Nothing waits for approval">
              A cluster demands it with <code className="mono">requireApproval: true</code>.
            </Empty>
          </div>
        ) : (
          approvals.map((approval) => <Request key={approval.id} approval={approval} />)
        )
      }
    </Loaded>
  );
}

const titleOf = ({ action, target }: Approval): string => `${action} ${Object.values(target).join(' / ')}`;

function Request({ approval }: { approval: Approval }): ReactNode {
  const { id, state, whyNotApprover } = approval;
  const actions = (
    <Toolbar>
      <ActionButton small name="approval.reject" task={() => api.call('approval.reject', { id })}>
        Reject
      </ActionButton>
      <DialogButton
        small
        name="approval.approve"
        refusal={whyNotApprover}
        dialog={(props) => <ApproveDialog approval={approval} {...props} />}
      >
        Approve…
      </DialogButton>
    </Toolbar>
  );
  return (
    <Panel
      title={titleOf(approval)}
      note={<Status tone={TONES[state]}>{capitalise(state)}</Status>}
      actions={state === 'waiting' && actions}
    >
      <div className="flex flex-col gap-3 p-3">
        {approval.error && <Notice tone="critical">{approval.error}</Notice>}
        <Details approval={approval} />
      </div>
    </Panel>
  );
}

function Details({ approval }: { approval: Approval }): ReactNode {
  const { id, user, cluster, reason, request, preview, state, askedAt, expiresAt, decidedBy } = approval;
  const nameOf = useClusterNames();
  return (
    <Properties
      entries={[
        typeof preview.summary === 'string' && ['Effect', preview.summary],
        ['Cluster', nameOf(cluster)],
        [
          'Asked by',
          <span key="asker">
            {user}, <Time at={askedAt} />, as request <code className="mono">{id}</code>
          </span>,
        ],
        reason !== null && ['Reason', reason],
        state === 'waiting' && ['Lapses', <Time key="end" at={expiresAt} />],
        decidedBy !== null && [state === 'rejected' ? 'Rejected by' : 'Approved by', decidedBy],
        [
          'Preview',
          <details key="preview">
            <summary className="cursor-pointer text-muted">All that {user} was shown</summary>
            <pre className="mono mt-2 rounded-md border bg-page p-3 whitespace-pre-wrap">
              {JSON.stringify({ request: request ?? undefined, ...preview }, null, 2)}
            </pre>
          </details>,
        ],
      ]}
    />
  );
}

function ApproveDialog({ approval, onClose }: Closable & { approval: Approval }): ReactNode {
  const cluster = useLive('cluster.list', {}).data?.clusters.find(({ id }) => id === approval.cluster);
  const [reason, setReason] = useState('');
  async function approve(): Promise<void> {
    await api.call('approval.approve', { id: approval.id, reason: reason.trim() || undefined });
    toast('Approved, and done.');
  }
  return (
    <ProductionDialogs cluster={cluster}>
      <FormDialog
        danger
        title={`Approve ${titleOf(approval)}`}
        description="It happens at once, and can’t be undone."
        submit="Approve and run"
        onSubmit={approve}
        onClose={onClose}
      >
        <Details approval={approval} />
        <Field label="Reason" hint="Optional. It goes into the audit trail.">
          <Input data-skip-focus value={reason} maxLength={500} onChange={setReason} />
        </Field>
      </FormDialog>
    </ProductionDialogs>
  );
}
