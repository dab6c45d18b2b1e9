import type { HeartbeatSettings } from '@/lib/model/api/alerts';
import { Refusal } from '@/lib/support/refusal';
import { request } from './receivers/http';

/** Calls a dead man's switch until `signal` aborts. An outage of the switch is reported once. */
export function startHeartbeat(
  { url, everySeconds }: HeartbeatSettings,
  signal: AbortSignal,
  onError: (error: unknown) => void,
): void {
  let isFailing = false;
  async function beat(): Promise<void> {
    const failure = await request(url, undefined, signal);
    if (failure && !isFailing && !signal.aborted)
      onError(new Refusal('unavailable', `The heartbeat URL was not told. ${failure.reason}`));
    isFailing = failure !== null;
  }
  const timer = setInterval(() => void beat(), everySeconds * 1000);
  signal.addEventListener('abort', () => clearInterval(timer));
  void beat();
}
