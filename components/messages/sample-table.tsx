import type { ReactNode } from 'react';
import { Payload } from './payload';
import { Table } from '@/components/ui/table/table';
import type { Bytes } from '@/lib/model/api/values';

/** The first few messages that a replay or an import would send. `place` says where each comes from. */
export function SampleTable({
  placeHeader,
  rows,
}: {
  placeHeader: string;
  rows: { place: string; key: Bytes; value: Bytes; headers: { name: string }[] }[];
}): ReactNode {
  return (
    <div className="card overflow-clip empty:hidden">
      <Table
        label="The first messages"
        rows={rows.map((row, index) => ({ ...row, index }))}
        idOf={({ index }) => String(index)}
        columns={[
          {
            header: placeHeader,
            phone: 72,
            width: 96,
            cell: (row) => <span className="mono">{row.place}</span>,
          },
          {
            header: 'Key',
            phone: 80,
            width: 120,
            cell: (row) => <Payload bytes={row.key} nullAs="no key" />,
          },
          { header: 'Value', phone: 'auto', cell: (row) => <Payload bytes={row.value} nullAs="tombstone" /> },
          rows.some(({ headers }) => headers.length > 0) && {
            header: 'Headers',
            width: 140,
            cell: (row) => row.headers.map(({ name }) => name).join(', '),
          },
        ]}
      />
    </div>
  );
}
