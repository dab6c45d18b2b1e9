import { Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { DialogButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { Loaded } from '@/components/live/loaded';
import { RemoveButton } from '@/components/live/remove-button';
import { useLive } from '@/components/live/use-api';
import { type Closable, FormDialog } from '@/components/ui/dialog';
import { Field, FieldRow, Input } from '@/components/ui/field';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Table } from '@/components/ui/table/table';
import { RelativeTime } from '@/components/ui/time';
import { useForm } from '@/components/ui/use-form';
import type { UserRow } from '@/lib/model/api/accounts';
import { NewPasswordField } from './entrance-form';
import { describeGrants, fromTyped, GrantsField, toTyped } from './grants-field';

export function Users({ first }: { first: boolean }): ReactNode {
  const add = (
    <DialogButton
      small
      name="user.create"
      icon={Plus}
      dialog={(props) => <UserDialog first={first} {...props} />}
    >
      Add user
    </DialogButton>
  );
  return (
    <Panel title="Users" actions={add}>
      <Loaded answer={useLive('user.list', {})} height="h-24">
        {({ users }) => (
          <Table
            label="Users"
            rows={users}
            idOf={(user) => user.name}
            empty={<Empty title="No user has a password" />}
            columns={[
              { header: 'Name', width: 220, phone: 100, cell: (user) => user.name },
              { header: 'Roles', phone: 'auto', cell: (user) => describeGrants(user.grants) },
              {
                header: 'Added',
                width: 120,
                numeric: true,
                cell: (user) => <RelativeTime at={user.createdAt} />,
              },
              {
                header: 'Actions',
                unlabelled: true,
                width: 76,
                phone: 76,
                cell: (user) => <Actions user={user} />,
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function Actions({ user }: { user: UserRow }): ReactNode {
  return (
    <div className="flex gap-1">
      <DialogButton
        small
        variant="ghost"
        name="user.update"
        icon={Pencil}
        label={`Edit ${user.name}`}
        dialog={(props) => <UserDialog user={user} {...props} />}
      />
      <RemoveButton
        call="user.delete"
        name={user.name}
        task={() => api.call('user.delete', { user: user.name })}
      >
        They are signed out at once. Tokens that they made keep working.
      </RemoveButton>
    </div>
  );
}

function UserDialog({ user, first, onClose }: Closable & { user?: UserRow; first?: boolean }): ReactNode {
  const { values, bind } = useForm({
    name: user?.name ?? '',
    password: '',
    grants: toTyped(first ? [{ role: 'admin' }] : user?.grants),
  });
  const { name, password } = values;
  const save = () => {
    const grants = fromTyped(values.grants);
    return user
      ? api.call('user.update', { user: name, body: { grants, password: password || undefined } })
      : api.call('user.create', { body: { name, grants, password } });
  };
  return (
    <FormDialog
      wide
      title={user ? `Edit ${name}` : 'Add a user'}
      description={first && 'From then on everyone must sign in, you too.'}
      submit={user ? 'Save' : 'Add user'}
      onSubmit={save}
      onClose={onClose}
    >
      <FieldRow>
        <Field label="Name">
          <Input required disabled={Boolean(user)} {...bind('name')} />
        </Field>
        <NewPasswordField ifEmpty={user && 'Leave it empty to keep theirs.'} {...bind('password')} />
      </FieldRow>
      <GrantsField {...bind('grants')} />
    </FormDialog>
  );
}
