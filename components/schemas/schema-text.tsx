import clsx from 'clsx';
import { diffLines } from 'diff';
import type { ReactNode } from 'react';
import { readableSchema } from '@/lib/model/schemas';

const DIFF_LIMIT_MS = 500;

/** A schema, with what differs from an earlier one marked. */
export function SchemaText({ schema, earlier = schema }: { schema: string; earlier?: string }): ReactNode {
  const [before, after] = [earlier, schema].map((text) => `${readableSchema(text).trimEnd()}\n`) as [
    string,
    string,
  ];
  const parts = diffLines(before, after, { timeout: DIFF_LIMIT_MS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return (
    <pre role="group" aria-label="Schema" tabIndex={0} className="mono max-h-[32rem] overflow-auto py-2">
      {parts.map(({ value, added, removed }, index) => {
        const Part = added ? 'ins' : removed ? 'del' : 'span';
        const sign = added ? '+' : removed ? '-' : ' ';
        return (
          <Part
            key={index}
            className={clsx(
              'block min-w-fit px-3 no-underline',
              added && 'bg-accent-wash',
              removed && 'bg-critical-wash',
            )}
          >
            {value.trimEnd().replace(/^/gm, `${sign} `)}
          </Part>
        );
      })}
    </pre>
  );
}
