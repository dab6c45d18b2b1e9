import { Refusal } from '@/lib/support/refusal';
import { describeError } from './errors';
import type { Download } from './operation';

const MAX_STREAMS = 500;
const MAX_STREAMS_EACH = 100;
const KEEP_ALIVE_MS = 15_000;

export interface Audience {
  user: string;
  signal: AbortSignal;
  /** Throws once the user has been signed out, their roles have changed, or the cluster is gone. */
  recheck(): void;
}

async function* whileAllowed<Item>(items: AsyncIterable<Item>, audience: Audience): AsyncIterable<Item> {
  try {
    for await (const item of items) {
      audience.recheck();
      yield item;
    }
  } finally {
    // A stream that ended because its cluster was removed must say so, and not look whole.
    audience.recheck();
  }
}

/** Turns generators into responses. Each runs only as fast as its reader reads, so a slow reader costs no memory. */
export class Streams {
  private readonly open = new Set<Audience>();

  constructor(private readonly onError: (error: unknown) => void) {}

  events(events: AsyncIterable<{ event: string; data: unknown }>, audience: Audience): Promise<Response> {
    const headers = {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
    };
    return this.respond(this.frames(whileAllowed(events, audience)), headers, audience, ':\n\n');
  }

  download({ filename, contentType, chunks }: Download, audience: Audience): Promise<Response> {
    const disposition = `attachment; filename="${filename.replace(/[^\w.-]/g, '_')}"`;
    return this.respond(
      whileAllowed(chunks, audience),
      { 'content-type': contentType, 'content-disposition': disposition },
      audience,
    );
  }

  private async *frames(events: AsyncIterable<{ event: string; data: unknown }>): AsyncIterable<string> {
    const frame = (event: string, data: unknown): string =>
      `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
    let started = false;
    try {
      for await (const { event, data } of events) {
        started = true;
        yield frame(event, data);
      }
    } catch (error) {
      if (!started) throw error;
      if ((error as Error).name !== 'AbortError')
        yield frame('failed', describeError(error, this.onError).body);
    }
  }

  /** Waits for the first chunk, so that a refusal before it is an ordinary error response. */
  private async respond(
    chunks: Download['chunks'],
    headers: Record<string, string>,
    audience: Audience,
    keepAlive?: string,
  ): Promise<Response> {
    const { user, signal } = audience;
    if (this.open.size >= MAX_STREAMS)
      throw new Refusal('limit_reached', `${MAX_STREAMS} streams are already open. Close some tabs.`);
    if ([...this.open].filter((other) => other.user === user).length >= MAX_STREAMS_EACH)
      throw new Refusal(
        'limit_reached',
        `You have ${MAX_STREAMS_EACH} streams open already. Close some tabs.`,
      );
    const iterator = chunks[Symbol.asyncIterator]();
    let timer: NodeJS.Timeout | undefined;
    let ended = false;
    const end = (): void => {
      if (ended) return;
      ended = true;
      this.open.delete(audience);
      clearInterval(timer);
      iterator.return?.().catch(() => undefined);
    };
    const next = (): Promise<IteratorResult<string | Uint8Array>> =>
      iterator.next().catch((error: unknown) => {
        end();
        throw error;
      });
    this.open.add(audience);
    signal.addEventListener('abort', end, { once: true });
    let first: IteratorResult<string | Uint8Array> | undefined = await next();
    if (signal.aborted) end();

    const body = new ReadableStream<Uint8Array>({
      start: (controller) => {
        if (!keepAlive || ended) return;
        timer = setInterval(
          () => controller.desiredSize! > 0 && controller.enqueue(Buffer.from(keepAlive)),
          KEEP_ALIVE_MS,
        );
      },
      pull: async (controller) => {
        const result = first ?? (await next());
        first = undefined;
        if (!result.done) return controller.enqueue(Buffer.from(result.value));
        // A download that was cut short must not look whole.
        if (!keepAlive) signal.throwIfAborted();
        end();
        controller.close();
      },
      cancel: end,
    });
    return new Response(body, { headers });
  }
}
