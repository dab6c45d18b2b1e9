import { ChevronLeft, ChevronRight, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { formatExact } from '@/components/ui/format';
import { Empty } from '@/components/ui/states';
import { counted } from '@/lib/support/words';
import { PAGE_SIZE } from './list-params';

interface PagerProps {
  noun: string;
  nouns?: string;
  total: number;
  page: number;
  onChange: (page: number) => void;
}

export function Pager({ noun, nouns, total, page, onChange }: PagerProps): ReactNode {
  if (total <= PAGE_SIZE && page === 1) return counted(total, noun, nouns);
  const last = Math.min(page * PAGE_SIZE, total);
  return (
    <>
      <Button
        small
        icon={ChevronLeft}
        label="Previous page"
        refusal={page <= 1 && 'This is the first page.'}
        onClick={() => onChange(page - 1)}
      />
      <Button
        small
        icon={ChevronRight}
        label="Next page"
        refusal={last >= total && 'This is the last page.'}
        onClick={() => onChange(page + 1)}
      />
      <span className="tabular-nums">
        {formatExact((page - 1) * PAGE_SIZE + 1)}–{formatExact(last)} of {counted(total, noun, nouns)}
      </span>
    </>
  );
}

export function NoMatch({
  what,
  search,
  onClear,
}: {
  what: string;
  search: string;
  onClear: () => void;
}): ReactNode {
  return (
    <Empty
      icon={SearchX}
      title={search ? `No ${what} match “${search}”` : `No ${what} match`}
      action={<Button onClick={onClear}>Clear the filter</Button>}
    />
  );
}
