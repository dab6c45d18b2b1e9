'use client';

import { Plus, Route, SearchX, X } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import { useCluster, useClusterNames } from '@/components/live/cluster';
import { links } from '@/components/live/links';
import { useFetched, useLive } from '@/components/live/use-api';
import { Button } from '@/components/ui/button';
import { Input, Select } from '@/components/ui/field';
import { formatDuration } from '@/components/ui/format';
import { NameLink } from '@/components/ui/name';
import { useZone } from '@/components/ui/preferences';
import { Empty, Skeleton } from '@/components/ui/states';
import { Status, Tag } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { useForm } from '@/components/ui/use-form';
import type { EventOf } from '@/lib/model/api/client';
import type { Hop } from '@/lib/model/api/explorer';
import { counted } from '@/lib/support/words';
import { CONSUMER_STATES } from '../consumer-states';
import { isFiltered, selectionOf, useMessageParams } from '../params';
import { MessageValue } from '../payload';
import { ScanBar, ScanProblems } from '../scan-bar';
import { describeRange } from '../selection-words';
import { useStream } from '../use-stream';

export function FollowView({ topic }: { topic: string }): ReactNode {
  const [params] = useMessageParams();
  return (
    <>
      <FollowedTopics topic={topic} />
      {isFiltered(params) ? (
        <Timeline topic={topic} />
      ) : (
        <div className="card">
          <Empty icon={Route} title="Search for an id to follow it">
            Type it above, or give a key or a header under Filters. Then add the other topics that it may pass
            through.
          </Empty>
        </div>
      )}
    </>
  );
}

function FollowedTopics({ topic }: { topic: string }): ReactNode {
  const [{ also }, setParams] = useMessageParams();
  const here = useCluster().id;
  const { values, bind, change } = useForm({ cluster: here, topic: '' });
  const clusters =
    useLive('cluster.list', {}).data?.clusters.filter(({ capabilities }) => capabilities.includes('log')) ??
    [];
  const known =
    useFetched('topic.list', { cluster: values.cluster, query: { search: values.topic, limit: 20 } }).data
      ?.topics ?? [];
  const listId = useId();
  return (
    <form
      aria-label="Topics to follow it through"
      className="card flex flex-wrap items-center gap-2 p-3"
      onSubmit={(event) => {
        event.preventDefault();
        void setParams({ also: [...new Set([...also, `${values.cluster}/${values.topic.trim()}`])] });
        change({ topic: '' });
      }}
    >
      <Tag>{topic}</Tag>
      {also.map((address) => (
        <Button
          key={address}
          small
          icon={X}
          label={`Leave out ${address}`}
          onClick={() => void setParams({ also: also.filter((each) => each !== address) })}
        >
          {address.startsWith(`${here}/`) ? address.slice(here.length + 1) : address}
        </Button>
      ))}
      <span className="flex min-w-0 flex-wrap gap-2 sm:ml-auto">
        {clusters.length > 1 && (
          <Select
            aria-label="Its cluster"
            options={clusters.map(({ id, name }) => [id, name])}
            {...bind('cluster')}
          />
        )}
        <Input
          required
          aria-label="Another topic"
          placeholder="Another topic"
          list={listId}
          {...bind('topic')}
        />
        <datalist id={listId}>
          {known.map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <Button type="submit" icon={Plus}>
          Add
        </Button>
      </span>
    </form>
  );
}

function Timeline({ topic }: { topic: string }): ReactNode {
  const [params] = useMessageParams();
  // Partitions, offsets, consumers and decoders belong to one topic. Times hold for all.
  const { from, ...rest } = selectionOf({ ...params, partition: null, decoder: '' });
  const selection = { ...rest, from: /^\d+-/.test(from) ? from : 'earliest' };
  const following = useStream<'message.follow', EventOf<'message.follow'> | undefined>(
    'message.follow',
    { cluster: useCluster().id, topic, query: { ...selection, also: params.also } },
    undefined,
    (_, event) => event,
  );
  const range = describeRange(selection, useZone());
  const { data: latest, state } = following;
  const progress = latest?.event === 'progress' ? latest.data : undefined;
  const { hops = [], problems, complete } = latest?.event === 'done' ? latest.data : {};
  const found = `${counted(hops.length, 'message')} in ${counted(new Set(hops.map((hop) => `${hop.cluster}/${hop.topic}`)).size, 'topic')}`;
  const status = {
    running: `Searching ${progress?.topic ?? topic}…`,
    cancelled: 'Cancelled.',
    failed: 'The search failed.',
    done: `${found}. ${complete ? `Each topic was searched ${range || 'whole'}.` : 'Not complete.'}`,
  }[state];
  return (
    <>
      <ScanProblems stream={following} problems={problems} />
      <div className="card overflow-clip">
        <ScanBar stream={following} progress={progress} status={status} />
        {state === 'running' && <Skeleton className="h-40 rounded-none" />}
        {state === 'done' && hops.length === 0 && (
          <Empty icon={SearchX} title="It was found in none of these topics" />
        )}
        <ol aria-label="Timeline" className="py-3 pr-3 pl-5 empty:hidden">
          {hops.map((hop, index) => (
            <HopItem key={index} hop={hop} />
          ))}
        </ol>
      </div>
    </>
  );
}

function HopItem({ hop: { cluster, topic, message, sincePreviousMs } }: { hop: Hop }): ReactNode {
  const nameOf = useClusterNames();
  const here = useCluster().id;
  const at = { topic, partition: message.partition!, offset: message.offset! };
  return (
    <li className="relative flex flex-col gap-1 border-l pb-4 pl-4 last:border-transparent last:pb-0">
      <span aria-hidden className="absolute top-1.5 -left-[4.5px] size-2 rounded-full bg-accent" />
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <NameLink href={links.message(cluster, at)}>{topic}</NameLink>
        {cluster !== here && <Tag>on {nameOf(cluster)}</Tag>}
        <span className="text-muted">
          <Time precision="millisecond" at={message.timestamp} />
        </span>
        {sincePreviousMs !== null && (
          <Tag>{sincePreviousMs === 0 ? 'at the same time' : `${formatDuration(sincePreviousMs)} later`}</Tag>
        )}
      </div>
      <p className="truncate">
        <MessageValue message={message} />
      </p>
      <p className="flex flex-wrap gap-x-4 text-muted">
        {message.consumers.length === 0 && 'Nothing reads this topic.'}
        {message.consumers.map(({ kind, name, state }) => (
          <Status key={`${kind}/${name}`} tone={CONSUMER_STATES[state][0]}>
            {name}: {CONSUMER_STATES[state][1].toLowerCase()}
          </Status>
        ))}
      </p>
    </li>
  );
}
