import type { ReactNode } from 'react';
import type { Difference } from '@/lib/model/diff';

const CHANGES_SHOWN = 200;

export function Changes({ changes }: { changes: Difference[] }): ReactNode {
  if (changes.length === 0) return <p className="text-muted">Nothing differs.</p>;
  return (
    <ul aria-label="Changes" className="card divide-y">
      {changes.slice(0, CHANGES_SHOWN).map(({ name, before, after }) => (
        <li key={name} className="mono flex flex-wrap gap-x-2 px-3 py-1.5 wrap-anywhere">
          <span className="mr-auto font-medium">{name}</span>
          {before !== null && <del className="text-muted">{before}</del>}
          {before !== null && '→'}
          {after === null ? (
            <span className="font-sans text-muted">not set</span>
          ) : (
            <ins className="no-underline">{after}</ins>
          )}
        </li>
      ))}
      {changes.length > CHANGES_SHOWN && (
        <li className="px-3 py-1.5 text-muted">And {changes.length - CHANGES_SHOWN} more</li>
      )}
    </ul>
  );
}
