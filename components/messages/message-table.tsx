'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { Payload } from './payload';
import { Literal, Size } from '@/components/ui/figures';
import { Tag } from '@/components/ui/status';
import { Table, type TableProps } from '@/components/ui/table/table';
import { Time, useZoneName } from '@/components/ui/time';
import type { Message } from '@/lib/model/api/messages';

export function positionOf({ partition, offset }: Message): string {
  return `${partition}-${offset}`;
}

type MessageTableProps<Row> = Omit<TableProps<Row>, 'columns' | 'height'> & {
  onOpen: (message: Row) => void;
};

export function MessageTable<Row extends Message>({ onOpen, ...table }: MessageTableProps<Row>): ReactNode {
  const carries = useCluster().traits.messages;
  return (
    <Table
      {...table}
      height="max-h-[max(20rem,calc(100dvh-25rem))]"
      columns={[
        {
          header: `Time (${useZoneName()})`,
          width: 208,
          phone: 112,
          cell: (message) => (
            <button
              type="button"
              data-opens
              className="h-6 -outline-offset-2 hover:text-accent hover:underline"
              onClick={() => onOpen(message)}
            >
              <Time hideZone terse precision="millisecond" at={message.timestamp} />
            </button>
          ),
        },
        carries.position && {
          header: 'Partition',
          width: 76,
          numeric: true,
          cell: (message) => <Literal value={message.partition} />,
        },
        carries.position && {
          header: 'Offset',
          width: 104,
          numeric: true,
          cell: (message) => <Literal value={message.offset} />,
        },
        carries.key && {
          header: 'Key',
          width: 160,
          cell: (message) => <Payload bytes={message.decodedKey?.json ?? message.key} nullAs="no key" />,
        },
        {
          header: 'Value',
          phone: 'auto',
          cell: ({ value, decoded, truncated }) => (
            <>
              {decoded.json !== null && (
                <>
                  <Tag>{decoded.format}</Tag>{' '}
                </>
              )}
              {truncated && (
                <>
                  <Tag title="Open the message to read all of it">cut short</Tag>{' '}
                </>
              )}
              <Payload bytes={decoded.json ?? value} nullAs="tombstone" />
            </>
          ),
        },
        {
          header: 'Size',
          width: 88,
          numeric: true,
          cell: (message) => <Size value={message.valueBytes} why="No value" />,
        },
      ]}
    />
  );
}
