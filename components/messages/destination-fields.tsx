'use client';

import { useId, useState, type ReactNode } from 'react';
import { useFetched, useLive } from '@/components/live/use-api';
import { Field, Input, Select } from '@/components/ui/field';
import type { Form } from '@/components/ui/use-form';

/** One id for as long as a dialog is open, so that a second click starts nothing twice. */
export function useJobId(): string {
  return useState(() => crypto.getRandomValues(new BigUint64Array(1)).join(''))[0];
}

/** A topic of any cluster. */
export function DestinationFields({
  bind,
}: Pick<Form<{ cluster: string; topic: string }>, 'bind'>): ReactNode {
  const suggestions = useId();
  const [cluster, topic] = [bind('cluster'), bind('topic')];
  const clusters = useLive('cluster.list', {}).data?.clusters ?? [];
  const known =
    useFetched('topic.list', { cluster: cluster.value, query: { search: topic.value.trim(), limit: 20 } })
      .data?.topics ?? [];
  return (
    <>
      {clusters.length > 1 && (
        <Field label="To cluster">
          <Select data-skip-focus options={clusters.map((each) => [each.id, each.name])} {...cluster} />
        </Field>
      )}
      <Field label={`To ${clusters.find(({ id }) => id === cluster.value)?.traits.nouns.topic ?? 'topic'}`}>
        <Input required list={suggestions} {...topic} />
        <datalist id={suggestions}>
          {known.map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </Field>
    </>
  );
}
