'use client';

import type { ReactNode } from 'react';
import { Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import type { Closable } from '@/components/ui/dialog';
import { Notice } from '@/components/ui/states';
import { toast } from '@/components/ui/toast';
import type { Call, DryRunOf } from '@/lib/model/api/client';
import type { NamesWith } from '@/lib/model/api/endpoints';
import type { Difference } from '@/lib/model/diff';
import { Confirmation } from './confirmation';

const CHANGES_SHOWN = 200;

type WithPreview = NamesWith<{ preview: unknown }>;

interface ActionDialogProps<Name extends WithPreview> extends Closable {
  name: Name;
  /** Null while the form is incomplete. */
  call: Call<Name> | null;
  title: string;
  submit: string;
  done: string;
  /** For what cannot be undone: the name that must be typed. */
  typed?: string;
  wide?: boolean;
  /** What to show of the preview, besides its summary and its changes. */
  details?: (preview: DryRunOf<Name>) => ReactNode;
  /** Why the action cannot go ahead after this preview. */
  objection?: (preview: DryRunOf<Name>) => string | false;
  onDone?: () => void;
  /** The form. */
  children?: ReactNode;
}

/** Previews a call as its form changes, and makes exactly the call that was shown. */
export function ActionDialog<Name extends WithPreview>(props: ActionDialogProps<Name>): ReactNode {
  const { name, call, done, details, objection, onDone, children, ...dialog } = props;
  const preview = usePreview(name, call);
  async function submit(reason: string | undefined): Promise<void> {
    await api.call(name, { ...call!, reason, seen: preview.data?.seen });
    toast(done);
    onDone?.();
  }
  return (
    <Confirmation
      {...dialog}
      danger={dialog.typed !== undefined}
      refusal={preview.refusal ?? (preview.data && objection?.(preview.data))}
      onSubmit={submit}
    >
      {children}
      {call && (
        <Previewed preview={preview}>
          {(shown) => {
            const { summary, changes } = shown as { summary?: string; changes?: Difference[] };
            const tone = objection?.(shown) || dialog.typed !== undefined ? 'warning' : 'info';
            return (
              <>
                <Notice tone={tone}>{summary}</Notice>
                {changes && <Changes changes={changes} />}
                {details?.(shown)}
              </>
            );
          }}
        </Previewed>
      )}
    </Confirmation>
  );
}

function Changes({ changes }: { changes: Difference[] }): ReactNode {
  if (changes.length === 0) return <p className="text-muted">Nothing differs.</p>;
  return (
    <ul aria-label="Changes" className="card divide-y">
      {changes.slice(0, CHANGES_SHOWN).map(({ name, before, after }) => (
        <li key={name} className="mono flex flex-wrap gap-x-2 px-3 py-1.5 wrap-anywhere">
          <span className="mr-auto font-medium">{name}</span>
          {before !== null && <del className="text-muted">{before}</del>}
          {before !== null && '→'}
          {after === null ? (
            <span className="font-sans text-muted">not set</span>
          ) : (
            <ins className="no-underline">{after}</ins>
          )}
        </li>
      ))}
      {changes.length > CHANGES_SHOWN && (
        <li className="px-3 py-1.5 text-muted">And {changes.length - CHANGES_SHOWN} more</li>
      )}
    </ul>
  );
}
