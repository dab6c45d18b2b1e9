'use client';

import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { DialogButton, Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { Confirmation, PREVIEW_EVERY_MS } from '@/components/actions/confirmation';
import { nodeColumns } from '@/components/nodes/node-columns';
import type { Closable } from '@/components/ui/dialog';
import { Exact } from '@/components/ui/figures';
import { Empty, Notice } from '@/components/ui/states';
import { LiveTable } from '@/components/ui/table/live-table';
import { toast } from '@/components/ui/toast';
import type { TopicDetail } from '@/lib/model/api/topics';
import type { NodeId } from '@/lib/model/snapshot';
import { counted } from '@/lib/support/words';

export function NodesTab({ topic }: { topic: TopicDetail }): ReactNode {
  const { id, can } = useCluster();
  const rows = [
    ...(topic.byNode ?? []),
    ...topic.silentNodes.map((node) => ({ node, paused: false, depth: null, published: null })),
  ];
  return (
    <div className="card overflow-clip">
      <LiveTable
        label="This topic on each node"
        rows={rows}
        idOf={(row) => String(row.node)}
        empty={
          <Empty title="No node has this topic">
            It is registered, but inactive until something publishes to it.
          </Empty>
        }
        footer={counted(rows.length, 'node')}
        columns={[
          ...nodeColumns(id),
          { header: 'Published', width: 140, numeric: true, cell: (row) => <Exact value={row.published} /> },
          can('tombstones') && {
            header: 'Tombstone',
            phone: 48,
            unlabelled: true,
            width: 128,
            cell: ({ node, depth }) =>
              depth !== null && (
                <DialogButton
                  small
                  name="topic.tombstone"
                  icon={Trash2}
                  dialog={(props) => <TombstoneDialog topic={topic.name} node={node} {...props} />}
                >
                  <span className="max-sm:sr-only">Tombstone</span>
                </DialogButton>
              ),
          },
        ]}
      />
    </div>
  );
}

function TombstoneDialog({ topic, node, onClose }: Closable & { topic: string; node: NodeId }): ReactNode {
  const target = { cluster: useCluster().id, topic, node };
  const preview = usePreview('topic.tombstone', target, { everyMs: PREVIEW_EVERY_MS });
  async function tombstone(reason: string | undefined): Promise<void> {
    await api.call('topic.tombstone', { ...target, reason });
    toast(`Took ${topic} off ${node}.`);
  }
  return (
    <Confirmation
      danger
      title={`Tombstone ${topic} on ${node}`}
      submit="Tombstone"
      typed={topic}
      refusal={preview.refusal}
      onSubmit={tombstone}
      onClose={onClose}
    >
      <Previewed preview={preview}>{({ summary }) => <Notice tone="critical">{summary}</Notice>}</Previewed>
    </Confirmation>
  );
}
