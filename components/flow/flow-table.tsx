import type { ReactNode } from 'react';
import { Count, Rate } from '@/components/ui/figures';
import { Status } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import type { Flow, FlowNode } from '@/lib/model/api/flow';
import { few } from '@/lib/support/words';
import { fullNameOf, kindOf, stateOf } from './node-card';

export function FlowTable({ flow, onChoose }: { flow: Flow; onChoose: (node: FlowNode) => void }): ReactNode {
  const names = new Map(flow.nodes.map((node) => [node.id, fullNameOf(node)]));
  const ends = (id: string, near: 'from' | 'to', far: 'from' | 'to'): string =>
    few(
      flow.edges
        .filter((edge) => edge[near] === id)
        .map((edge) => `${names.get(edge[far])}${edge.inferred ? ' (inferred)' : ''}`),
    );
  return (
    <Table
      label="Flow"
      rows={flow.nodes.toSorted((a, b) => a.id.localeCompare(b.id))}
      idOf={({ id }) => id}
      columns={[
        {
          header: 'Name',
          phone: 'auto',
          cell: (node) => (
            <button type="button" className="link h-6 max-w-full truncate" onClick={() => onChoose(node)}>
              {fullNameOf(node)}
            </button>
          ),
        },
        { header: 'Kind', width: 104, cell: kindOf },
        {
          header: 'Trouble',
          phone: 128,
          width: 180,
          cell(node) {
            const state = stateOf(node);
            return state && <Status tone={state.tone}>{state.words}</Status>;
          },
        },
        { header: 'From', wraps: true, cell: ({ id }) => ends(id, 'to', 'from') },
        { header: 'To', wraps: true, cell: ({ id }) => ends(id, 'from', 'to') },
        { header: 'Rate', width: 88, numeric: true, cell: ({ rate }) => <Rate value={rate} /> },
        {
          header: 'Waiting',
          phone: 72,
          width: 88,
          numeric: true,
          cell: ({ backlog }) => <Count value={backlog} />,
        },
      ]}
    />
  );
}
