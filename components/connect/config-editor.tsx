'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { omit } from 'es-toolkit';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/live/api';
import { Checkbox, Field, Input, Select, TextArea } from '@/components/ui/field';
import { parseJsonText } from '@/components/ui/json-text';
import { Toolbar } from '@/components/ui/page';
import { Failure, Skeleton } from '@/components/ui/states';
import { Segments } from '@/components/ui/tabs';
import type { PluginField } from '@/lib/model/api/connect';
import type { ConnectorName } from '@/lib/model/connect';
import { HIDDEN } from '@/lib/model/diff';

export type Config = Record<string, string | null>;

const FIXED = ['name', 'connector.class'];
const HINT_LENGTH = 160;

interface ConfigEditorProps {
  target: ConnectorName & { cluster: string };
  /** Null while the JSON is broken. */
  config: Config | null;
  settled: Config | null;
  onChange: (config: Config | null) => void;
}

export function ConfigEditor({ target, config, settled, onChange }: ConfigEditorProps): ReactNode {
  const [json, setJson] = useState<string>();
  const [showAll, setShowAll] = useState(false);
  /** A field stays while its value is cleared and typed anew. */
  const [touched, setTouched] = useState(Object.keys(config ?? {}));
  const { data, error } = useQuery({
    queryKey: ['preview', 'connector.validate', target, settled],
    enabled: settled !== null && json === undefined,
    gcTime: 0,
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) =>
      api.call('connector.validate', { ...target, body: { config: settled! }, signal }),
  });

  function switchTo(view: string): void {
    if (config) setJson(view === 'json' ? JSON.stringify(config, null, 2) : undefined);
  }
  function type(text: string): void {
    // Connect's own create call wraps the settings in `config`.
    const parsed = parseJsonText<{ config?: Config }>(text);
    setJson(text);
    onChange(typeof parsed?.config === 'object' ? parsed.config : (parsed as Config | null));
  }
  function change(name: string, value: string): void {
    setTouched([...touched, name]);
    onChange(value === '' ? omit(config!, [name]) : { ...config, [name]: value });
  }

  const isSet = (name: string): boolean => touched.includes(name) || Object.hasOwn(config ?? {}, name);
  const fields = data?.fields.filter(
    ({ name, important, errors }) =>
      !FIXED.includes(name) && (showAll || important || errors.length > 0 || isSet(name)),
  );
  return (
    <>
      <Toolbar>
        <Segments
          label="View"
          value={json === undefined ? 'form' : 'json'}
          options={[
            ['form', 'Form'],
            ['json', 'JSON'],
          ]}
          onChange={switchTo}
        />
        {json === undefined && (
          <Checkbox value={showAll} onChange={setShowAll}>
            Show all settings
          </Checkbox>
        )}
      </Toolbar>
      {json !== undefined ? (
        <Field
          label="Settings"
          hint={`${HIDDEN} keeps a secret as it is.`}
          error={!config && 'This is not JSON yet.'}
        >
          <TextArea rows={14} value={json} onChange={type} />
        </Field>
      ) : fields ? (
        <div className="grid gap-4 sm:grid-cols-2">
          {fields.map((field) => (
            <Setting
              key={field.name}
              field={field}
              value={config?.[field.name] ?? ''}
              onChange={(value) => change(field.name, value)}
            />
          ))}
        </div>
      ) : error ? (
        <Failure error={error} />
      ) : (
        <Skeleton />
      )}
    </>
  );
}

function Setting({
  field,
  ...control
}: {
  field: PluginField;
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  const { name, secret, choices, defaultValue, documentation, errors } = field;
  const hint =
    control.value === HIDDEN
      ? 'It stays as it is, unless you type another.'
      : documentation?.split(/(?<=\.)\s/, 1)[0]?.slice(0, HINT_LENGTH);
  return (
    <Field label={name} hint={hint} error={errors.join(' ')}>
      {choices.length > 0 ? (
        <Select
          options={[...new Set(['', control.value, ...choices])].map((choice) => [
            choice,
            choice || 'Default',
          ])}
          {...control}
        />
      ) : (
        <Input
          className="mono"
          type={secret ? 'password' : 'text'}
          autoComplete={secret ? 'new-password' : 'off'}
          placeholder={defaultValue ?? undefined}
          onFocus={({ target }) => control.value === HIDDEN && target.select()}
          {...control}
        />
      )}
    </Field>
  );
}
