'use client';

import type { ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded } from '@/components/live/loaded';
import { useFetched } from '@/components/live/use-api';
import { Exact, Literal } from '@/components/ui/figures';
import { capitalise } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { Panel } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Tag } from '@/components/ui/status';
import { Table } from '@/components/ui/table/table';
import { counted } from '@/lib/support/words';

export function TopicSchemas({ topic }: { topic: string }): ReactNode {
  const cluster = useCluster().id;
  const answer = useFetched('topic.schemas', { cluster, topic });
  return (
    <Panel
      title="Schemas in use"
      note={answer.data && `In ${counted(answer.data.sampled, 'recent message')}`}
    >
      <Loaded answer={answer}>
        {({ uses }) => (
          <Table
            label="Schemas in use"
            rows={uses}
            idOf={({ part, id }) => `${part} ${id}`}
            empty={<Empty title="It has no messages" />}
            columns={[
              {
                header: 'Subject',
                phone: 'auto',
                cell: ({ id, subject, version }) =>
                  subject === null ? (
                    <span className="text-muted">{id === null ? 'No schema' : 'No subject is known'}</span>
                  ) : (
                    <NameLink href={links.schema(cluster, subject, { version: String(version) })}>
                      {subject}
                    </NameLink>
                  ),
              },
              { header: 'Of the', width: 88, cell: ({ part }) => capitalise(part) },
              {
                header: 'Version',
                phone: 110,
                width: 160,
                cell: ({ version, latestVersion }) => (
                  <>
                    {version}{' '}
                    {latestVersion !== null && (
                      <Tag>{version === latestVersion ? 'latest' : `latest is ${latestVersion}`}</Tag>
                    )}
                  </>
                ),
              },
              { header: 'Schema id', width: 120, cell: ({ id }) => id !== null && <Literal value={id} /> },
              {
                header: 'Messages',
                phone: 88,
                width: 104,
                numeric: true,
                cell: (row) => <Exact value={row.messages} />,
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
