'use client';

import { GitCompare } from 'lucide-react';
import { createContext, use, useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { type Closable, Dialog, useDialog } from '@/components/ui/dialog';
import { Checkbox } from '@/components/ui/field';
import { Tag } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import { toast } from '@/components/ui/toast';
import type { Message } from '@/lib/model/api/messages';
import { counted } from '@/lib/support/words';
import { positionOf } from '../message-table';
import { fieldsOf } from './message-fields';

const MAX_ROWS = 500;
/** Of a long value, this much is shown around its first difference. */
const SHOWN_LENGTH = 600;

/** The message that waits for a second to be compared with. */
const Chosen = createContext<[Message | undefined, (message: Message | undefined) => void] | null>(null);

export function ComparisonProvider({ children }: { children: ReactNode }): ReactNode {
  return <Chosen value={useState<Message>()}>{children}</Chosen>;
}

const nameOf = ({ partition, offset }: Message) => `Partition ${partition}, offset ${offset}`;

export function CompareButton({ message }: { message: Message }): ReactNode {
  const chosen = use(Chosen);
  const [dialog, open] = useDialog();
  if (!chosen) return null;
  const [first, choose] = chosen;
  const isFirst = first !== undefined && positionOf(first) === positionOf(message);

  function act(): void {
    choose(first ? undefined : message);
    if (!first) toast('Now open the message to compare it with.', { tone: 'info' });
    else if (!isFirst) open((props) => <Comparison first={first} second={message} {...props} />);
  }

  return (
    <>
      <Button small icon={GitCompare} aria-pressed={isFirst} onClick={act}>
        {first && !isFirst ? `Compare with ${first.partition}:${first.offset}` : 'Compare'}
      </Button>
      {dialog}
    </>
  );
}

function Comparison({ first, second, onClose }: Closable & { first: Message; second: Message }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const [left, right] = [literalsOf(first), literalsOf(second)];
  const rows = [...new Set([...left.keys(), ...right.keys()])].map((name) => ({
    name,
    a: left.get(name),
    b: right.get(name),
  }));
  const different = rows.filter(({ a, b }) => a !== b);
  const isIdentical = ['key', 'value', 'headers'].every(
    (part) => JSON.stringify(first[part as 'key']) === JSON.stringify(second[part as 'key']),
  );
  const listed = showsAll ? rows : different;
  return (
    <Dialog wide title="Compare two messages" onClose={onClose}>
      <p role="status">
        {different.length > 0
          ? `They differ in ${different.length} of ${counted(rows.length, 'field')}.`
          : isIdentical
            ? 'Their keys, values and headers are the same, byte for byte.'
            : 'Their fields are the same, but their bytes differ, as in layout or order.'}
        {listed.length > MAX_ROWS && ` The first ${MAX_ROWS} are listed.`}
      </p>
      <Checkbox value={showsAll} onChange={setShowsAll}>
        Show the fields that are the same too
      </Checkbox>
      <div className="card overflow-clip empty:hidden">
        <Table
          label="Differences"
          rows={listed.slice(0, MAX_ROWS)}
          idOf={({ name }) => name}
          height="max-h-[55dvh]"
          columns={[
            {
              header: 'Field',
              wraps: true,
              phone: 'auto',
              cell: ({ name }) => <span className="mono">{name}</span>,
            },
            {
              header: nameOf(first),
              wraps: true,
              phone: 'auto',
              cell: ({ a, b }) => <Side own={a} other={b} />,
            },
            {
              header: nameOf(second),
              wraps: true,
              phone: 'auto',
              cell: ({ a, b }) => <Side own={b} other={a} />,
            },
          ]}
        />
      </div>
    </Dialog>
  );
}

/** A filter sees only the last of repeated headers, but a comparison must see each. */
function literalsOf(message: Message): Map<string, string> {
  const literals = new Map(Array.from(fieldsOf(message), ([name, { literal }]) => [name, literal]));
  const spelt = new Map<string, string[]>();
  for (const { name, value } of message.headers)
    spelt.set(name, [...(spelt.get(name) ?? []), JSON.stringify(value)]);
  for (const [name, values] of spelt)
    if (values.length > 1) literals.set(`headers[${JSON.stringify(name)}]`, values.join(', '));
  return literals;
}

/** Marks what lies between the start and the end that both share. */
function Side({ own, other = '' }: { own: string | undefined; other: string | undefined }): ReactNode {
  if (own === undefined) return <Tag>absent</Tag>;
  const shortest = Math.min(own.length, other.length);
  let [start, end] = [0, 0];
  while (start < shortest && own[start] === other[start]) start++;
  while (start + end < shortest && own.at(-1 - end) === other.at(-1 - end)) end++;
  const from = own === other || own.length <= SHOWN_LENGTH ? 0 : Math.max(0, start - SHOWN_LENGTH / 4);
  const part = (begin: number, stop: number) =>
    own.slice(Math.max(begin, from), Math.min(stop, from + SHOWN_LENGTH));
  return (
    <bdi className="mono">
      {from > 0 && '…'}
      {part(0, start)}
      <mark className="rounded-xs bg-warning/25 text-ink">{part(start, own.length - end)}</mark>
      {part(own.length - end, own.length)}
      {own.length > from + SHOWN_LENGTH && '…'}
    </bdi>
  );
}
