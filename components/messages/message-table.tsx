'use client';

import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { Button } from '@/components/ui/button';
import { fieldsOf } from './explorer/message-fields';
import { useMessageParams } from './params';
import { MessageValue, Payload } from './payload';
import { Literal, Size, Unknown } from '@/components/ui/figures';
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
  const [{ column: chosen }, setParams] = useMessageParams();
  return (
    <>
      <div
        role="group"
        aria-label="Columns"
        className="flex flex-wrap gap-1.5 border-b px-3 py-1.5 empty:hidden"
      >
        {chosen.map((name) => (
          <Button
            key={name}
            small
            icon={X}
            label={`Remove the column ${name}`}
            className="max-w-full"
            onClick={() => void setParams({ column: chosen.filter((each) => each !== name) })}
          >
            <span className="mono truncate">{name}</span>
          </Button>
        ))}
      </div>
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
            cell: (message) => (
              <Payload
                bytes={message.decodedKey?.json ?? message.key}
                nullAs="no key"
                marks={message.marks}
              />
            ),
          },
          ...chosen.map((name) => ({
            header: name,
            width: 160,
            phone: 96,
            cell: (message: Row) => <FieldCell message={message} name={name} />,
          })),
          {
            header: 'Value',
            phone: 'auto',
            cell: (message) => <MessageValue message={message} />,
          },
          {
            header: 'Size',
            width: 88,
            numeric: true,
            cell: (message) => <Size value={message.valueBytes} why="No value" />,
          },
        ]}
      />
    </>
  );
}

function FieldCell({ message, name }: { message: Message; name: string }): ReactNode {
  const field = fieldsOf(message).get(name);
  if (field) return <Payload bytes={field.text} marks={message.marks} />;
  return message.truncated && <Unknown why="It may lie in the part of the value that is cut off" />;
}
