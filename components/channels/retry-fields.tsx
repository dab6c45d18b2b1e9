import type { ReactNode } from 'react';
import { Field, FieldRow, NumberInput, optionalNumber } from '@/components/ui/field';

export interface RetryForm {
  maxAttempts: string;
  backoffSeconds: string;
}

export function retryPolicy(form: RetryForm): { maxAttempts: number | null; backoffMs: number | null } {
  return {
    maxAttempts: optionalNumber(form.maxAttempts) ?? null,
    backoffMs: optionalNumber(form.backoffSeconds, 1000) ?? null,
  };
}

export function RetryFields({
  form,
  onChange,
}: {
  form: RetryForm;
  onChange: (changes: Partial<RetryForm>) => void;
}): ReactNode {
  return (
    <FieldRow>
      <Field label="Most attempts" hint="After these, a message becomes a dead letter.">
        <NumberInput
          min={1}
          max={65_535}
          placeholder="No limit"
          value={form.maxAttempts}
          onChange={(maxAttempts) => onChange({ maxAttempts })}
        />
      </Field>
      <Field label="Backoff in seconds" hint="The wait after a timeout. It doubles each time.">
        <NumberInput
          min={0.001}
          max={3600}
          step="any"
          placeholder="None"
          value={form.backoffSeconds}
          onChange={(backoffSeconds) => onChange({ backoffSeconds })}
        />
      </Field>
    </FieldRow>
  );
}
