'use client';

import { useState, type ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { useFetched } from '@/components/live/use-api';
import { useOnward } from '@/components/live/use-onward';
import { type Closable, Dialog, FormDialog } from '@/components/ui/dialog';
import { Field, FieldRow, Input, Select } from '@/components/ui/field';
import { Failure } from '@/components/ui/states';
import { useForm } from '@/components/ui/use-form';
import { useSettled } from '@/components/ui/use-settled';
import { connectorId, type ConnectorName } from '@/lib/model/connect';
import { type Config, ConfigEditor } from './config-editor';

export type ConnectorTarget = ConnectorName & { cluster: string };

/** Asks for the plugin first, since the rest of the form comes from it. */
export function NewConnectorDialog({
  connectClusters,
  onClose,
}: Closable & { connectClusters: string[] }): ReactNode {
  const cluster = useCluster().id;
  const { values, bind } = useForm({ connect: connectClusters[0]!, name: '', plugin: '' });
  const [chosen, setChosen] = useState(false);
  const { data, error } = useFetched('connectPlugin.list', { cluster, connect: values.connect });
  const target = { cluster, connect: values.connect, connector: values.name.trim() };
  if (chosen)
    return (
      <SettingsDialog
        isNew
        target={target}
        initial={{ 'connector.class': values.plugin }}
        onClose={onClose}
      />
    );
  const plugins = new Map(
    data?.plugins.map((plugin) => [plugin.class, `${plugin.class.split('.').at(-1)} (${plugin.type})`]),
  );
  return (
    <FormDialog
      staysOpen
      title="Create a connector"
      submit="Next"
      onSubmit={() => Promise.resolve(setChosen(true))}
      onClose={onClose}
    >
      <FieldRow>
        <Field label="Name">
          <Input required {...bind('name')} />
        </Field>
        {connectClusters.length > 1 && (
          <Field label="Connect cluster">
            <Select options={connectClusters.map((name) => [name, name])} {...bind('connect')} />
          </Field>
        )}
      </FieldRow>
      <Field label="Plugin">
        <Select required options={[['', 'Choose one'], ...plugins]} {...bind('plugin')} />
      </Field>
      {error && <Failure error={error} />}
    </FormDialog>
  );
}

export function EditConnectorDialog({ target, onClose }: Closable & { target: ConnectorTarget }): ReactNode {
  const answer = useFetched('connector.config', target);
  if (answer.data) return <SettingsDialog target={target} initial={answer.data.config} onClose={onClose} />;
  return (
    <Dialog wide title={`Edit ${target.connector}`} onClose={onClose}>
      <Loaded answer={answer}>{() => null}</Loaded>
    </Dialog>
  );
}

interface SettingsDialogProps extends Closable {
  target: ConnectorTarget;
  initial: Config;
  isNew?: boolean;
}

function SettingsDialog({ target, initial, isNew, onClose }: SettingsDialogProps): ReactNode {
  const goOn = useOnward();
  const [config, setConfig] = useState<Config | null>(initial);
  const settled = useSettled(config);
  const { cluster, connect, connector: name } = target;
  return (
    <PreviewedDialog
      wide
      name="connector.save"
      call={config && config === settled ? { ...target, body: { config } } : null}
      title={`${isNew ? 'Create' : 'Edit'} ${name}`}
      submit={isNew ? 'Create connector' : 'Save'}
      done={`Saved ${name}.`}
      objection={({ exists }) => isNew === true && exists && 'A connector of that name exists.'}
      onDone={() => isNew && goOn(links.connector(cluster, connectorId({ connect, name })))}
      onClose={onClose}
    >
      <ConfigEditor target={target} config={config} settled={settled} onChange={setConfig} />
    </PreviewedDialog>
  );
}
