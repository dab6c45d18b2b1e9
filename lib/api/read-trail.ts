/** Which reads of messages are news to the audit trail, and how it words them. */
import type { MessageFilter } from '@/lib/model/api/messages';
import type { EndpointName } from '@/lib/model/api/endpoints';

const REPEAT_MS = 5 * 60_000;
const MAX_REMEMBERED = 10_000;
const PAGING = ['cursor', 'limit', 'maxValueBytes', 'unmask'];
const SOUGHT = ['text', 'key', 'header', 'filter'];

export interface Read {
  user: string;
  name: EndpointName;
  params: Record<string, string>;
  query: Record<string, unknown>;
}

export class ReadTrail {
  /** Oldest first. */
  private readonly recordedAtMs = new Map<string, number>();

  /** Further pages and refreshes belong to the read that they go on with. Each export counts. */
  isNews({ user, name, params, query }: Read): boolean {
    if (name === 'message.export') return true;
    const nowMs = Date.now();
    for (const [key, atMs] of this.recordedAtMs) {
      if (nowMs - atMs < REPEAT_MS && this.recordedAtMs.size < MAX_REMEMBERED) break;
      this.recordedAtMs.delete(key);
    }
    // A trial is repeated with each key that is typed.
    const { from, direction, ...rest } = selectionOf(name === 'mask.try' ? {} : query);
    const anyPage = JSON.stringify([user, name, params, rest, query.unmask]);
    const key = query.cursor ? anyPage : JSON.stringify([anyPage, from, direction]);
    if (this.recordedAtMs.has(key)) return false;
    this.recordedAtMs.delete(anyPage);
    this.recordedAtMs.set(key, nowMs).set(anyPage, nowMs);
    return true;
  }
}

export function selectionOf(query: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(query).filter(([name]) => !PAGING.includes(name)));
}

/** Whoever sees behind a mask may search for what it hides, which others must not learn that way. */
export function withoutSought<Selection extends MessageFilter>(selection: Selection): Selection {
  const sought = Object.entries(selection).filter(([name, value]) => value && SOUGHT.includes(name));
  return { ...selection, ...Object.fromEntries(sought.map(([name]) => [name, '[masked]'])) };
}
