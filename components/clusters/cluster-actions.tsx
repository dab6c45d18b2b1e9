'use client';

import { Pencil, Plus, Unplug } from 'lucide-react';
import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import { Confirmation } from '@/components/actions/confirmation';
import { DialogButton, Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { ClusterContext } from '@/components/live/cluster';
import type { Closable } from '@/components/ui/dialog';
import { Notice } from '@/components/ui/states';
import { Tag } from '@/components/ui/status';
import { toast } from '@/components/ui/toast';
import type { ClusterSummary } from '@/lib/model/api/clusters';

// The overview offers the form too, and should not have to load it first.
const AddClusterDialog = dynamic(async () => (await import('./cluster-dialog')).AddClusterDialog, {
  ssr: false,
});
const EditClusterDialog = dynamic(async () => (await import('./cluster-dialog')).EditClusterDialog, {
  ssr: false,
});

export function AddClusterButton({ primary }: { primary?: boolean }): ReactNode {
  return (
    <DialogButton
      name="cluster.add"
      icon={Plus}
      variant={primary ? 'primary' : 'plain'}
      dialog={(props) => <AddClusterDialog {...props} />}
    >
      Add a cluster
    </DialogButton>
  );
}

export function ClusterActions({ cluster }: { cluster: ClusterSummary }): ReactNode {
  if (cluster.fixed)
    return <Tag title="It comes from a flag or the configuration file. Change it there.">fixed</Tag>;
  return (
    <ClusterContext value={cluster}>
      <DialogButton
        small
        variant="ghost"
        name="cluster.edit"
        icon={Pencil}
        label={`Edit ${cluster.name}`}
        dialog={(props) => <EditClusterDialog cluster={cluster} {...props} />}
      />
      <DialogButton
        small
        variant="ghost"
        name="cluster.remove"
        icon={Unplug}
        label={`Remove ${cluster.name}`}
        dialog={(props) => <RemoveDialog cluster={cluster} {...props} />}
      />
    </ClusterContext>
  );
}

function RemoveDialog({ cluster: { id, name }, onClose }: Closable & { cluster: ClusterSummary }): ReactNode {
  const preview = usePreview('cluster.remove', { cluster: id });
  async function remove(reason: string | undefined): Promise<void> {
    await api.call('cluster.remove', { cluster: id, reason });
    toast(`Removed ${name}.`);
  }
  return (
    <Confirmation
      danger
      title={`Remove ${name}`}
      submit="Remove"
      refusal={preview.refusal}
      onSubmit={remove}
      onClose={onClose}
    >
      <Previewed preview={preview}>{({ summary }) => <Notice>{summary}</Notice>}</Previewed>
    </Confirmation>
  );
}
