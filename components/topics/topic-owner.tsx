import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { OwnerNote } from '@/components/health/owner-note';
import { DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { useLive } from '@/components/live/use-api';
import { FormDialog, type Closable } from '@/components/ui/dialog';
import { Field, Input } from '@/components/ui/field';
import { useForm } from '@/components/ui/use-form';
import type { Ownership } from '@/lib/model/api/owners';

export function TopicOwner({ topic }: { topic: string }): ReactNode {
  const ownership = useLive('owner.get', { cluster: useCluster().id, topic }).data;
  return (
    <span className="flex min-h-6 flex-wrap items-center gap-1">
      {ownership && (
        <>
          {Object.keys(ownership).length > 0 ? <OwnerNote {...ownership} /> : 'No owner yet'}
          <DialogButton
            small
            variant="ghost"
            name="owner.set"
            icon={Pencil}
            label="Edit the owner"
            dialog={(props) => <OwnerDialog topic={topic} ownership={ownership} {...props} />}
          />
        </>
      )}
    </span>
  );
}

function OwnerDialog({
  topic,
  ownership,
  onClose,
}: Closable & { topic: string; ownership: Ownership }): ReactNode {
  const cluster = useCluster().id;
  const { values, bind } = useForm({ owner: '', description: '', runbook: '', ...ownership });
  const body = Object.fromEntries(Object.entries(values).filter(([, text]) => text.trim()));
  return (
    <FormDialog
      title={`Who answers for ${topic}`}
      submit="Save"
      onSubmit={() => api.call('owner.set', { cluster, topic, body })}
      onClose={onClose}
    >
      <Field label="Owner" hint="Its findings name the owner, and a webhook can take one owner’s alerts.">
        <Input {...bind('owner')} />
      </Field>
      <Field label="Description">
        <Input {...bind('description')} />
      </Field>
      <Field label="Runbook">
        <Input type="url" placeholder="https://" {...bind('runbook')} />
      </Field>
    </FormDialog>
  );
}
