import { parseNumberList } from '@/components/ui/number-list';
import type { OffsetReset } from '@/lib/model/api/groups';

export interface ResetForm {
  to: Exclude<OffsetReset['to'], 'offsets' | 'skip'>;
  topic: string;
  partitions: string;
  time: string;
  offset: string;
  by: string;
}

export const blankReset: ResetForm = {
  to: 'time',
  topic: '',
  partitions: '',
  time: '',
  offset: '',
  by: '',
};

/** The request that a form stands for, or null while it is incomplete. */
export function resetOf(form: ResetForm, time: string | undefined): OffsetReset | null {
  const partitions = parseNumberList(form.partitions);
  if (form.topic && !partitions) return null;
  const scope = form.topic
    ? { topic: form.topic, partitions: partitions?.length ? partitions : undefined }
    : {};
  switch (form.to) {
    case 'earliest':
    case 'latest':
      return { ...scope, to: form.to };
    case 'time':
      return time ? { ...scope, to: 'time', time } : null;
    case 'offset':
      return form.offset ? { ...scope, to: 'offset', offset: form.offset } : null;
    case 'shift':
      return form.by ? { ...scope, to: 'shift', by: Number(form.by) } : null;
  }
}
