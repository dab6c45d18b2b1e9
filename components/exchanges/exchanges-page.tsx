'use client';

import { Plus, Route, Trash2 } from 'lucide-react';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { previewed } from '@/components/bulk/bulk-action';
import { DialogButton } from '@/components/live/actions';
import { useCluster } from '@/components/live/cluster';
import { ArgumentList, ArgumentsField, argumentsOf } from '@/components/queues/arguments';
import { VhostField } from '@/components/queues/vhost-select';
import type { Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, Select } from '@/components/ui/field';
import { Literal, Rate } from '@/components/ui/figures';
import { capitalise } from '@/components/ui/format';
import { Name } from '@/components/ui/name';
import { Page } from '@/components/ui/page';
import type { Pair } from '@/components/ui/pairs-field';
import { Tabs } from '@/components/ui/tabs';
import { useForm } from '@/components/ui/use-form';
import { DEFAULT_NAMESPACE, qualify } from '@/lib/model/queue-names';
import { Bindings } from './bindings';
import { RouteDialog } from './route-dialog';
import { vhostColumn, VhostList } from './vhost-list';

const TYPES = ['direct', 'topic', 'fanout', 'headers'].map((type) => [type, capitalise(type)] as const);

export function ExchangesPage(): ReactNode {
  const [tab, setTab] = useQueryState('tab', { history: 'push' });
  return (
    <Page title="Exchanges" description="Publishers send to an exchange, and its bindings choose the queues.">
      <Tabs
        label="Routing"
        value={tab}
        onChange={(chosen) => void setTab(chosen)}
        tabs={[
          { id: 'exchanges', label: 'Exchanges', content: <Exchanges /> },
          { id: 'bindings', label: 'Bindings', content: <Bindings /> },
          { id: 'policies', label: 'Policies', content: <Policies /> },
        ]}
      />
    </Page>
  );
}

function Exchanges(): ReactNode {
  const cluster = useCluster().id;
  return (
    <VhostList
      name="exchange.list"
      nouns={['exchange', 'exchanges']}
      rowsOf={({ exchanges }) => exchanges}
      idOf={qualify}
      bulk={{
        verb: 'Delete',
        needs: 'exchange.delete',
        irreversible: true,
        plan: ({ name, vhost }) =>
          previewed('exchange.delete', { cluster, exchange: name, query: { vhost } }),
      }}
      action={(vhost) => (
        <DialogButton
          name="exchange.create"
          variant="primary"
          icon={Plus}
          dialog={(props) => <CreateExchangeDialog vhost={vhost} {...props} />}
        >
          Create exchange
        </DialogButton>
      )}
      columns={[
        { header: 'Exchange', phone: 'auto', cell: ({ name }) => <Name>{name}</Name> },
        vhostColumn,
        { header: 'Type', width: 110, cell: ({ type }) => capitalise(type) },
        { header: 'Alternate', width: 160, cell: ({ alternate }) => alternate },
        { header: 'In', width: 88, numeric: true, cell: ({ inRate }) => <Rate value={inRate} /> },
        { header: 'Routed', width: 88, numeric: true, cell: ({ outRate }) => <Rate value={outRate} /> },
        {
          header: 'Route',
          unlabelled: true,
          phone: 112,
          width: 124,
          cell: (exchange) => (
            <DialogButton
              small
              name="exchange.route"
              icon={Route}
              dialog={(props) => <RouteDialog exchange={exchange} {...props} />}
            >
              Try a key
            </DialogButton>
          ),
        },
        {
          header: 'Delete',
          unlabelled: true,
          phone: 44,
          width: 52,
          cell: ({ name, vhost }) =>
            !name.startsWith('amq.') && (
              <DialogButton
                small
                variant="ghost"
                name="exchange.delete"
                icon={Trash2}
                label={`Delete ${name}`}
                dialog={(props) => (
                  <PreviewedDialog
                    name="exchange.delete"
                    call={{ cluster, exchange: name, query: { vhost } }}
                    title={`Delete ${name}`}
                    submit="Delete exchange"
                    typed={name}
                    done={`Deleted ${name}.`}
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

function CreateExchangeDialog({ vhost, onClose }: Closable & { vhost: string }): ReactNode {
  const { values, bind } = useForm({
    name: '',
    vhost: vhost || DEFAULT_NAMESPACE,
    type: 'direct',
    arguments: [] as Pair[],
  });
  const exchange = values.name.trim();
  const call = {
    cluster: useCluster().id,
    exchange,
    query: { vhost: values.vhost },
    body: { type: values.type, arguments: argumentsOf(values.arguments) },
  };
  return (
    <PreviewedDialog
      name="exchange.create"
      call={exchange ? call : null}
      title="Create an exchange"
      submit="Create exchange"
      done={`Created the exchange ${exchange}.`}
      onClose={onClose}
    >
      <Field label="Name">
        <Input required {...bind('name')} />
      </Field>
      <FieldRow>
        <VhostField {...bind('vhost')} />
        <Field label="Type">
          <Select options={TYPES} {...bind('type')} />
        </Field>
      </FieldRow>
      <ArgumentsField {...bind('arguments')} />
    </PreviewedDialog>
  );
}

function Policies(): ReactNode {
  return (
    <VhostList
      name="policy.list"
      nouns={['policy', 'policies']}
      rowsOf={({ policies }) => policies}
      idOf={qualify}
      columns={[
        { header: 'Policy', phone: 112, width: 180, cell: ({ name }) => <Name>{name}</Name> },
        vhostColumn,
        { header: 'Applies to', width: 130, cell: ({ applyTo }) => applyTo.replace('_', ' ') },
        { header: 'Pattern', width: 180, cell: ({ pattern }) => <Literal value={pattern} /> },
        { header: 'Priority', width: 80, numeric: true, cell: ({ priority }) => priority },
        {
          header: 'Sets',
          phone: 'auto',
          wraps: true,
          cell: ({ definition }) => <ArgumentList of={definition} />,
        },
      ]}
    />
  );
}
