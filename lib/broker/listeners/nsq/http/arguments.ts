import { isNsqName } from '@/lib/model/names';
import { HttpError } from '../../http/http-error';

export function required(query: URLSearchParams, name: string): string {
  const value = query.get(name);
  if (value === null) throw new HttpError(400, `MISSING_ARG_${name.toUpperCase()}`);
  return value;
}

/** nsqd's code for a bad name differs from one endpoint to the next. */
export function validName(
  query: URLSearchParams,
  name: 'topic' | 'channel',
  invalid = `INVALID_ARG_${name.toUpperCase()}`,
): string {
  const value = required(query, name);
  if (!isNsqName(value)) throw new HttpError(400, invalid);
  return value;
}

export function topicAndChannel(query: URLSearchParams): { topic: string; channel: string } {
  return { topic: validName(query, 'topic'), channel: validName(query, 'channel') };
}

export function switchedOn(query: URLSearchParams, name: string, byDefault: boolean): boolean {
  const value = query.get(name);
  return value === null ? byDefault : value !== 'false' && value !== '0';
}
