'use client';

import { Braces, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { previewed } from '@/components/bulk/bulk-action';
import { useSelection } from '@/components/bulk/use-selection';
import { DialogButton } from '@/components/live/actions';
import { Permitted, useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { SearchedList, useListQuery } from '@/components/live/searched-list';
import { usePolled } from '@/components/live/use-api';
import { Literal } from '@/components/ui/figures';
import { NameLink } from '@/components/ui/name';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { CompatibilityLabel, RegisterDialog } from './schema-dialogs';

export function SubjectsPage(): ReactNode {
  return (
    <Page title="Schemas">
      <Permitted name="subject.list">
        <Subjects />
      </Permitted>
    </Page>
  );
}

function Subjects(): ReactNode {
  const cluster = useCluster().id;
  const answer = usePolled('subject.list', { cluster, query: useListQuery() }, 30_000);
  const { selectable, bar } = useSelection({
    noun: 'subject',
    rows: answer.data?.subjects,
    nameOf: ({ subject }) => subject,
    actions: [
      {
        verb: 'Delete',
        needs: 'subject.delete',
        irreversible: true,
        plan: ({ subject }) => previewed('subject.delete', { cluster, subject }),
      },
    ],
  });
  return (
    <>
      <SearchedList
        noun="subject"
        answer={answer}
        rowsOf={({ subjects }) => subjects}
        idOf={({ subject }) => subject}
        empty={<Empty icon={Braces} title="The registry has no schemas" />}
        actions={
          <DialogButton
            name="subject.register"
            variant="primary"
            icon={Plus}
            dialog={(props) => <RegisterDialog {...props} />}
          >
            Register schema
          </DialogButton>
        }
        columns={selectable([
          {
            header: 'Subject',
            phone: 'auto',
            cell: ({ subject }) => <NameLink href={links.schema(cluster, subject)}>{subject}</NameLink>,
          },
          { header: 'Type', phone: 96, width: 112, cell: ({ type }) => type },
          {
            header: 'Latest version',
            width: 128,
            numeric: true,
            cell: (row) => <Literal value={row.latestVersion} />,
          },
          {
            header: 'Compatibility',
            width: 260,
            cell: (row) => <CompatibilityLabel {...row.compatibility} />,
          },
        ])}
      />
      {bar}
    </>
  );
}
