/** Makes one call as a person would: it shows the preview, asks, follows the pages or the stream, and prints. */
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '@/lib/model/api/client';
import type { Endpoint } from '@/lib/model/api/endpoint';
import { endpoints } from '@/lib/model/api/endpoints';
import { callUntyped, type Fields, pathOf, type UntypedCall } from '@/lib/model/api/untyped-call';
import { amount } from '@/lib/support/words';
import type { Connection } from './connection';
import { Failure } from './failure';
import { render } from './render';
import { followStream, reportProblems } from './streams';
import { confirm, print, printable, progress, tell } from './terminal';

const APPROVAL_POLL_MS = 500;

export async function perform(connection: Connection, call: UntypedCall): Promise<void> {
  const endpoint: Endpoint = endpoints[call.name];
  const { json, reason } = connection.options;
  if (endpoint.events) return followStream(connection, call);
  if (endpoint.download) return download(connection, call);
  const isRead = endpoint.method === 'GET' || call.dryRun;
  const answer = isRead
    ? await readPages(connection, call)
    : await act(connection, { ...call, reason, seen: await confirmed(connection, call) });
  if (json) print(JSON.stringify(answer, null, 2));
  else print(render(answer) || 'Done.');
  if (answer.next && !json) tell(`There is more. Add --cursor ${answer.next as string}`);
  reportProblems(answer);
}

/** Shows what a destructive call would do, and asks. Gives the `seen` that binds the call to that preview. */
async function confirmed({ api, options }: Connection, call: UntypedCall): Promise<string | undefined> {
  const { preview, method, summary, upload }: Endpoint = endpoints[call.name];
  // A file need not be sent twice when nobody will look.
  if ((!preview && method !== 'DELETE') || (upload && options.yes)) return undefined;
  const shown = preview && (await callUntyped(api, { ...call, dryRun: true }));
  if (shown) tell(`${render(shown)}\n`);
  const { cluster, ...named } = call.params;
  if (!options.yes)
    await confirm(`${summary}: ${Object.values(named).join(' ')}${cluster ? ` on ${cluster}` : ''}. Go on?`);
  return shown?.seen as string | undefined;
}

/** With --wait, an action that is held for a second person ends as their decision does. */
export async function act({ api, options }: Connection, call: UntypedCall): Promise<Fields> {
  try {
    progress('Working…');
    return await callUntyped(api, call);
  } catch (error) {
    if (!(error instanceof ApiError && error.approval && options.wait)) throw error;
    tell(error.message);
    for (;;) {
      await sleep(APPROVAL_POLL_MS);
      const { state, decidedBy, error: cause } = await api.call('approval.get', { id: error.approval });
      if (state === 'done') return { approvedBy: decidedBy };
      if (state === 'failed') throw new Failure('failed', printable(cause ?? ''));
      if (state === 'rejected') throw new Failure('notConfirmed', `${decidedBy} rejected it.`);
      if (state === 'expired') throw new Failure('notConfirmed', 'Nobody approved it in time.');
    }
  }
}

/** A list that knows its total comes whole, unless a limit is given. Messages and the audit trail have no such end. */
export async function readPages({ api }: Connection, call: UntypedCall): Promise<Fields> {
  const { payloads, query }: Endpoint = endpoints[call.name];
  const isPaged = payloads === 'none' && query?.shape.cursor !== undefined && call.query?.limit === undefined;
  const answer = await callUntyped(api, call);
  const key = Object.keys(answer).find((name) => Array.isArray(answer[name]));
  while (isPaged && key && 'total' in answer && answer.next) {
    const rows = answer[key] as unknown[];
    progress(`${amount(rows.length)} of ${amount(answer.total as number)}`);
    const limit = query.safeParse({ limit: 1000 }).success ? 1000 : undefined;
    const page = await callUntyped(api, { ...call, query: { ...call.query, limit, cursor: answer.next } });
    Object.assign(answer, page, { [key]: rows.concat(page[key]) });
  }
  return answer;
}

async function download(connection: Connection, call: UntypedCall): Promise<void> {
  const { body } = await connection.send(pathOf(call));
  async function* counting(): AsyncIterable<Uint8Array | string> {
    const decoder = new TextDecoder();
    let sizeBytes = 0;
    for await (const chunk of body as unknown as AsyncIterable<Uint8Array>) {
      if (process.stdout.isTTY) {
        yield decoder.decode(chunk, { stream: true }).split(/\r?\n/).map(printable).join('\n');
        continue;
      }
      progress(`${amount((sizeBytes += chunk.length) / 1024 ** 2)} MiB`);
      yield chunk;
    }
  }
  await pipeline(counting, process.stdout, { end: false });
}
