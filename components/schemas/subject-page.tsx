'use client';

import { Plus, Settings2, Trash2 } from 'lucide-react';
import Link from 'next/link';
import { parseAsInteger, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { DialogButton } from '@/components/live/actions';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { Loaded, LoadedPage } from '@/components/live/loaded';
import { usePolled } from '@/components/live/use-api';
import { CopyButton } from '@/components/ui/copy';
import { useDialog } from '@/components/ui/dialog';
import { Select } from '@/components/ui/field';
import { Menu } from '@/components/ui/menu';
import { Page, Panel, Properties } from '@/components/ui/page';
import { Tag } from '@/components/ui/status';
import type { ResponseOf } from '@/lib/model/api/client';
import {
  CompatibilityDialog,
  CompatibilityLabel,
  DeleteSchemaDialog,
  RegisterDialog,
} from './schema-dialogs';
import { SchemaText } from './schema-text';

const EVERY_MS = 30_000;

interface Shown {
  subject: string;
  shown: ResponseOf<'subject.get'>;
}

export function SubjectPage({ subject }: { subject: string }): ReactNode {
  const cluster = useCluster().id;
  const [{ version, against }, setParams] = useQueryStates({
    version: parseAsInteger,
    against: parseAsInteger,
  });
  const answer = usePolled(
    'subject.get',
    { cluster, subject, query: { version: version ?? undefined } },
    EVERY_MS,
  );
  const linksTo = (all: { subject: string; version: number }[]) =>
    all.map(({ subject, version }) => (
      <Link
        key={`${subject} ${version}`}
        href={links.schema(cluster, subject, { version: String(version) })}
        prefetch={false}
        className="link mr-3"
      >
        {subject}, version {version}
      </Link>
    ));
  return (
    <LoadedPage
      title={subject}
      parent={{ href: links.section(cluster, 'schemas'), label: 'schemas' }}
      answer={answer}
    >
      {(shown) => {
        const choices = (label: string) =>
          shown.versions.toReversed().map((each) => [String(each), `${label} ${each}`] as const);
        const pickers = (
          <>
            <Select
              aria-label="Version"
              value={String(shown.version)}
              options={choices('Version')}
              onChange={(chosen) => void setParams({ version: Number(chosen) })}
            />
            <Select
              aria-label="Compare with"
              value={String(against ?? '')}
              options={[['', 'No comparison'], ...choices('Against version')]}
              onChange={(chosen) => void setParams({ against: Number(chosen) || null })}
            />
            <CopyButton text={shown.schema} what="the schema" />
          </>
        );
        return (
          <Page
            title={subject}
            badges={<Tag>{shown.type}</Tag>}
            actions={<Actions subject={subject} shown={shown} />}
          >
            <div className="card p-3">
              <Properties
                entries={[
                  ['Compatibility', <CompatibilityLabel key="level" {...shown.compatibility} />],
                  ['Schema id', shown.id],
                  shown.references.length > 0 && ['Refers to', linksTo(shown.references)],
                  shown.referencedBy.length > 0 && ['Referred to by', linksTo(shown.referencedBy)],
                ]}
              />
            </div>
            <Panel title="Definition" actions={pickers}>
              {against === null ? (
                <SchemaText schema={shown.schema} />
              ) : (
                <Comparison subject={subject} shown={shown} version={against} />
              )}
            </Panel>
          </Page>
        );
      }}
    </LoadedPage>
  );
}

function Comparison({ subject, shown, version }: Shown & { version: number }): ReactNode {
  const answer = usePolled(
    'subject.get',
    { cluster: useCluster().id, subject, query: { version } },
    EVERY_MS,
  );
  return (
    <Loaded answer={answer}>{({ schema }) => <SchemaText schema={shown.schema} earlier={schema} />}</Loaded>
  );
}

function Actions({ subject, shown }: Shown): ReactNode {
  const refusalOf = useRefusals();
  const [dialog, open] = useDialog();
  const removal = (label: string, version?: number) => ({
    label,
    icon: Trash2,
    danger: true,
    refusal: refusalOf('subject.delete'),
    run: () => open((props) => <DeleteSchemaDialog subject={subject} version={version} {...props} />),
  });
  return (
    <>
      <DialogButton
        name="subject.register"
        variant="primary"
        icon={Plus}
        dialog={(props) => <RegisterDialog from={{ ...shown, subject }} {...props} />}
      >
        New version
      </DialogButton>
      <Menu
        items={[
          {
            label: 'Change compatibility',
            icon: Settings2,
            refusal: refusalOf('subject.setCompatibility'),
            run: () =>
              open((props) => (
                <CompatibilityDialog subject={subject} current={shown.compatibility} {...props} />
              )),
          },
          removal(`Delete version ${shown.version}`, shown.version),
          removal('Delete subject'),
        ]}
      />
      {dialog}
    </>
  );
}
