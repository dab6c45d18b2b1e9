'use client';

import { notifyManager, useQueryClient, type QueryClient } from '@tanstack/react-query';
import {
  createContext,
  use,
  useCallback,
  useEffect,
  useRef,
  useState,
  useSyncExternalStore,
  type ReactNode,
} from 'react';
import { ApiError } from '@/lib/model/api/client';
import type { LiveUpdate } from '@/lib/model/api/clusters';
import type { ErrorBody } from '@/lib/model/api/values';
import { listen } from './api';

/** After a move, a page's panels mount one after another; waiting for them saves reconnecting for each. */
const SETTLE_MS = 100;
const RETRY_MS = 1500;
/** The server speaks every few seconds, so a longer silence means that the connection has died. */
const SILENCE_MS = 15_000;

export interface Feed {
  pausedAt: string | null;
  /** When the console's own server was last heard, while it can't be reached. */
  lostAt: string | null;
  togglePause: () => void;
}

const Context = createContext<Feed>({ pausedAt: null, lostAt: null, togglePause: () => undefined });

export function useFeed(): Feed {
  return use(Context);
}

/** Keeps one stream open for all the `useLive` calls on the page. */
export function FeedProvider({ children }: { children: ReactNode }): ReactNode {
  const client = useQueryClient();
  const watched = useWatchedPaths(client);
  const visible = useSyncExternalStore(
    onVisibilityChange,
    () => !document.hidden,
    () => true,
  );
  const [pausedAt, setPausedAt] = useState<string | null>(null);
  const [lostAt, setLostAt] = useState<string | null>(null);

  // The first page comes from the server whole.
  const nextDelayMs = useRef(0);

  useEffect(() => {
    if (pausedAt || !visible || !watched) return;
    const delayMs = nextDelayMs.current;
    nextDelayMs.current = SETTLE_MS;
    return follow(watched.split(' '), delayMs, {
      update(update) {
        setLostAt(null);
        applyUpdate(client, update);
      },
      lost: (heardAt) => setLostAt((since) => since ?? heardAt),
    });
  }, [client, watched, visible, pausedAt]);

  const togglePause = () => setPausedAt(pausedAt ? null : new Date().toISOString());
  return <Context value={{ pausedAt, lostAt, togglePause }}>{children}</Context>;
}

function onVisibilityChange(notify: () => void): () => void {
  document.addEventListener('visibilitychange', notify);
  return () => document.removeEventListener('visibilitychange', notify);
}

/** Joined by spaces, so that the same set is the same value. */
function useWatchedPaths(client: QueryClient): string {
  const cache = client.getQueryCache();
  return useSyncExternalStore(
    useCallback((notify) => cache.subscribe(notifyManager.batchCalls(notify)), [cache]),
    () =>
      cache
        .findAll({ type: 'active', predicate: (query) => query.meta?.live === true })
        .map((query) => String(query.queryKey[0]))
        .sort()
        .join(' '),
    () => '',
  );
}

/** Reconnects until the returned function is called. */
function follow(
  watch: string[],
  delayMs: number,
  on: { update(update: LiveUpdate): void; lost(heardAt: string): void },
): () => void {
  let connection = new AbortController();
  let heardAt = new Date();
  let stopped = false;
  let timer = setTimeout(connect, delayMs);

  function schedule(task: () => void, afterMs: number): void {
    clearTimeout(timer);
    timer = setTimeout(task, afterMs);
  }

  function connect(): void {
    connection = new AbortController();
    const expectMore = () => schedule(() => connection.abort(), SILENCE_MS);
    expectMore();
    listen('live.watch', { query: { watch } }, connection.signal, ({ data }) => {
      heardAt = new Date();
      expectMore();
      on.update(data);
    }).then(reconnect, reconnect);
  }

  function reconnect(): void {
    if (stopped) return;
    on.lost(heardAt.toISOString());
    schedule(connect, RETRY_MS);
  }

  return () => {
    stopped = true;
    clearTimeout(timer);
    connection.abort();
  };
}

/** In one batch, so that every figure on the page is from the same sample. */
function applyUpdate(client: QueryClient, { changes }: LiveUpdate): void {
  notifyManager.batch(() => {
    for (const { path, status, body } of changes) {
      if (status < 400) client.setQueryData([path], body);
      else {
        const error = new ApiError(status, body as ErrorBody);
        client
          .getQueryCache()
          .find({ queryKey: [path] })
          ?.setState({ status: 'error', error });
      }
    }
  });
}
