'use client';

import { Eye, EyeOff } from 'lucide-react';
import { useQueryState } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { useLive } from '@/components/live/use-api';
import { Button } from '@/components/ui/button';
import { FormDialog, useDialog, type Closable } from '@/components/ui/dialog';
import { Field, Input } from '@/components/ui/field';
import { Notice } from '@/components/ui/states';
import { few } from '@/lib/support/words';

/** Says what is masked in a topic, and lets those who may see it say why. */
export function MaskNotice({ topic }: { topic: string }): ReactNode {
  const masking = useLive('mask.get', { cluster: useCluster().id, topic }).data;
  const [reason, setReason] = useQueryState('unmask');
  const [dialog, open] = useDialog();
  if (!masking?.fields.length) return null;
  const fields = few(masking.fields);
  if (masking.unmasking === 'always')
    return <Notice>As an admin, you see what is masked here: {fields}.</Notice>;
  if (reason) {
    const maskAgain = (
      <Button small icon={EyeOff} onClick={() => void setReason(null)}>
        Mask again
      </Button>
    );
    return (
      <Notice tone="warning" action={maskAgain}>
        You have asked to unmask {fields}. The audit trail gives your reason: {reason}
      </Notice>
    );
  }
  const ask = () => open((props) => <UnmaskDialog onReason={setReason} {...props} />);
  const unmask = masking.unmasking === 'withReason' && (
    <Button small icon={Eye} onClick={ask}>
      Unmask
    </Button>
  );
  return (
    <>
      <Notice action={unmask}>Masked: {fields}. Searches, counts and exports see only the masks.</Notice>
      {dialog}
    </>
  );
}

function UnmaskDialog({
  onReason,
  onClose,
}: Closable & { onReason: (reason: string) => Promise<unknown> }): ReactNode {
  const [reason, setReason] = useState('');
  return (
    <FormDialog title="Unmask this topic" submit="Unmask" onSubmit={() => onReason(reason)} onClose={onClose}>
      <Field label="Reason" hint="The audit trail keeps it with each read.">
        <Input required pattern=".*\S.*" maxLength={500} value={reason} onChange={setReason} />
      </Field>
    </FormDialog>
  );
}
