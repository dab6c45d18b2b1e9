import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { listen } from '@/components/live/api';
import { apiPath, type EventOf, type Target } from '@/lib/model/api/client';

type ScanName = 'message.search' | 'message.aggregate' | 'message.follow';

export interface Stream<Data> {
  state: 'running' | 'done' | 'cancelled' | 'failed';
  data: Data;
  error?: Error;
  cancel: () => void;
  again: () => void;
}

type Snapshot<Data> = Pick<Stream<Data>, 'state' | 'data' | 'error'>;

/** Runs a scan whenever its target changes, and folds its events into `data` as they stream in. */
export function useStream<Name extends ScanName, Data>(
  name: Name,
  target: Target<Name>,
  initial: Data,
  fold: (data: Data, event: EventOf<Name>) => Data,
): Stream<Data> {
  const started: Snapshot<Data> = { state: 'running', data: initial };
  const [round, setRound] = useState(0);
  const id = `${round} ${apiPath(name, target)}`;
  const [latest, setLatest] = useState({ id, snapshot: started });
  const cancel = useRef<() => void>(null);

  const start = useEffectEvent(() => {
    const connection = new AbortController();
    let snapshot = started;
    const update = (changes: Partial<Snapshot<Data>>) => {
      if (!connection.signal.aborted) setLatest({ id, snapshot: (snapshot = { ...snapshot, ...changes }) });
    };
    cancel.current = () => {
      update({ state: 'cancelled' });
      connection.abort();
    };
    listen(name, target, connection.signal, (event) =>
      update({ data: fold(snapshot.data, event), state: event.event === 'done' ? 'done' : 'running' }),
    )
      .then(() => {
        if (snapshot.state === 'running') throw new Error('The search broke off before its end.');
      })
      .catch((error: Error) => update({ state: 'failed', error }));
    return () => connection.abort();
  });
  useEffect(() => start(), [id]);

  return {
    ...(latest.id === id ? latest.snapshot : started),
    cancel: () => cancel.current?.(),
    again: () => setRound((current) => current + 1),
  };
}
