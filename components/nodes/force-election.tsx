'use client';

import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { DialogButton, Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import type { Closable } from '@/components/ui/dialog';
import { Notice } from '@/components/ui/states';
import { toast } from '@/components/ui/toast';
import { counted } from '@/lib/support/words';
import { Confirmation } from '@/components/actions/confirmation';

interface Partition {
  topic: string;
  partition: number;
}

/** `terse` leaves only an icon on a phone. */
export function ForceElectionButton({ terse, ...partition }: Partition & { terse?: boolean }): ReactNode {
  if (!useCluster().can('nodeControl')) return null;
  return (
    <DialogButton
      small
      name="election.force"
      dialog={(props) => <ForceElectionDialog {...partition} {...props} />}
    >
      {terse && <Wrench className="sm:hidden" />}
      <span className={terse ? 'max-sm:sr-only' : undefined}>Force election</span>
    </DialogButton>
  );
}

function ForceElectionDialog({ topic, partition, onClose }: Partition & Closable): ReactNode {
  const target = { cluster: useCluster().id, topic, partition };
  const preview = usePreview('election.force', target);
  async function submit(reason: string | undefined): Promise<void> {
    const { node, lost } = await api.call('election.force', { ...target, reason });
    toast(`Node ${node} now leads the partition, and ${counted(lost, 'message was', 'messages were')} lost.`);
  }
  return (
    <Confirmation
      danger
      title={`Force an election on ${topic}, partition ${partition}`}
      submit="Force election"
      typed={topic}
      refusal={preview.refusal}
      onSubmit={submit}
      onClose={onClose}
    >
      <Previewed preview={preview}>
        {({ node, lost }) => (
          <Notice tone="critical">
            Node {node} would lead without {counted(lost, 'message')} that it never received. Starting a node
            that was in sync loses nothing.
          </Notice>
        )}
      </Previewed>
    </Confirmation>
  );
}
