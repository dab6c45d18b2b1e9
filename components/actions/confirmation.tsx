'use client';

import { useState, type ReactNode } from 'react';
import { Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { FormDialog, type Closable, type FormDialogProps } from '@/components/ui/dialog';
import { Field, Input } from '@/components/ui/field';
import { Exact, Size } from '@/components/ui/figures';
import { Properties } from '@/components/ui/page';
import { Notice } from '@/components/ui/states';
import { toast } from '@/components/ui/toast';
import type { NamesWith } from '@/lib/model/api/endpoints';
import { ApiError, type Call, type ResponseOf } from '@/lib/model/api/client';
import type { ClusterSummary } from '@/lib/model/api/clusters';
import type { lossPreview, LossPreview } from '@/lib/model/api/values';
import { counted } from '@/lib/support/words';

/** Traffic goes on while the user reads, so a preview that is cheap to take is taken again. */
export const PREVIEW_EVERY_MS = 2000;
const CONSUMERS_NAMED = 8;

interface ConfirmationProps extends Omit<FormDialogProps, 'onSubmit' | 'description' | 'alternative'> {
  /** For what cannot be undone: the name that must be typed. */
  typed?: string;
  onSubmit: (reason: string | undefined) => Promise<unknown>;
  /** A second button, which submits and then takes the usual next step. */
  followUp?: false | { label: string; run: () => Promise<unknown> };
}

/** For a dialog that writes, so that nobody takes production for staging. */
export function onCluster({ name, environment }: ClusterSummary): string {
  return `On ${name}${environment ? ` (${environment})` : ''}.`;
}

/** To be held for approval is no failure, so the dialog closes. */
function reportHeld(error: unknown): void {
  if (!(error instanceof ApiError && error.code === 'approval_required')) throw error;
  toast('Nothing has happened yet. It waits on the Approvals page for a second person.', { tone: 'info' });
}

/** Confirms a disruptive or irreversible action. It names the cluster, and takes a reason for the audit trail. */
export function Confirmation({
  typed,
  refusal,
  onSubmit,
  followUp,
  children,
  ...dialog
}: ConfirmationProps): ReactNode {
  const cluster = useCluster();
  const { gaps } = cluster;
  const [answer, setAnswer] = useState('');
  const [reason, setReason] = useState('');
  const unconfirmed = typed !== undefined && answer.trim() !== typed.trim();
  const submit = (next?: () => Promise<unknown>) =>
    onSubmit(reason.trim() || undefined).then(next, reportHeld);
  return (
    <FormDialog
      {...dialog}
      description={`${onCluster(cluster)}${typed === undefined ? '' : ' This can’t be undone.'}`}
      refusal={refusal || (unconfirmed && 'Type the name first.')}
      onSubmit={() => submit()}
      alternative={followUp ? { label: followUp.label, onSubmit: () => submit(followUp.run) } : undefined}
    >
      {children}
      {cluster.requireApproval && typed !== undefined && (
        <Notice tone="info">On this cluster, it happens only once a second person has approved it.</Notice>
      )}
      {gaps.length > 0 && (
        <Notice tone="warning">
          {counted(gaps.length, 'source')} did not answer, so this may affect more than is shown.
        </Notice>
      )}
      {typed !== undefined && (
        <Field
          label={
            <>
              Type <code className="mono rounded bg-raised px-1 py-0.5">{typed}</code> to confirm
            </>
          }
        >
          <Input value={answer} onChange={setAnswer} />
        </Field>
      )}
      <Field label="Reason" hint="Optional. It goes into the audit trail.">
        {/* With focus here from the start, a repeated Enter would confirm. */}
        <Input data-skip-focus value={reason} maxLength={500} onChange={setReason} />
      </Field>
    </FormDialog>
  );
}

interface LossDialogProps<Name extends NamesWith<{ preview: typeof lossPreview }>> extends Closable {
  name: Name;
  call: Call<Name>;
  /** Such as `Empty channel`. */
  act: string;
  object: string;
  title?: string;
  done: string | ((result: ResponseOf<Name>) => string);
  onDone?: () => void;
}

/** Empties, deletes or discards, after showing exactly what that loses. */
export function LossDialog<Name extends NamesWith<{ preview: typeof lossPreview }>>(
  props: LossDialogProps<Name>,
): ReactNode {
  const { name, call, act, object, done, title = `${act} ${object}` } = props;
  const preview = usePreview(name, call, { everyMs: PREVIEW_EVERY_MS });
  async function submit(reason: string | undefined): Promise<void> {
    const result = await api.call(name, { ...call, reason, seen: preview.data?.seen });
    toast(typeof done === 'string' ? done : done(result));
    props.onDone?.();
  }
  return (
    <Confirmation
      danger
      title={title}
      submit={act}
      typed={object}
      refusal={preview.refusal}
      onSubmit={submit}
      onClose={props.onClose}
    >
      <Previewed preview={preview}>{(loss) => <Loss loss={loss} />}</Previewed>
    </Confirmation>
  );
}

export function Loss({ loss }: { loss: LossPreview }): ReactNode {
  const behind = loss.consumers.filter(({ unread }) => unread !== 0);
  const consumers = behind.slice(0, CONSUMERS_NAMED);
  const unnamed = behind.length - consumers.length;
  return (
    <>
      <Notice tone="critical">{loss.summary}</Notice>
      <Properties
        entries={[
          ['Messages', <Exact key="count" value={loss.messages} qualifier={loss.upperBound && 'atMost'} />],
          loss.sizeBytes !== null && ['Size', <Size key="size" value={loss.sizeBytes} />],
          consumers.length > 0 && [
            'Not yet read by',
            <ul key="consumers">
              {consumers.map(({ kind, name, unread }) => (
                <li key={`${kind}/${name}`}>
                  {kind} {name}: <Exact value={unread} />
                </li>
              ))}
              {unnamed > 0 && <li>and {unnamed} more</li>}
            </ul>,
          ],
        ]}
      />
    </>
  );
}
