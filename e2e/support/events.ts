import { apiPath, type EventOf, type Target } from '../../lib/model/api/client';
import type { NamesWith } from '../../lib/model/api/endpoints';
import type { Sluice } from './sluice';

type Streaming = NamesWith<{ events: unknown }>;
type ByName<Event extends { event: PropertyKey; data: unknown }> = {
  [Each in Event as Each['event']]?: Each['data'][];
};

/** Reads a call's stream to its end, and gives the data of its events by their names. */
export async function eventsOf<Name extends Streaming>(
  sluice: Sluice,
  name: Name,
  target: Target<Name>,
  headers = {},
): Promise<ByName<EventOf<Name>>> {
  const response = await fetch(sluice.url + apiPath(name, target), { headers });
  const text = await response.text();
  if (!response.ok) throw new Error(JSON.parse(text).error.message);
  const events: Record<string, unknown[]> = {};
  for (const [, event, data] of text.matchAll(/^event: (.*)\ndata: ([^\n]*)$/gm))
    (events[event!] ??= []).push(JSON.parse(data!));
  return events as ByName<EventOf<Name>>;
}
