'use client';

import { ArrowRightFromLine } from 'lucide-react';
import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { DialogButton } from '@/components/live/actions';
import { useCluster } from '@/components/live/cluster';
import type { Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, NumberInput } from '@/components/ui/field';
import { Duration, Size } from '@/components/ui/figures';
import { formatBytes, formatExact } from '@/components/ui/format';
import { NUMBER_LIST_RULE, parseNumberList } from '@/components/ui/number-list';
import { Properties } from '@/components/ui/page';
import { Notice } from '@/components/ui/states';
import { Table } from '@/components/ui/table/table';
import { useForm } from '@/components/ui/use-form';
import { useSettled } from '@/components/ui/use-settled';
import type { DryRunOf } from '@/lib/model/api/client';
import type { MoveGoal } from '@/lib/model/api/moves';

export function goalInWords(goal: MoveGoal): string {
  if (goal.goal === 'drain') return `Drain node ${goal.node}`;
  return goal.goal === 'balance' ? 'Balance the cluster' : `Change the replicas of ${goal.topic}`;
}

export function DrainButton({ node }: { node: number }): ReactNode {
  return (
    <DialogButton
      name="move.start"
      icon={ArrowRightFromLine}
      dialog={(props) => <MoveDialog goal={{ goal: 'drain', node }} {...props} />}
    >
      Drain
    </DialogButton>
  );
}

export function MoveDialog({ goal, onClose }: Closable & { goal: MoveGoal }): ReactNode {
  const cluster = useCluster().id;
  const { values, bind } = useForm({
    replicas: goal.goal === 'replicas' ? String(goal.replicas) : '1',
    throttle: '50',
    batchSize: '50',
    exclude: '',
  });
  const exclude = values.exclude.trim() ? parseNumberList(values.exclude) : undefined;
  const isReady = useSettled(values) === values && values.replicas && values.throttle && values.batchSize;
  const body = {
    ...(goal.goal === 'replicas' ? { ...goal, replicas: Number(values.replicas) } : goal),
    throttleBytesPerSecond: Math.round(Number(values.throttle) * 1024 ** 2),
    batchSize: Number(values.batchSize),
  };
  return (
    <PreviewedDialog
      wide
      name="move.start"
      call={isReady && exclude !== null ? { cluster, body: { ...body, exclude } } : null}
      title={goalInWords(goal)}
      submit="Start moving"
      done="Started. The Nodes page shows how far it is."
      objection={({ partitions }) => partitions === 0 && 'Nothing needs to move.'}
      details={(plan) => <Plan plan={plan} />}
      onClose={onClose}
    >
      <FieldRow>
        {goal.goal === 'replicas' && (
          <Field label="Replicas">
            <NumberInput min={1} {...bind('replicas')} />
          </Field>
        )}
        <Field label="Throttle" hint="MiB a second, for each node.">
          <NumberInput step="any" {...bind('throttle')} />
        </Field>
        <Field label="Batch" hint="Partitions at once.">
          <NumberInput min={1} {...bind('batchSize')} />
        </Field>
        <Field
          label="Excluded nodes"
          hint="These get no new replicas."
          error={exclude === null && NUMBER_LIST_RULE}
        >
          <Input {...bind('exclude')} />
        </Field>
      </FieldRow>
    </PreviewedDialog>
  );
}

function Plan({ plan }: { plan: DryRunOf<'move.start'> }): ReactNode {
  const figure = (
    header: string,
    key: 'bytes' | 'replicas' | 'leaders',
    format: (value: number) => string,
  ) => ({
    header,
    numeric: true,
    width: key === 'bytes' ? 200 : 120,
    cell: ({ before, after }: (typeof plan.nodes)[number]) =>
      before[key] === after[key] ? (
        <span className="text-muted">{format(before[key])}</span>
      ) : (
        `${format(before[key])} → ${format(after[key])}`
      ),
  });
  return (
    <>
      {plan.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      <Properties
        entries={[
          ['To copy', <Size key="bytes" value={plan.bytes} />],
          ['Time', <Duration key="time" value={plan.estimatedMs} qualifier="estimate" />],
        ]}
      />
      <div className="card overflow-clip">
        <Table
          label="Before and after"
          height="max-h-64"
          rows={plan.nodes}
          idOf={({ id }) => String(id)}
          columns={[
            { header: 'Node', width: 64, cell: ({ id }) => id },
            plan.nodes.some(({ rack }) => rack) && { header: 'Rack', width: 96, cell: ({ rack }) => rack },
            figure('Stored', 'bytes', formatBytes),
            figure('Replicas', 'replicas', formatExact),
            figure('Leaders', 'leaders', formatExact),
          ]}
        />
      </div>
      <details>
        <summary className="cursor-pointer py-1 text-muted">
          {plan.moves.length < plan.partitions ? `The first ${plan.moves.length} moves` : 'The moves'}
        </summary>
        <Properties
          entries={plan.moves.map(({ topic, partition, before, after }) => [
            `${topic}/${partition}`,
            `${before.join(', ')} → ${after.join(', ')}`,
          ])}
        />
      </details>
    </>
  );
}
