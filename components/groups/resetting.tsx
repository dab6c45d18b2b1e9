'use client';

import { TimerOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Confirmation, PREVIEW_EVERY_MS } from '@/components/actions/confirmation';
import { useAuditAction } from '@/components/audit/use-audit-action';
import { ActionButton, Previewed, useAction, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import type { Closable } from '@/components/ui/dialog';
import { Notice } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';
import { toast } from '@/components/ui/toast';
import type { GroupDetail, OffsetReset, ResetPlan } from '@/lib/model/api/groups';
import { counted } from '@/lib/support/words';

const MEMBERS_NAMED = 10;

function effect({ skipped, skippedIsUpperBound, replayed }: ResetPlan): string {
  const effects = [
    skipped > 0 &&
      `skips ${skippedIsUpperBound && skipped > 1 ? 'up to ' : ''}${counted(skipped, 'message')}`,
    replayed > 0 && `reads ${counted(replayed, 'message')} again`,
  ].filter(Boolean);
  return `It ${effects.join(' and ') || 'skips no message and reads none again'}.`;
}

interface ResetConfirmationProps extends Closable {
  group: string;
  /** Null while the form is incomplete. */
  body: OffsetReset | null;
  title: string;
  submit: string;
  wide?: boolean;
  /** The group is paused, so the dialog offers to resume it too. */
  paused?: boolean;
  details?: (plan: ResetPlan) => ReactNode;
  children: ReactNode;
}

/** Moves a group's commits now, or arms the move where its members have to stop first. */
export function ResetConfirmation(props: ResetConfirmationProps): ReactNode {
  const { group, body, submit, paused, details, children, ...dialog } = props;
  const target = { cluster: useCluster().id, group };
  const call = body && { ...target, body, query: { arm: true } };
  const preview = usePreview('group.reset', call, { everyMs: PREVIEW_EVERY_MS });
  const { run } = useAction();
  const auditAction = useAuditAction('group.reset', group);
  const arms = Boolean(preview.data?.activeMembers.length);

  async function reset(reason: string | undefined): Promise<void> {
    const plan = await api.call('group.reset', { ...call!, reason, seen: preview.data?.seen });
    if (plan.armed) return void toast(`Armed. Stop the members of ${group}, and it applies.`);
    async function undo(): Promise<void> {
      await api.call('group.reset', { ...target, body: plan.undo, reason: 'Undo of the last reset' });
      toast(`${group} is back where it was.`);
    }
    toast(`Reset ${group}. ${effect(plan)}`, {
      actions: [{ label: 'Undo', run: () => run(undo) }, ...auditAction],
    });
  }

  return (
    <Confirmation
      {...dialog}
      submit={arms ? 'Arm it' : submit}
      refusal={preview.refusal}
      onSubmit={reset}
      followUp={paused && !arms && { label: 'Reset and resume', run: () => api.call('group.resume', target) }}
    >
      {children}
      {body && (
        <Previewed preview={preview}>
          {(plan) => (
            <>
              <Members plan={plan} />
              <Notice>
                {effect(plan)}
                {plan.pauses &&
                  !paused &&
                  ' Sluice pauses the group for the move, and its members then read on.'}
              </Notice>
              {details?.(plan)}
            </>
          )}
        </Previewed>
      )}
    </Confirmation>
  );
}

function Members({ plan: { activeMembers: members } }: { plan: ResetPlan }): ReactNode {
  if (members.length === 0) return null;
  return (
    <Notice tone="warning">
      <p className="font-medium">
        This cluster moves only an empty group, and it has {counted(members.length, 'active member')}.
      </p>
      <p>Arm the move, then stop them. It applies once they have left, or lapses after five minutes.</p>
      {members.slice(0, MEMBERS_NAMED).map(({ id, clientId, host }) => (
        <p key={id}>
          {clientId} on {host}
        </p>
      ))}
    </Notice>
  );
}

export function ArmedNotice({ group: { id, armed } }: { group: GroupDetail }): ReactNode {
  const cluster = useCluster().id;
  if (!armed) return null;
  if (armed.state === 'applied') return <Notice tone="ok">The armed reset was applied.</Notice>;
  if (armed.state === 'lapsed')
    return <Notice tone="warning">The armed reset lapsed. {armed.problem}</Notice>;
  const disarm = (
    <ActionButton
      small
      name="group.disarm"
      icon={TimerOff}
      task={() => api.call('group.disarm', { cluster, group: id })}
    >
      Disarm
    </ActionButton>
  );
  return (
    <Notice tone="warning" action={disarm}>
      <strong className="font-semibold">A reset is armed.</strong> It applies as soon as the group is empty,
      and lapses <RelativeTime at={armed.until} />.
    </Notice>
  );
}
