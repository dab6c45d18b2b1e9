'use client';

import { Plus, ShieldCheck, ShieldOff, Trash2 } from 'lucide-react';
import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { previewed } from '@/components/bulk/bulk-action';
import { useSelection } from '@/components/bulk/use-selection';
import { DialogButton } from '@/components/live/actions';
import { Permitted, useCluster } from '@/components/live/cluster';
import { listParams, listQuery } from '@/components/live/list-params';
import { Loaded } from '@/components/live/loaded';
import { NoMatch, Pager } from '@/components/live/pager';
import { usePolled } from '@/components/live/use-api';
import { FilterInput } from '@/components/ui/field';
import { Literal } from '@/components/ui/figures';
import { Page, Toolbar } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Tag } from '@/components/ui/status';
import { LiveTable } from '@/components/ui/table/live-table';
import { ApiError } from '@/lib/model/api/client';
import { aclInWords } from '@/lib/model/acl-rules';
import type { Acl } from '@/lib/model/kafka-admin';
import { CreateAclDialog, DeleteAclDialog, inWords } from './acl-dialogs';
import { GrantButton } from './topic-access';

export function AclsPage(): ReactNode {
  return (
    <Page title="ACLs" description="The cluster’s own rules on which clients may do what.">
      <Permitted name="acl.list">
        <Acls />
      </Permitted>
    </Page>
  );
}

function Acls(): ReactNode {
  const [params, setParams] = useQueryStates(listParams);
  const cluster = useCluster().id;
  const answer = usePolled('acl.list', { cluster, query: listQuery(params) }, 30_000);
  const { selectable, bar } = useSelection({
    noun: 'ACL',
    rows: answer.data?.acls,
    nameOf: aclInWords,
    actions: [
      { verb: 'Delete', needs: 'acl.delete', plan: (body) => previewed('acl.delete', { cluster, body }) },
    ],
  });
  if (answer.error instanceof ApiError && answer.error.code === 'unsupported')
    return (
      <div className="card">
        <Empty icon={ShieldOff} title="This cluster offers no ACLs">
          {answer.error.message}
        </Empty>
      </div>
    );
  const empty = params.search ? (
    <NoMatch what="ACLs" search={params.search} onClear={() => void setParams(null)} />
  ) : (
    <Empty icon={ShieldCheck} title="This cluster has no ACLs" />
  );
  return (
    <>
      <Toolbar>
        <FilterInput
          label="Filter ACLs"
          value={params.search}
          onChange={(search) => void setParams({ search, page: 1 })}
        />
        <span className="ml-auto" />
        <GrantButton />
        <DialogButton
          name="acl.create"
          variant="primary"
          icon={Plus}
          dialog={(props) => <CreateAclDialog {...props} />}
        >
          Create ACL
        </DialogButton>
      </Toolbar>
      <div className="card overflow-clip">
        <Loaded answer={answer} height="h-64">
          {({ acls, total }) => (
            <LiveTable
              label="ACLs"
              height="max-h-[calc(100dvh-16rem)]"
              view={answer.view}
              rows={acls}
              idOf={(acl) => JSON.stringify(acl)}
              empty={empty}
              footer={
                <Pager
                  noun="ACL"
                  total={total}
                  page={params.page}
                  onChange={(page) => void setParams({ page })}
                />
              }
              columns={selectable([
                { header: 'Principal', phone: 'auto', wraps: true, cell: (acl) => <Principal acl={acl} /> },
                {
                  header: 'Permission',
                  width: 100,
                  cell: (acl) => <Permission acl={acl} />,
                },
                { header: 'Operation', width: 150, cell: (acl) => inWords(acl.operation) },
                { header: 'Resource', width: 150, cell: (acl) => inWords(acl.resourceType) },
                {
                  header: 'Name',
                  wraps: true,
                  cell: (acl) => <ResourceName acl={acl} />,
                },
                { header: 'Host', width: 140, cell: (acl) => <Literal value={acl.host} /> },
                {
                  header: 'Delete',
                  unlabelled: true,
                  width: 52,
                  phone: 44,
                  cell: (acl) => (
                    <DialogButton
                      small
                      variant="ghost"
                      name="acl.delete"
                      icon={Trash2}
                      label={`Delete this ACL of ${acl.principal}`}
                      dialog={(props) => <DeleteAclDialog acl={acl} {...props} />}
                    />
                  ),
                },
              ])}
            />
          )}
        </Loaded>
      </div>
      {bar}
    </>
  );
}

/** On a phone it carries the whole rule, since an ACL has no page of its own. */
function Principal({ acl }: { acl: Acl }): ReactNode {
  return (
    <>
      <p className="font-medium">{acl.principal}</p>
      <p className="sm:hidden">
        <Permission acl={acl} /> {inWords(acl.operation).toLowerCase()} on{' '}
        {inWords(acl.resourceType).toLowerCase()} <ResourceName acl={acl} /> from <Literal value={acl.host} />
      </p>
    </>
  );
}

function Permission({ acl }: { acl: Acl }): ReactNode {
  return acl.permission === 'deny' ? <Tag tone="warning">Deny</Tag> : 'Allow';
}

function ResourceName({ acl }: { acl: Acl }): ReactNode {
  return (
    <>
      <Literal value={acl.resourceName} /> {acl.pattern === 'prefixed' && <Tag>prefix</Tag>}
    </>
  );
}
