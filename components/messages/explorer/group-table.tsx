import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRefusals } from '@/components/live/cluster';
import { Button } from '@/components/ui/button';
import { useDialog } from '@/components/ui/dialog';
import { formatExact, formatShare, UNKNOWN } from '@/components/ui/format';
import { Bar, Tag } from '@/components/ui/status';
import type { Column, Sorting } from '@/components/ui/table/column';
import { Table } from '@/components/ui/table/table';
import type { Aggregate, AggregateGroup } from '@/lib/model/api/explorer';
import { allOf } from '@/lib/model/field-path';
import { fromTheStart, selectionOf, useMessageParams } from '../params';
import { Payload } from '../payload';
import { ReplayDialog } from '../replay-dialog';

export type Measure = 'count' | 'sum' | 'min' | 'max';

/** Doubles hold about this many digits, and a sum's later ones are noise. */
const figure = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 13 });
export const formatFigure = (value: number | null): string =>
  value === null ? UNKNOWN : figure.format(value);

interface GroupTableProps {
  topic: string;
  /** The heading of the first column. */
  field: string;
  aggregate: Aggregate;
  /** What the bars show, where a field is summed. */
  measure?: { value: Measure; onChange: (measure: Measure) => void };
}

/** Groups as a table and a bar chart in one. A row opens its messages, and can be replayed. */
export function GroupTable({
  topic,
  field,
  aggregate: { groups, matched },
  measure,
}: GroupTableProps): ReactNode {
  const [params, setParams] = useMessageParams();
  const [dialog, open] = useDialog();
  const mayNotReplay = useRefusals()('job.copy');
  const drawn = measure?.value ?? 'count';
  const longest = Math.max(...groups.map((group) => Math.abs(group[drawn] ?? 0)));
  const sortOf = (name: Measure) => (name === 'min' ? name : `-${name}`);
  const sorting: Sorting | undefined = measure && {
    by: sortOf(drawn),
    onChange: (by) => measure.onChange(by.replace('-', '') as Measure),
  };
  const figureColumn = (header: string, name: Measure): Column<AggregateGroup> => ({
    header,
    sort: name,
    numeric: true,
    width: 120,
    phone: name === drawn ? 80 : undefined,
    cell: (group) => formatFigure(group[name]),
  });
  const narrowed = ({ filter }: AggregateGroup) => ({
    ...params,
    filter: allOf(params.filter, filter ?? ''),
  });

  return (
    <>
      <Table
        label={`Messages by ${field}`}
        rows={groups}
        idOf={({ type, value }) => `${type} ${value}`}
        sorting={sorting}
        height="max-h-[max(20rem,calc(100dvh-25rem))]"
        columns={[
          {
            header: field,
            phone: 'auto',
            cell: (group) =>
              group.filter === null ? (
                <GroupName group={group} />
              ) : (
                <button
                  type="button"
                  data-opens
                  title={group.value}
                  className="block h-6 max-w-full truncate -outline-offset-2 hover:text-accent hover:underline"
                  onClick={() =>
                    void setParams(
                      { filter: narrowed(group).filter, view: 'list', ...fromTheStart },
                      { history: 'push' },
                    )
                  }
                >
                  <GroupName group={group} />
                </button>
              ),
          },
          {
            header: 'Chart',
            unlabelled: true,
            phone: 48,
            cell: (group) => <Bar share={Math.abs(group[drawn] ?? 0) / longest} />,
          },
          figureColumn('Messages', 'count'),
          { header: 'Share', numeric: true, width: 80, cell: ({ count }) => formatShare(count / matched) },
          ...(measure
            ? [figureColumn('Sum', 'sum'), figureColumn('Minimum', 'min'), figureColumn('Maximum', 'max')]
            : []),
          {
            header: 'Actions',
            unlabelled: true,
            width: 52,
            phone: 44,
            cell: (group) => (
              <Button
                small
                icon={Copy}
                label={`Replay these ${formatExact(group.count)}`}
                refusal={mayNotReplay ?? (group.filter === null && 'This value is too long for a filter.')}
                onClick={() =>
                  open((props) => (
                    <ReplayDialog topic={topic} selection={selectionOf(narrowed(group))} {...props} />
                  ))
                }
              />
            ),
          },
        ]}
      />
      {dialog}
    </>
  );
}

function GroupName({ group: { type, value } }: { group: AggregateGroup }): ReactNode {
  if (type === 'text') return <Payload bytes={value} />;
  if (type === 'missing' || type === 'null') return <Tag>{type === 'null' ? 'null' : 'no such field'}</Tag>;
  return <span className="mono text-violet">{value}</span>;
}
