'use client';

import { UserMinus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { DialogButton } from '@/components/live/actions';
import { useCluster } from '@/components/live/cluster';
import type { Closable } from '@/components/ui/dialog';
import { Field, Input, Select } from '@/components/ui/field';
import type { GroupDetail } from '@/lib/model/api/groups';

export function ForgetTopicDialog({ group, onClose }: Closable & { group: GroupDetail }): ReactNode {
  const cluster = useCluster().id;
  const topics = [...new Set([...group.partitions.map(({ topic }) => topic), ...group.topics])];
  const [topic, setTopic] = useState(
    group.partitions.find(({ abandoned }) => abandoned)?.topic ?? topics[0] ?? '',
  );
  return (
    <PreviewedDialog
      name="group.forgetTopic"
      call={topic ? { cluster, group: group.id, body: { topic } } : null}
      title="Delete the offsets of one topic"
      submit="Delete offsets"
      done={`${group.id} has forgotten ${topic}.`}
      typed={topic}
      onClose={onClose}
    >
      <Field label="Topic" hint="No member may be subscribed to it.">
        <Select value={topic} options={topics.map((name) => [name, name])} onChange={setTopic} />
      </Field>
    </PreviewedDialog>
  );
}

export function CopyOffsetsDialog({ group, onClose }: Closable & { group: string }): ReactNode {
  const cluster = useCluster().id;
  const [typed, setTyped] = useState('');
  const to = typed.trim();
  return (
    <PreviewedDialog
      name="group.copyOffsets"
      call={to ? { cluster, group, body: { to } } : null}
      title={`Copy the offsets of ${group}`}
      submit="Copy offsets"
      done={`Copied the offsets to ${to}.`}
      onClose={onClose}
    >
      <Field label="To the group" hint="A new one, or one without members.">
        <Input required value={typed} onChange={setTyped} />
      </Field>
    </PreviewedDialog>
  );
}

export function RemoveMemberButton({ group, instanceId }: { group: string; instanceId: string }): ReactNode {
  const call = { cluster: useCluster().id, group, body: { instanceId } };
  const title = `Remove ${instanceId}`;
  return (
    <DialogButton
      small
      variant="ghost"
      name="group.removeMember"
      icon={UserMinus}
      label={title}
      dialog={(props) => (
        <PreviewedDialog
          name="group.removeMember"
          call={call}
          title={title}
          submit="Remove member"
          done={`Removed ${instanceId}.`}
          {...props}
        />
      )}
    />
  );
}
