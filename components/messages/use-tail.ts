import { useEffect, useEffectEvent, useState } from 'react';
import { listen } from '@/components/live/api';
import { ApiError, apiPath, type EventOf, type Target } from '@/lib/model/api/client';
import type { Message } from '@/lib/model/api/messages';

export const TAIL_ROWS = 1000;
const RETRY_MS = { first: 500, most: 5000 };

/** Numbered by arrival, because not every cluster has offsets. */
export type TailedMessage = Message & { arrival: number };

export interface TailState {
  listening: boolean;
  /** Newest first. */
  messages: TailedMessage[];
  received: number;
  dropped: number;
  skipped: { node: string; reason: string }[];
  problem?: string;
  /** Since when it has been trying to connect again, and why. */
  lost?: { at: string; reason: string };
  /** From the start of the first outage to the end of the last. What was published during them is not listed. */
  gaps?: { count: number; from: string; until: string };
  /** A refusal, which trying again would not change. */
  error?: Error;
}

const STARTED: TailState = { listening: false, messages: [], received: 0, dropped: 0, skipped: [] };

function advance(tail: TailState, { event, data }: EventOf<'message.tail'>): TailState {
  if (event === 'ready') {
    const { lost, gaps } = tail;
    const afterOutage = lost && {
      count: (gaps?.count ?? 0) + 1,
      from: gaps?.from ?? lost.at,
      until: new Date().toISOString(),
    };
    return { ...tail, listening: true, skipped: data.skipped, lost: undefined, gaps: afterOutage ?? gaps };
  }
  if (event === 'dropped') return { ...tail, dropped: tail.dropped + data.count };
  if (event === 'problem') return { ...tail, problem: data.message };
  const arrived = data.map((message, index) => ({ ...message, arrival: tail.received + index })).reverse();
  return {
    ...tail,
    messages: [...arrived, ...tail.messages].slice(0, TAIL_ROWS),
    received: tail.received + data.length,
  };
}

const mayPass = (error: Error) =>
  !(error instanceof ApiError) || ['unavailable', 'partition_offline', 'leader_changed'].includes(error.code);

/** Reconnects by itself, and keeps a record of the gap. `id` changes with each new tail. */
export function useTail(target: Target<'message.tail'>): TailState & { id: string; restart: () => void } {
  const [round, setRound] = useState(0);
  const id = `${round} ${apiPath('message.tail', target)}`;
  const [latest, setLatest] = useState({ id, tail: STARTED });

  const start = useEffectEvent(() => {
    const connection = new AbortController();
    let tail = STARTED;
    let retry: ReturnType<typeof setTimeout> | undefined;
    const update = (next: TailState) => {
      if (!connection.signal.aborted) setLatest({ id, tail: (tail = next) });
    };
    const connect = (lastWaitMs: number) => {
      const ended = (error: Error) => {
        if (connection.signal.aborted) return;
        if (!mayPass(error)) return update({ ...tail, listening: false, lost: undefined, error });
        const waitMs = tail.listening ? RETRY_MS.first : Math.min(RETRY_MS.most, 2 * lastWaitMs);
        update({
          ...tail,
          listening: false,
          lost: { at: tail.lost?.at ?? new Date().toISOString(), reason: error.message },
        });
        retry = setTimeout(() => connect(waitMs), waitMs);
      };
      listen('message.tail', target, connection.signal, (event) => update(advance(tail, event))).then(
        () => ended(new Error('The server ended the tail.')),
        ended,
      );
    };
    connect(RETRY_MS.first);
    return () => {
      connection.abort();
      clearTimeout(retry);
    };
  });
  useEffect(() => start(), [id]);

  return { ...(latest.id === id ? latest.tail : STARTED), id, restart: () => setRound(round + 1) };
}
