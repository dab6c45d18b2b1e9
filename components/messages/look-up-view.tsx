'use client';

import { useQueryState } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { useCluster } from '@/components/live/cluster';
import { Loaded } from '@/components/live/loaded';
import { useFetched } from '@/components/live/use-api';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/field';
import { Empty, Notice } from '@/components/ui/states';
import { MessageTable, positionOf } from './message-table';
import { filterOf, useMessageParams } from './params';

/** Asks the cluster's own index, which needs no scan. */
export function LookUpView({ topic }: { topic: string }): ReactNode {
  const [sought, setSought] = useQueryState('id', { defaultValue: '' });
  const [typed, setTyped] = useState(sought);
  return (
    <>
      <form
        className="flex gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          void setSought(typed.trim());
        }}
      >
        <Input
          required
          aria-label="Key or message id"
          placeholder="Key or message id"
          className="mono w-96"
          value={typed}
          onChange={setTyped}
        />
        <Button type="submit">Look up</Button>
      </form>
      {sought ? (
        <Found topic={topic} id={sought} />
      ) : (
        <p className="text-muted">For a tag, search the list with the header TAGS=…</p>
      )}
    </>
  );
}

function Found({ topic, id }: { topic: string; id: string }): ReactNode {
  const [params, setParams] = useMessageParams();
  const { decoder, unmask } = filterOf(params);
  const answer = useFetched('message.find', {
    cluster: useCluster().id,
    topic,
    query: { key: id, decoder, unmask },
  });
  return (
    <Loaded answer={answer}>
      {({ messages, problems }) => (
        <>
          {problems.map((problem) => (
            <Notice key={problem} tone="warning">
              {problem}
            </Notice>
          ))}
          <div className="card overflow-clip">
            <MessageTable
              label="Messages found"
              rows={messages}
              idOf={positionOf}
              isMarked={(message) => positionOf(message) === params.message}
              empty={
                <Empty title="The index has no such key or id">
                  A broker may run without its index. A search of the list reads every message.
                </Empty>
              }
              onOpen={(message) => void setParams({ message: positionOf(message) })}
            />
          </div>
        </>
      )}
    </Loaded>
  );
}
