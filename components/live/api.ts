import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { NamesWith } from '@/lib/model/api/endpoints';
import { ApiError, apiPath, createClient, type EventOf, type Target } from '@/lib/model/api/client';
import type { ErrorBody } from '@/lib/model/api/values';
import { links } from './links';
import { overSocket } from './socket';

/** The one place that knows the base path. Next's links and router add it by themselves. */
export function withBasePath(path: string): string {
  return `${process.env.NEXT_PUBLIC_BASE_PATH ?? ''}${path}`;
}

/** Loads a page afresh, so that nothing of one user's is left in memory for the next. */
export function leaveFor(path: string): void {
  location.assign(withBasePath(path));
}

async function send(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(withBasePath(path), init).catch((cause: unknown) => {
    throw new Error('The console’s server did not answer. Check that Sluice is running.', { cause });
  });
  if (response.ok) return response;
  if (response.status === 401 && !path.startsWith(apiPath('login.password', {})))
    leaveFor(links.login(location.pathname.slice(withBasePath('').length) + location.search));
  const body = (await response.json().catch(() => null)) as Partial<ErrorBody> | null;
  if (!body?.error)
    throw new Error(`Something between here and Sluice answered with status ${response.status}.`);
  throw new ApiError(response.status, { error: body.error });
}

export const api = createClient(send);

export async function get(path: string, signal: AbortSignal): Promise<unknown> {
  return (await send(path, { signal })).json();
}

export function downloadUrl<Name extends NamesWith<{ download: true }>>(
  name: Name,
  target: Target<Name>,
): string {
  return withBasePath(apiPath(name, target));
}

/** These would each hold one of the six connections that all of a browser's windows share. */
const ENDLESS: string[] = ['live.watch', 'message.tail'];

/** Resolves when the stream ends, and rejects when it is refused, fails or is aborted. */
export async function listen<Name extends NamesWith<{ events: unknown }>>(
  name: Name,
  target: Target<Name>,
  signal: AbortSignal,
  onEvent: (event: EventOf<Name>) => void,
): Promise<void> {
  const path = apiPath(name, target);
  const body =
    (ENDLESS.includes(name) && (await overSocket(withBasePath(path), signal))) ||
    (await send(path, { signal })).body;
  const sink = new WritableStream<{ event?: string; data: string }>({
    write({ event, data }) {
      if (event === 'failed') throw new ApiError(500, JSON.parse(data) as ErrorBody);
      onEvent({ event, data: JSON.parse(data) as unknown } as EventOf<Name>);
    },
  });
  await body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(sink, { signal });
}

export function isGone(error: Error | null): boolean {
  return error instanceof ApiError && error.code === 'not_found';
}
