'use client';

import type { ReactNode } from 'react';
import { api } from '@/components/live/api';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { useOnward } from '@/components/live/use-onward';
import { plainValue } from '@/components/settings/units';
import { FormDialog, type Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, NumberInput, optionalNumber, Select } from '@/components/ui/field';
import { capitalise } from '@/components/ui/format';
import { PairsField, type Pair } from '@/components/ui/pairs-field';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import { whyBadName } from '@/lib/model/names';

export function CreateTopicDialog({ onClose }: Closable): ReactNode {
  const { id, can, totals, traits } = useCluster();
  const goOn = useOnward();
  const { values, bind, change } = useForm({
    name: '',
    partitions: '',
    replicas: '',
    preset: traits.presets[0]?.label ?? '',
    settings: [] as Pair[],
  });
  const name = values.name.trim();
  const invalid = name !== '' && whyBadName(name, traits.names.topic);
  const preset = traits.presets.find(({ label }) => label === values.preset);

  async function create(): Promise<void> {
    const settings = values.settings.map(
      (pair) => [pair.name.trim(), plainValue(pair.name.trim(), pair.value)] as const,
    );
    const config = { ...preset?.config, ...Object.fromEntries(settings) };
    const layout = {
      partitions: optionalNumber(values.partitions),
      replicas: optionalNumber(values.replicas),
    };
    await api.call('topic.create', {
      cluster: id,
      body: { name, ...layout, config: can('topicConfig') ? config : undefined },
    });
    toast(`Created the topic ${name}.`);
    goOn(links.topic(id, name));
  }

  return (
    <FormDialog
      title="Create a topic"
      submit="Create topic"
      refusal={invalid}
      onSubmit={create}
      onClose={onClose}
    >
      <Field label="Name" hint={traits.names.topic.rule} error={invalid}>
        <Input required {...bind('name')} />
      </Field>
      {traits.has.partitions && (
        <FieldRow>
          <Field
            label={`${capitalise(traits.nouns.partition)}s`}
            hint={`Order holds within each.${can('partitions') ? ' You can add more later.' : ''}`}
          >
            <NumberInput min={1} placeholder="Default" {...bind('partitions')} />
          </Field>
          {can('partitions') && (
            <Field label="Replicas" hint="Copies of each partition, one a node.">
              <NumberInput min={1} max={totals?.nodes} placeholder="Default" {...bind('replicas')} />
            </Field>
          )}
        </FieldRow>
      )}
      {can('topicConfig') && (
        <>
          <Field label="Keep messages" hint={preset?.hint}>
            <Select options={traits.presets.map(({ label }) => [label, label])} {...bind('preset')} />
          </Field>
          <PairsField
            legend="Other settings"
            noun="setting"
            pairs={values.settings}
            blank={{ name: '', value: '' }}
            onChange={(settings) => change({ settings })}
          />
        </>
      )}
    </FormDialog>
  );
}
