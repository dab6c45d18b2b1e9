import type { ReactNode } from 'react';
import { Tag } from '@/components/ui/status';
import type { Message } from '@/lib/model/api/messages';
import type { Bytes } from '@/lib/model/api/values';
import { revealEscapes } from '@/lib/model/json-escapes';
import { toHex, toRaw } from './bytes';
import { Marked } from './marked';

const CHARACTERS_IN_A_ROW = 300;
const BYTES_IN_A_ROW = 48;
/** A match further in than this might lie past the end of the cell, so the row starts shortly before it. */
const LEAD = { most: 80, kept: 30 };

/** A key or value on one line. Null, empty and binary each look unlike any text. */
export function Payload({
  bytes,
  nullAs = 'null',
  marks = [],
}: {
  bytes: Bytes;
  nullAs?: string;
  marks?: string[];
}): ReactNode {
  if (bytes === null) return <Tag>{nullAs}</Tag>;
  if (bytes === '') return <Tag>empty</Tag>;
  if (typeof bytes !== 'string') {
    return (
      <>
        <Tag>hex</Tag> <span className="mono">{toHex(toRaw(bytes).subarray(0, BYTES_IN_A_ROW))}</span>
      </>
    );
  }
  const firstMark = Math.min(...marks.map((mark) => bytes.indexOf(mark)).filter((at) => at >= 0));
  const start = firstMark > LEAD.most && firstMark < Infinity ? firstMark - LEAD.kept : 0;
  return (
    <bdi className="mono">
      {start > 0 && '…'}
      <Marked text={bytes.slice(start, start + CHARACTERS_IN_A_ROW)} marks={marks} />
    </bdi>
  );
}

/** A message's value on one line, as decoded. */
export function MessageValue({
  message: { value, decoded, truncated, marks },
}: {
  message: Message;
}): ReactNode {
  const shown = decoded.json ?? value;
  return (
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
      <Payload
        bytes={typeof shown === 'string' && decoded.format !== 'text' ? revealEscapes(shown) : shown}
        nullAs="tombstone"
        marks={marks}
      />
    </>
  );
}
