import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { NamesWith } from '@/lib/model/api/endpoints';
import { apiPath, type ResponseOf, type Target } from '@/lib/model/api/client';
import { get } from './api';
import { useFeed } from './feed';

/** First-paint data, and a page revisited at once, need no second request. */
const FRESH_MS = 2000;

export interface Answer<Data> {
  /** Kept through an error, and while the answer to a changed query is on its way. */
  data: Data | undefined;
  error: Error | null;
  retry: () => void;
  /** Changes when `data` starts to answer another question. Empty while it is left over from an earlier one, or visit. */
  view: string;
}

type Read = NamesWith<{ method: 'GET'; response: unknown }>;

function useAnswer<Name extends Read>(
  name: Name,
  target: Target<Name>,
  { live = false, everyMs }: { live?: boolean; everyMs?: number },
): Answer<ResponseOf<Name>> {
  const path = apiPath(name, target);
  const query = useQuery({
    queryKey: [path],
    meta: { live, changing: live || everyMs !== undefined },
    refetchInterval: everyMs,
    staleTime: FRESH_MS,
    gcTime: live ? 60_000 : 0,
    placeholderData: keepPreviousData,
    async queryFn({ client, queryKey, signal }) {
      const before = client.getQueryData(queryKey);
      const fetched = await get(path, signal);
      // The stream sends only changes, so what it said meanwhile must not be overwritten.
      const current = client.getQueryData(queryKey);
      return current === before ? fetched : current;
    },
  });
  return {
    data: query.data as ResponseOf<Name> | undefined,
    error: query.error,
    retry: () => void query.refetch(),
    view: query.isPlaceholderData || (query.isFetching && !query.isFetchedAfterMount) ? '' : path,
  };
}

/** A GET call whose answer follows each sample. */
export function useLive<Name extends Read>(name: Name, target: Target<Name>): Answer<ResponseOf<Name>> {
  return useAnswer(name, target, { live: true });
}

/** A GET call made once. */
export function useFetched<Name extends Read>(name: Name, target: Target<Name>): Answer<ResponseOf<Name>> {
  return useAnswer(name, target, {});
}

/** For a call that asks the cluster itself, and so is too costly to repeat with each sample. */
export function usePolled<Name extends Read>(
  name: Name,
  target: Target<Name>,
  everyMs: number,
): Answer<ResponseOf<Name>> {
  return useAnswer(name, target, { everyMs: useFeed().pausedAt ? undefined : everyMs });
}
