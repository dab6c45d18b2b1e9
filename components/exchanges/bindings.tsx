'use client';

import { Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { previewed } from '@/components/bulk/bulk-action';
import { DialogButton } from '@/components/live/actions';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { ArgumentList, ArgumentsField, argumentsOf } from '@/components/queues/arguments';
import { VhostField } from '@/components/queues/vhost-select';
import type { Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, Select } from '@/components/ui/field';
import { Literal } from '@/components/ui/figures';
import { capitalise } from '@/components/ui/format';
import { Name, NameLink } from '@/components/ui/name';
import type { Pair } from '@/components/ui/pairs-field';
import { Tag } from '@/components/ui/status';
import { useForm } from '@/components/ui/use-form';
import { DEFAULT_NAMESPACE, qualify } from '@/lib/model/queue-names';
import { type Binding, bindingName, destinationTypes } from '@/lib/model/routing';
import { vhostColumn, VhostList } from './vhost-list';

/** All, or those that lead to one queue. */
export function Bindings({ to }: { to?: { queue: string; vhost: string } }): ReactNode {
  const cluster = useCluster().id;
  return (
    <VhostList
      name="binding.list"
      nouns={['binding', 'bindings']}
      fixed={to}
      rowsOf={({ bindings }) => bindings}
      idOf={bindingName}
      bulk={{
        verb: 'Remove',
        needs: 'binding.delete',
        irreversible: true,
        plan: (body) => previewed('binding.delete', { cluster, body }),
      }}
      action={(vhost) => (
        <DialogButton
          name="binding.create"
          variant="primary"
          icon={Plus}
          dialog={(props) => <BindDialog vhost={vhost || DEFAULT_NAMESPACE} {...to} {...props} />}
        >
          Add binding
        </DialogButton>
      )}
      columns={[
        { header: 'From', phone: 'auto', cell: ({ source }) => <Name>{source}</Name> },
        { header: 'Routing key', phone: 'auto', cell: ({ routingKey }) => <Literal value={routingKey} /> },
        !to && {
          header: 'To',
          phone: 'auto',
          cell: ({ destination: name, destinationType, vhost }) =>
            destinationType === 'queue' ? (
              <NameLink href={links.topic(cluster, qualify({ name, vhost }))}>{name}</NameLink>
            ) : (
              <>
                {name} <Tag>exchange</Tag>
              </>
            ),
        },
        !to && vhostColumn,
        { header: 'Arguments', cell: (binding) => <ArgumentList of={binding.arguments} /> },
        {
          header: 'Remove',
          unlabelled: true,
          phone: 44,
          width: 52,
          cell: (body) => (
            <DialogButton
              small
              variant="ghost"
              name="binding.delete"
              icon={Trash2}
              label={`Remove the binding from ${body.source} to ${body.destination}`}
              dialog={(props) => (
                <PreviewedDialog
                  name="binding.delete"
                  call={{ cluster, body }}
                  title="Remove a binding"
                  submit="Remove binding"
                  done="Removed the binding."
                  {...props}
                />
              )}
            />
          ),
        },
      ]}
    />
  );
}

function BindDialog({ vhost, queue, onClose }: Closable & { vhost: string; queue?: string }): ReactNode {
  const { values, bind } = useForm({
    vhost,
    source: '',
    destination: queue ?? '',
    destinationType: 'queue' as Binding['destinationType'],
    routingKey: '',
    arguments: [] as Pair[],
  });
  const body = {
    ...values,
    source: values.source.trim(),
    destination: values.destination.trim(),
    arguments: argumentsOf(values.arguments),
  };
  const cluster = useCluster().id;
  return (
    <PreviewedDialog
      name="binding.create"
      call={body.source && body.destination ? { cluster, body } : null}
      title="Add a binding"
      submit="Add binding"
      done="Added the binding."
      onClose={onClose}
    >
      <FieldRow>
        <Field label="From the exchange">
          <Input required {...bind('source')} />
        </Field>
        <Field label="Routing key">
          <Input className="mono" {...bind('routingKey')} />
        </Field>
      </FieldRow>
      {queue === undefined && (
        <FieldRow>
          <Field label="To a">
            <Select
              options={destinationTypes.map((type) => [type, capitalise(type)])}
              {...bind('destinationType')}
            />
          </Field>
          <Field label="Named">
            <Input required {...bind('destination')} />
          </Field>
          <VhostField {...bind('vhost')} />
        </FieldRow>
      )}
      <ArgumentsField {...bind('arguments')} />
    </PreviewedDialog>
  );
}
