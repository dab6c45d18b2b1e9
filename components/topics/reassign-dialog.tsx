'use client';

import type { ReactNode } from 'react';
import { Previewed, usePreview } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { useLive } from '@/components/live/use-api';
import { Confirmation } from '@/components/actions/confirmation';
import type { Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input } from '@/components/ui/field';
import { Literal } from '@/components/ui/figures';
import { NUMBER_LIST_RULE, parseNumberList } from '@/components/ui/number-list';
import { Notice } from '@/components/ui/states';
import { Table } from '@/components/ui/table/table';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import type { PartitionRow } from '@/lib/model/api/topics';

export function ReassignDialog({
  topic,
  partition,
  onClose,
}: Closable & { topic: string; partition: PartitionRow }): ReactNode {
  const cluster = useCluster().id;
  const { values, bind } = useForm({
    partitions: `${partition.id}`,
    replicas: partition.replicas.join(', '),
  });
  const nodes = useLive('node.list', { cluster }).data?.nodes ?? [];
  const up = nodes.filter((node) => node.up);
  const [ids, replicas] = [parseNumberList(values.partitions), parseNumberList(values.replicas)];
  const down = nodes.filter(({ id, up }) => !up && replicas?.includes(Number(id)));
  const call =
    ids?.length && replicas?.length
      ? { cluster, topic, body: { partitions: ids.map((id) => ({ partition: id, replicas })) } }
      : null;
  const preview = usePreview('partition.reassign', call);
  const unchanged = preview.data?.partitions.every(({ before, after }) => before.join() === after?.join());

  async function reassign(reason: string | undefined): Promise<void> {
    if (!call) return;
    await api.call('partition.reassign', { ...call, reason });
    toast('The reassignment has begun.');
  }

  return (
    <Confirmation
      title={`Reassign partitions of ${topic}`}
      submit="Reassign"
      refusal={preview.refusal ?? (unchanged && 'Choose other nodes, or another order.')}
      onSubmit={reassign}
      onClose={onClose}
    >
      <FieldRow>
        <Field label="Partitions" error={!ids && NUMBER_LIST_RULE}>
          <Input required {...bind('partitions')} />
        </Field>
        <Field
          label="Nodes"
          hint={`The preferred leader first. Up now: ${up.map(({ id }) => id).join(', ')}.`}
          error={!replicas && NUMBER_LIST_RULE}
        >
          <Input required {...bind('replicas')} />
        </Field>
      </FieldRow>
      {down.map(({ id }) => (
        <Notice key={id} tone="warning">
          Node {id} is down. A move to it can’t finish until it is back, and writes may be refused meanwhile.
        </Notice>
      ))}
      {call && (
        <Previewed preview={preview}>
          {({ summary, partitions }) => (
            <>
              {!unchanged && <Notice>{summary}</Notice>}
              <div className="card overflow-clip empty:hidden">
                <Table
                  label="Replicas before and after"
                  height="max-h-52"
                  rows={partitions}
                  idOf={(row) => String(row.partition)}
                  columns={[
                    { header: 'Partition', width: 90, cell: (row) => row.partition },
                    {
                      header: 'Before',
                      width: 110,
                      cell: (row) => <Literal value={row.before.join(', ')} />,
                    },
                    {
                      header: 'After',
                      width: 110,
                      cell: (row) => <Literal value={row.after?.join(', ') ?? null} />,
                    },
                  ]}
                />
              </div>
            </>
          )}
        </Previewed>
      )}
    </Confirmation>
  );
}
