import type { ReactNode } from 'react';

/** Text with each of the pieces that a search matched marked in it. */
export function Marked({ text, marks = [] }: { text: string; marks?: string[] }): ReactNode {
  if (marks.length === 0) return text;
  const quoted = marks
    .toSorted((a, b) => b.length - a.length)
    .map((mark) => mark.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return text.split(new RegExp(`(${quoted.join('|')})`)).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <mark key={index} className="rounded-xs bg-warning/25 text-ink">
        {part}
      </mark>
    ),
  );
}
