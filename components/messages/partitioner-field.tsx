import type { ReactNode } from 'react';
import { Field, optionsOf, Select } from '@/components/ui/field';
import { PARTITIONER_NAMES } from '@/lib/model/api/message-choices';
import type { Partitioner, Partitioning } from '@/lib/model/api/messages';

interface PartitionerFieldProps {
  /** What the server would use. */
  found: Partitioning | null | undefined;
  /** Empty to leave it to the server. */
  value: Partitioner | '';
  onChange: (partitioner: Partitioner | '') => void;
}

export function PartitionerField({ found, value, onChange }: PartitionerFieldProps): ReactNode {
  const automatic = found && !value ? `Automatic: ${PARTITIONER_NAMES[found.partitioner]}` : 'Automatic';
  return (
    <Field label="Place keys with" hint={!value && found?.reason}>
      <Select
        options={[['', automatic], ...optionsOf(PARTITIONER_NAMES)]}
        value={value}
        onChange={onChange}
      />
    </Field>
  );
}
