import { Refusal } from '@/lib/support/refusal';

const MAX_ROUTE_LENGTH = 255;

export type Route = (key: Buffer | null) => boolean;

/** Matches dotted keys as a RabbitMQ topic binding does: `*` is one word, and `#` any number. */
export function compileRoute(pattern: string): Route {
  const parts = pattern.split('.');
  if (
    pattern === '' ||
    pattern.length > MAX_ROUTE_LENGTH ||
    parts.some((part) => part.length > 1 && /[*#]/.test(part))
  ) {
    throw new Refusal(
      'invalid_request',
      `route must be words between dots, up to ${MAX_ROUTE_LENGTH} characters. * and # stand for whole words, as in orders.*.eu or orders.#`,
    );
  }
  return (key) => matches(parts, key?.length ? key.toString().split('.') : []);
}

/** Only the latest `#` is ever widened, which keeps the work at parts × words. */
function matches(parts: string[], words: string[]): boolean {
  let part = 0;
  let hashAt = -1;
  let wordsTaken = 0;
  for (let word = 0; word < words.length;) {
    if (parts[part] === '#') {
      hashAt = part++;
      wordsTaken = word;
    } else if (parts[part] === '*' || parts[part] === words[word]) {
      part++;
      word++;
    } else if (hashAt >= 0) {
      part = hashAt + 1;
      word = ++wordsTaken;
    } else {
      return false;
    }
  }
  while (parts[part] === '#') part++;
  return part === parts.length;
}
