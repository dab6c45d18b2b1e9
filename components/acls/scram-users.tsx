'use client';

import { KeyRound, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { previewed } from '@/components/bulk/bulk-action';
import { useSelection } from '@/components/bulk/use-selection';
import { DialogButton } from '@/components/live/actions';
import { Permitted, useCluster } from '@/components/live/cluster';
import { SearchedList, useListQuery } from '@/components/live/searched-list';
import { usePolled } from '@/components/live/use-api';
import type { Closable } from '@/components/ui/dialog';
import { Field, FieldRow, Input, Select } from '@/components/ui/field';
import { Exact } from '@/components/ui/figures';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { useForm } from '@/components/ui/use-form';
import { useSettled } from '@/components/ui/use-settled';
import { type ScramMechanism, scramMechanisms, type ScramUser } from '@/lib/model/kafka-admin';

export function ScramUsersPage(): ReactNode {
  return (
    <Page title="SCRAM users" description="Who can log in to the cluster with a password.">
      <Permitted name="scramUser.list">
        <ScramUsers />
      </Permitted>
    </Page>
  );
}

function ScramUsers(): ReactNode {
  const cluster = useCluster().id;
  const answer = usePolled('scramUser.list', { cluster, query: useListQuery() }, 30_000);
  const { selectable, bar } = useSelection({
    noun: 'user',
    rows: answer.data?.users,
    nameOf: ({ name, mechanism }) => `${name} (${mechanism})`,
    actions: [
      {
        verb: 'Delete',
        needs: 'scramUser.delete',
        irreversible: true,
        plan: ({ name: user, mechanism }) =>
          previewed('scramUser.delete', { cluster, user, query: { mechanism } }),
      },
    ],
  });
  const buttons = ({ name: user, mechanism }: ScramUser) => (
    <>
      <DialogButton
        small
        variant="ghost"
        name="scramUser.set"
        icon={KeyRound}
        label={`Change the password of ${user}`}
        dialog={(props) => <PasswordDialog initial={{ user, mechanism }} {...props} />}
      />
      <DialogButton
        small
        variant="ghost"
        name="scramUser.delete"
        icon={Trash2}
        label={`Delete ${user}`}
        dialog={(props) => (
          <PreviewedDialog
            name="scramUser.delete"
            call={{ cluster, user, query: { mechanism } }}
            title={`Delete ${user}`}
            submit="Delete user"
            done={`Deleted ${user}.`}
            typed={user}
            {...props}
          />
        )}
      />
    </>
  );
  return (
    <>
      <SearchedList
        noun="user"
        answer={answer}
        rowsOf={({ users }) => users}
        idOf={({ name, mechanism }) => `${mechanism} ${name}`}
        empty={<Empty icon={KeyRound} title="This cluster has no SCRAM users" />}
        actions={
          <DialogButton
            name="scramUser.set"
            variant="primary"
            icon={Plus}
            dialog={(props) => <PasswordDialog {...props} />}
          >
            Create user
          </DialogButton>
        }
        columns={selectable([
          { header: 'User', phone: 'auto', cell: ({ name }) => <span className="font-medium">{name}</span> },
          { header: 'Mechanism', phone: 132, width: 160, cell: ({ mechanism }) => mechanism },
          {
            header: 'Iterations',
            width: 104,
            numeric: true,
            cell: (row) => <Exact value={row.iterations} />,
          },
          { header: 'Actions', unlabelled: true, width: 84, phone: 76, cell: buttons },
        ])}
      />
      {bar}
    </>
  );
}

function PasswordDialog({
  initial,
  onClose,
}: Closable & { initial?: { user: string; mechanism: ScramMechanism } }): ReactNode {
  const cluster = useCluster().id;
  const { values, bind } = useForm({
    user: '',
    mechanism: 'SCRAM-SHA-512' as ScramMechanism,
    password: '',
    ...initial,
  });
  const { mechanism, password } = values;
  const user = values.user.trim();
  const isReady = useSettled(values) === values && user && password;
  return (
    <PreviewedDialog
      name="scramUser.set"
      call={isReady ? { cluster, user, body: { mechanism, password } } : null}
      title={initial ? `Change the password of ${user}` : 'Create a SCRAM user'}
      submit="Save"
      done={`Saved the password of ${user}.`}
      onClose={onClose}
    >
      {!initial && (
        <FieldRow>
          <Field label="User">
            <Input required {...bind('user')} />
          </Field>
          <Field label="Mechanism">
            <Select options={scramMechanisms.map((each) => [each, each])} {...bind('mechanism')} />
          </Field>
        </FieldRow>
      )}
      <Field label="Password" hint="It is never shown again.">
        <Input required type="password" autoComplete="new-password" {...bind('password')} />
      </Field>
    </PreviewedDialog>
  );
}
