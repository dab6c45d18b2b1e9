'use client';

import { Bookmark, BookmarkPlus, Trash2, User, Users } from 'lucide-react';
import { createLoader, createSerializer } from 'nuqs';
import type { ReactNode } from 'react';
import { ActionButton } from '@/components/live/actions';
import { api } from '@/components/live/api';
import { useCluster, useRefusals } from '@/components/live/cluster';
import { useFetched } from '@/components/live/use-api';
import { Button } from '@/components/ui/button';
import { type Closable, FormDialog, useDialog } from '@/components/ui/dialog';
import { Checkbox, Field, Input } from '@/components/ui/field';
import { Menu } from '@/components/ui/menu';
import { useZone } from '@/components/ui/preferences';
import { toast } from '@/components/ui/toast';
import { useForm } from '@/components/ui/use-form';
import { fromTheStart, searchParsers, selectionOf, useMessageParams } from '../params';
import { describeSelection } from '../selection-words';

const toQuery = createSerializer(searchParsers);
const fromQuery = createLoader(searchParsers);

export function SavedSearches({ topic }: { topic: string }): ReactNode {
  const [, setParams] = useMessageParams();
  const saved = useFetched('savedSearch.list', { cluster: useCluster().id, topic });
  const [dialog, open] = useDialog();
  return (
    <>
      <Menu
        trigger={<Button icon={Bookmark}>Saved searches</Button>}
        items={[
          ...(saved.data?.searches ?? []).map(({ name, shared, owner, query }) => ({
            label: shared ? `${name}, shared by ${owner}` : name,
            icon: shared ? Users : User,
            run: () => void setParams({ ...fromQuery(query), ...fromTheStart }, { history: 'push' }),
          })),
          {
            label: 'Save or delete a search…',
            icon: BookmarkPlus,
            refusal: useRefusals()('savedSearch.save'),
            run: () => open((props) => <SaveDialog topic={topic} {...props} />),
          },
        ]}
      />
      {dialog}
    </>
  );
}

function SaveDialog({ topic, onClose }: Closable & { topic: string }): ReactNode {
  const [params] = useMessageParams();
  const target = { cluster: useCluster().id, topic };
  const saved = useFetched('savedSearch.list', target);
  const searches = saved.data?.searches ?? [];
  const { values, bind } = useForm({ name: '', shared: false });

  async function save(): Promise<void> {
    await api.call('savedSearch.save', { ...target, body: { ...values, query: toQuery(params).slice(1) } });
    saved.retry();
    toast(`Saved the search “${values.name.trim()}”.`);
  }

  return (
    <FormDialog
      title="Save this search"
      description={`${describeSelection(selectionOf(params), useZone())}.`}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Name" hint="The view, the columns and the grouping are kept too.">
        <Input required maxLength={100} {...bind('name')} />
      </Field>
      <Checkbox {...bind('shared')}>Share it with everyone who may read this topic</Checkbox>
      <ul aria-label="Saved searches" className="empty:hidden">
        {searches.map(({ id, name, shared, owner }) => (
          <li key={id} className="flex items-center gap-2 border-t py-1">
            <span className="truncate">{name}</span>
            <span className="mr-auto shrink-0 text-muted">
              {shared ? `shared by ${owner}` : 'only yours'}
            </span>
            <ActionButton
              small
              name="savedSearch.delete"
              icon={Trash2}
              label={`Delete ${name}`}
              task={() => api.call('savedSearch.delete', { ...target, id }).then(saved.retry)}
            />
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}
