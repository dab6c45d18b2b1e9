'use client';

import type { ReactNode } from 'react';
import { Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import type { Closable } from '@/components/ui/dialog';
import { Notice } from '@/components/ui/states';
import { toast } from '@/components/ui/toast';
import type { Call, DryRunOf, PreviewOf, ResponseOf } from '@/lib/model/api/client';
import type { NamesWith } from '@/lib/model/api/endpoints';
import type { Difference } from '@/lib/model/diff';
import { Changes } from './changes';
import { Confirmation } from './confirmation';

type WithPreview = NamesWith<{ preview: unknown }>;
type WithSummary = {
  [Name in WithPreview]: PreviewOf<Name> extends { summary: string } ? Name : never;
}[WithPreview];

interface PreviewedDialogProps<Name extends WithSummary> extends Closable {
  name: Name;
  /** Null while the form is incomplete. */
  call: Call<Name> | null;
  title: string;
  submit: string;
  /** For what cannot be undone: the name that must be typed. */
  typed?: string;
  wide?: boolean;
  done?: string | ((result: ResponseOf<Name>) => string);
  onDone?: (result: ResponseOf<Name>) => void;
  /** What to show of the preview, besides its summary and its changes. */
  details?: (preview: DryRunOf<Name>) => ReactNode;
  /** Why the action cannot go ahead after this preview. */
  objection?: (preview: DryRunOf<Name>) => string | false;
  children?: ReactNode;
}

/** A form, the sentence that says what its call would do, and the button that does just that. */
export function PreviewedDialog<Name extends WithSummary>({
  name,
  call,
  done,
  onDone,
  details,
  objection,
  children,
  ...dialog
}: PreviewedDialogProps<Name>): ReactNode {
  const preview = usePreview(name, call);
  async function submit(reason: string | undefined): Promise<void> {
    const result = await api.call(name, { ...call!, reason, seen: preview.data?.seen });
    if (done) toast(typeof done === 'string' ? done : done(result));
    onDone?.(result);
  }
  const danger = dialog.typed !== undefined;
  return (
    <Confirmation
      {...dialog}
      danger={danger}
      refusal={preview.refusal ?? (preview.data && objection?.(preview.data))}
      onSubmit={submit}
    >
      {children}
      {call && (
        <Previewed preview={preview}>
          {(shown) => {
            const { summary, changes } = shown as { summary?: string; changes?: Difference[] };
            return (
              <>
                <Notice tone={danger ? 'critical' : objection?.(shown) ? 'warning' : undefined}>
                  {summary}
                </Notice>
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
