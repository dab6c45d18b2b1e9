import { createHash, randomUUID } from 'node:crypto';
import { serialize } from 'node:v8';
import { LRUCache } from 'lru-cache';
import { Refusal } from '@/lib/support/refusal';

const KEPT_MINUTES = 30;
const MAX_PREVIEWS = 10_000;
const MAX_BYTES = 32 * 1024 ** 2;

interface Shown {
  /** A digest of who asked for what. */
  request: string;
  preview: unknown;
  pinned: unknown[];
}

/** Ties an action to its preview, so that it does no more than the user was shown. */
export class Binding {
  readonly pinned: unknown[] = [];

  constructor(private readonly shown?: Shown) {}

  /** Whether this call follows a preview. */
  get isBound(): boolean {
    return this.shown !== undefined;
  }

  /** For a later call that is bound to the same preview. */
  renewed(): Binding {
    return new Binding(this.shown);
  }

  /** The answer that the user was shown. */
  get preview(): unknown {
    return this.shown?.preview;
  }

  /**
   * Gives what `look` gave during the preview, and without one, what it gives now. A call must pin the
   * same things in the same order each time, and only plain data.
   */
  async pin<Value>(look: () => Value | Promise<Value>): Promise<Value> {
    const value = this.shown ? (this.shown.pinned[this.pinned.length] as Value) : await look();
    this.pinned.push(value);
    return value;
  }
}

/** Remembers what recent dry runs saw. A call names one by its `seen`. */
export class Previews {
  private readonly recent = new LRUCache<string, Shown>({
    max: MAX_PREVIEWS,
    maxSize: MAX_BYTES,
    sizeCalculation: (shown) => serialize(shown).length,
    ttl: KEPT_MINUTES * 60_000,
  });

  remember(request: object, preview: unknown, { pinned }: Binding): string {
    const seen = randomUUID();
    this.recent.set(seen, { request: digest(request), preview, pinned });
    return seen;
  }

  bind(request: object, seen: string | undefined): Binding {
    if (seen === undefined) return new Binding();
    const shown = this.recent.get(seen);
    if (!shown)
      throw new Refusal('conflict', 'That preview has expired, so nothing was done. Take a new one.');
    if (shown.request !== digest(request))
      throw new Refusal(
        'conflict',
        'That preview was of another request, so nothing was done. Take a new one.',
      );
    return new Binding(shown);
  }
}

function digest(request: object): string {
  return createHash('sha256').update(JSON.stringify(request)).digest('base64');
}
