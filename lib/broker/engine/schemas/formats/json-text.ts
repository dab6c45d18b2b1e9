import { type OrderedJson, toJsonText } from '@/lib/wire/schemas/json';

/** Without spaces, and with the names of each object in order. */
export function sortedJsonText(json: OrderedJson): string {
  return toJsonText(sorted(json));
}

function sorted(json: OrderedJson): OrderedJson {
  if (Array.isArray(json)) return json.map(sorted);
  if (!(json instanceof Map)) return json;
  return new Map([...json.keys()].sort().map((name) => [name, sorted(json.get(name)!)]));
}
