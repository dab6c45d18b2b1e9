'use client';

import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { DialogButton } from '@/components/live/actions';
import { useCluster } from '@/components/live/cluster';
import { Loaded } from '@/components/live/loaded';
import { usePolled } from '@/components/live/use-api';
import type { Closable } from '@/components/ui/dialog';
import { Checkbox, Field, FieldRow, Input } from '@/components/ui/field';
import { Literal } from '@/components/ui/figures';
import { Panel } from '@/components/ui/page';
import { Empty, Notice } from '@/components/ui/states';
import { Tag } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import { Segments } from '@/components/ui/tabs';
import { useForm } from '@/components/ui/use-form';
import { type Access, aclInWords } from '@/lib/model/acl-rules';

export function TopicAccess({ topic }: { topic: string }): ReactNode {
  const answer = usePolled('acl.access', { cluster: useCluster().id, query: { topic } }, 30_000);
  return (
    <Loaded answer={answer}>
      {({ read, write, superUsers, unguarded }) => (
        <>
          <Notice tone={unguarded ? 'warning' : 'info'} action={<GrantButton small topic={topic} />}>
            {unguarded &&
              'No rule covers this topic, so everyone can use it if the brokers set allow.everyone.if.no.acl.found. '}
            Super users{superUsers && ` (${superUsers.join(', ')})`} can always read and write.
          </Notice>
          <Principals title="Who can read" entries={read} />
          <Principals title="Who can write" entries={write} />
        </>
      )}
    </Loaded>
  );
}

function Principals({ title, entries }: { title: string; entries: Access[] }): ReactNode {
  return (
    <Panel title={title}>
      <Table
        label={title}
        rows={entries}
        idOf={({ principal, host }) => `${host} ${principal}`}
        empty={<Empty title="No rule names anyone" />}
        columns={[
          {
            header: 'Principal',
            phone: 'auto',
            cell: ({ principal }) => <span className="font-medium">{principal}</span>,
          },
          { header: 'From', width: 140, cell: ({ host }) => <Literal value={host} /> },
          {
            header: 'Access',
            phone: 88,
            width: 96,
            cell: ({ allowed }) => (allowed ? 'Allowed' : <Tag tone="warning">Denied</Tag>),
          },
          { header: 'Because of', wraps: true, cell: ({ rule }) => aclInWords(rule) },
        ]}
      />
    </Panel>
  );
}

export function GrantButton({ topic, small }: { topic?: string; small?: boolean }): ReactNode {
  return (
    <DialogButton
      small={small}
      name="acl.grant"
      icon={Plus}
      dialog={(props) => <GrantDialog topic={topic} {...props} />}
    >
      Allow a client
    </DialogButton>
  );
}

function GrantDialog({ topic = '', onClose }: Closable & { topic?: string }): ReactNode {
  const cluster = useCluster().id;
  const { values, bind } = useForm({
    as: 'consumer' as 'consumer' | 'producer',
    principal: 'User:',
    topic,
    group: '',
    transactionalId: '',
    prefixed: false,
  });
  const isConsumer = values.as === 'consumer';
  const body = {
    as: values.as,
    principal: values.principal.trim(),
    topic: values.topic.trim(),
    pattern: values.prefixed ? ('prefixed' as const) : ('literal' as const),
    ...(isConsumer
      ? { group: values.group.trim() }
      : { transactionalId: values.transactionalId.trim() || undefined }),
  };
  const isComplete = /:./.test(body.principal) && body.topic && (!isConsumer || values.group.trim());
  return (
    <PreviewedDialog
      wide
      name="acl.grant"
      call={isComplete ? { cluster, body } : null}
      title="Allow a client"
      submit="Allow"
      done={`Allowed ${body.principal}.`}
      details={({ acls }) =>
        acls.map(aclInWords).map((rule) => (
          <p key={rule} className="mono wrap-anywhere">
            {rule}
          </p>
        ))
      }
      onClose={onClose}
    >
      <Segments
        label="As"
        options={[
          ['consumer', 'Consumer'],
          ['producer', 'Producer'],
        ]}
        {...bind('as')}
      />
      <FieldRow>
        <Field label="Principal">
          <Input required {...bind('principal')} />
        </Field>
        <Field label="Topic">
          <Input required {...bind('topic')} />
        </Field>
        {isConsumer ? (
          <Field label="Group">
            <Input required {...bind('group')} />
          </Field>
        ) : (
          <Field label="Transactional id" hint="Only if it uses transactions.">
            <Input {...bind('transactionalId')} />
          </Field>
        )}
      </FieldRow>
      <Checkbox {...bind('prefixed')}>These names are prefixes</Checkbox>
    </PreviewedDialog>
  );
}
