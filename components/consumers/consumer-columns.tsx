import { Trend } from '@/components/charts/sparkline';
import { links } from '@/components/live/links';
import { Count, Rate } from '@/components/ui/figures';
import { capitalise } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import type { Columns } from '@/components/ui/table/column';
import type { ConsumerRow } from '@/lib/model/api/consumers';
import { VerdictStatus } from '@/components/health/health';
import { deadColumn } from './dead-letters';
import { AgeFigure, backlogQualifier, outlook } from './lag';

export function consumerId({ kind, topic, name }: ConsumerRow): string {
  return `${kind}/${topic}/${name}`;
}

export function consumerColumns(
  cluster: string,
  { withTopic = true, withDead = false } = {},
): Columns<ConsumerRow> {
  return [
    {
      header: 'Consumer',
      phone: 'auto',
      sort: 'name',
      cell: (row) => <NameLink href={links.subject(cluster, row)}>{row.name}</NameLink>,
    },
    {
      header: 'Verdict',
      phone: 132,
      sort: 'verdict',
      width: 176,
      cell: (row) => <VerdictStatus consumer={row} />,
    },
    { header: 'Kind', width: 76, cell: (row) => <span className="text-muted">{capitalise(row.kind)}</span> },
    withTopic && {
      header: 'Topic',
      cell: ({ topics: [first, ...others] }) =>
        first !== undefined && (
          <span className="flex items-center gap-1.5 text-muted">
            <NameLink quiet href={links.topic(cluster, first)}>
              {first}
            </NameLink>
            {others.length > 0 && <span title={others.join(', ')}>+{others.length}</span>}
          </span>
        ),
    },
    {
      header: 'Backlog',
      phone: 80,
      sort: 'backlog',
      width: 160,
      numeric: true,
      cell: (row) => (
        <Trend values={row.backlogSparkline} inRate={row.inRate}>
          <Count value={row.backlog} qualifier={backlogQualifier(row)} />
        </Trend>
      ),
    },
    {
      header: 'Outlook',
      width: 128,
      cell: (row) => <span className="text-muted tabular-nums">{outlook(row)}</span>,
    },
    { header: 'Oldest', sort: 'age', width: 80, numeric: true, cell: (row) => <AgeFigure age={row.age} /> },
    withDead && deadColumn,
    { header: 'Out', sort: 'outRate', width: 80, numeric: true, cell: (row) => <Rate value={row.outRate} /> },
    {
      header: 'Clients',
      sort: 'clientCount',
      width: 76,
      numeric: true,
      cell: (row) => <Count value={row.clientCount} />,
    },
  ];
}
