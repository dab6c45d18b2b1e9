import type { ReactNode } from 'react';
import { Tag } from '@/components/ui/status';
import type { Bytes } from '@/lib/model/api/values';
import { toHex, toRaw } from './bytes';

const CHARACTERS_IN_A_ROW = 300;
const BYTES_IN_A_ROW = 48;

/** A key or value on one line. Null, empty and binary each look unlike any text. */
export function Payload({ bytes, nullAs = 'null' }: { bytes: Bytes; nullAs?: string }): ReactNode {
  if (bytes === null) return <Tag>{nullAs}</Tag>;
  if (bytes === '') return <Tag>empty</Tag>;
  if (typeof bytes === 'string') return <bdi className="mono">{bytes.slice(0, CHARACTERS_IN_A_ROW)}</bdi>;
  return (
    <>
      <Tag>hex</Tag> <span className="mono">{toHex(toRaw(bytes).subarray(0, BYTES_IN_A_ROW))}</span>
    </>
  );
}
