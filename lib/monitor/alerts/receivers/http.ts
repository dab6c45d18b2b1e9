import { messageOf } from '@/lib/support/words';

export interface Failure {
  /** Never with the URL, which is a secret. */
  reason: string;
  /** The webhook objects to this very notice, which must not hold up those behind it. */
  final: boolean;
}

export const TIMEOUT_MS = 10_000;
const REJECTIONS = [400, 413, 422];

/** Posts the body, or without one only gets the URL. Gives null if that went well. */
export async function request(
  url: string,
  body: object | undefined,
  signal: AbortSignal,
): Promise<Failure | null> {
  const target = new URL(url);
  const headers = new Headers({ 'content-type': 'application/json' });
  // Not `AbortSignal.any` with a timeout, which never fires after a garbage collection.
  const attempt = new AbortController();
  const giveUp = (): void => attempt.abort(new Error('No answer came in time.'));
  const timer = setTimeout(giveUp, TIMEOUT_MS);
  signal.addEventListener('abort', giveUp);
  try {
    if (target.username) {
      const credentials = decodeURIComponent(`${target.username}:${target.password}`);
      headers.set('authorization', `Basic ${Buffer.from(credentials).toString('base64')}`);
      target.username = target.password = '';
    }
    const response = await fetch(target, {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: attempt.signal,
    });
    await response.body?.cancel();
    const { ok, status } = response;
    return ok ? null : { reason: `It answered with status ${status}.`, final: REJECTIONS.includes(status) };
  } catch (error) {
    return { reason: `It could not be reached: ${messageOf((error as Error).cause ?? error)}`, final: false };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
  }
}
