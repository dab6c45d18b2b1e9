'use client';

import { GitCommitHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { PreviewedDialog } from '@/components/actions/previewed-dialog';
import { DialogButton } from '@/components/live/actions';
import { Permitted, useCluster } from '@/components/live/cluster';
import { SearchedList, useListQuery } from '@/components/live/searched-list';
import { usePolled } from '@/components/live/use-api';
import { Duration, Literal } from '@/components/ui/figures';
import { Page } from '@/components/ui/page';
import { Empty, Notice } from '@/components/ui/states';
import { Status } from '@/components/ui/status';
import type { Transaction } from '@/lib/model/api/transactions';
import { few } from '@/lib/support/words';

const nameOf = ({ transactionalId, producerId }: Transaction): string =>
  transactionalId ?? producerId ?? 'unknown';

export function TransactionsPage(): ReactNode {
  return (
    <Page title="Transactions" description="A read_committed consumer cannot read past one that is open.">
      <Permitted name="transaction.list">
        <Transactions />
      </Permitted>
    </Page>
  );
}

function Transactions(): ReactNode {
  const answer = usePolled('transaction.list', { cluster: useCluster().id, query: useListQuery() }, 2000);
  const problem = answer.data?.problem;
  return (
    <>
      {problem && <Notice tone="unknown">Only those that hold up a partition are listed. {problem}</Notice>}
      <SearchedList
        noun="transaction"
        answer={answer}
        rowsOf={({ transactions }) => transactions}
        idOf={({ producerId, hanging, partitions }) =>
          `${producerId ?? JSON.stringify(partitions)} ${hanging}`
        }
        empty={<Empty icon={GitCommitHorizontal} title="No transaction is known to be open" />}
        columns={[
          {
            header: 'Transactional id',
            phone: 'auto',
            cell: (row) => <Literal value={row.transactionalId} why="No coordinator names it" />,
          },
          { header: 'Producer', width: 104, cell: (row) => <Literal value={row.producerId} /> },
          {
            header: 'State',
            phone: 96,
            width: 112,
            cell: (row) => (row.hanging ? <Status tone="critical">Hanging</Status> : 'Open'),
          },
          {
            header: 'Age',
            width: 96,
            numeric: true,
            cell: (row) => <Duration value={row.ageMs} qualifier={row.ageIsLowerBound && 'atLeast'} />,
          },
          {
            header: 'Timeout',
            width: 96,
            numeric: true,
            cell: (row) => <Duration value={row.timeoutMs} why="None is known" />,
          },
          {
            header: 'Holds',
            wraps: true,
            cell: (row) => few(row.partitions.map(({ topic, partition }) => `${topic}/${partition}`)),
          },
          { header: 'Blocks', wraps: true, cell: (row) => few(row.blockedGroups) },
          {
            header: 'Abort',
            unlabelled: true,
            width: 84,
            phone: 76,
            cell: (row) => <AbortButton transaction={row} />,
          },
        ]}
      />
    </>
  );
}

function AbortButton({ transaction }: { transaction: Transaction }): ReactNode {
  const cluster = useCluster().id;
  const { producerId: producer } = transaction;
  const name = nameOf(transaction);
  return (
    producer !== null && (
      <DialogButton
        small
        name="transaction.abort"
        dialog={(props) => (
          <PreviewedDialog
            name="transaction.abort"
            call={{ cluster, producer }}
            title={`Abort the transaction ${name}`}
            submit="Abort transaction"
            done={`Aborted ${name}.`}
            typed={name}
            {...props}
          />
        )}
      >
        Abort
      </DialogButton>
    )
  );
}
