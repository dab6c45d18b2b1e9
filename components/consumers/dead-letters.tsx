import type { ReactNode } from 'react';
import { Checkbox } from '@/components/ui/field';
import { Count } from '@/components/ui/figures';
import type { Column } from '@/components/ui/table/column';

export const deadColumn: Column<{ dead: number | null }> = {
  header: 'Dead letters',
  sort: 'dead',
  width: 112,
  numeric: true,
  cell: ({ dead }) => (
    <span className={dead ? 'font-medium' : 'text-muted'}>
      <Count value={dead} why="It keeps no dead letters" />
    </span>
  ),
};

export function DeadLetterFilter(props: { value: boolean; onChange: (value: boolean) => void }): ReactNode {
  return <Checkbox {...props}>With dead letters</Checkbox>;
}
