import type { ReactNode } from 'react';
import { Checkbox, Field, Input, Select, TextArea } from '@/components/ui/field';
import type { FormField } from '@/lib/model/api/cluster-settings';
import type { FormValues } from './entry-form';

interface SettingFieldProps {
  field: FormField;
  value: FormValues[string];
  /** A secret is stored for it, which the server keeps while the field is left empty. */
  stored: boolean;
  error: string | undefined;
  onChange: (value: FormValues[string]) => void;
}

/** One of the fields with which a kind of cluster describes its settings. */
export function SettingField({ field, value, stored, error, onChange }: SettingFieldProps): ReactNode {
  const { type, label, hint, example, secret, choices = [] } = field;
  if (type === 'switch') {
    return (
      <Checkbox value={value === true} onChange={onChange}>
        {label}
      </Checkbox>
    );
  }
  const kept = stored && value !== null;
  const control = { value: typeof value === 'string' ? value : '', onChange };
  const placeholder = kept ? 'Stored. Leave it empty to keep it.' : type === 'pem' ? '-----BEGIN…' : example;
  const forget = kept && (
    <button type="button" className="text-accent underline" onClick={() => onChange(null)}>
      Forget the stored one
    </button>
  );
  return (
    <Field
      label={label}
      hint={
        (hint || forget) && (
          <>
            {hint} {forget}
          </>
        )
      }
      error={error}
    >
      {type === 'choice' ? (
        <Select options={choices} {...control} />
      ) : type === 'pem' ? (
        <TextArea rows={2} placeholder={placeholder} {...control} />
      ) : (
        <Input
          type={secret ? 'password' : 'text'}
          autoComplete={secret ? 'new-password' : 'off'}
          placeholder={placeholder}
          {...control}
        />
      )}
    </Field>
  );
}
