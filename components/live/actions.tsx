'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useRef, type ReactNode } from 'react';
import { Button, type ButtonProps } from '@/components/ui/button';
import { useDialog, type Closable } from '@/components/ui/dialog';
import { Failure, Skeleton } from '@/components/ui/states';
import { dismiss, toastFailure } from '@/components/ui/toast';
import { useTask, type Task } from '@/components/ui/use-task';
import type { NamesWith } from '@/lib/model/api/endpoints';
import type { Call, DryRunOf } from '@/lib/model/api/client';
import type { EndpointName } from '@/lib/model/api/endpoints';
import { api } from './api';
import { useRefusals } from './cluster';

/** Runs an action that needs no dialog. A failure becomes a toast, which the next try takes away. */
export function useAction(): { run: (task: Task) => void; pending: boolean; error: Error | null } {
  const failureToast = useRef<number>(undefined);
  const { run, pending, error } = useTask((failure) => {
    failureToast.current = toastFailure(failure);
  });
  return {
    run(task) {
      if (failureToast.current !== undefined) dismiss(failureToast.current);
      run(task);
    },
    pending,
    error,
  };
}

/** `name` is the call that the user must be allowed to make. */
type GuardedProps = Omit<ButtonProps, 'name'> & { name: EndpointName };

export function ActionButton({ name, task, refusal, ...button }: GuardedProps & { task: Task }): ReactNode {
  const { run, pending } = useAction();
  return (
    <Button
      {...button}
      refusal={useRefusals()(name) ?? refusal}
      pending={pending}
      onClick={() => run(task)}
    />
  );
}

export function DialogButton({
  name,
  dialog,
  refusal,
  ...button
}: GuardedProps & { dialog: (props: Closable) => ReactNode }): ReactNode {
  const [shown, open] = useDialog();
  return (
    <>
      <Button {...button} refusal={useRefusals()(name) ?? refusal} onClick={() => open(dialog)} />
      {shown}
    </>
  );
}

export interface Preview<Data> {
  data: Data | undefined;
  error: Error | null;
  /** Why the action must wait: nobody should confirm what they have not been shown. */
  refusal: string | null;
}

/** The dry run of a destructive call. `call` is null while the form is incomplete. */
export function usePreview<Name extends NamesWith<{ preview: unknown }>>(
  name: Name,
  call: Call<Name> | null,
  { everyMs, key }: { everyMs?: number; key?: string } = {},
): Preview<DryRunOf<Name>> {
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ['preview', name, call, key],
    enabled: call !== null,
    gcTime: 0,
    refetchInterval: everyMs,
    placeholderData: keepPreviousData,
    queryFn: async ({ signal }) => ({
      preview: await api.preview(name, { ...(call as Call<Name>), signal }),
    }),
  });
  if (!call) return { data: undefined, error: null, refusal: 'Complete the form first.' };
  const waiting = !data || isPlaceholderData;
  return {
    data: data?.preview,
    error,
    refusal: error ? 'The preview failed.' : waiting ? 'Waiting for the preview.' : null,
  };
}

export function Previewed<Data>({
  preview,
  children,
}: {
  preview: Preview<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  if (preview.error) return <Failure error={preview.error} />;
  return preview.data === undefined ? <Skeleton className="h-16" /> : children(preview.data);
}
