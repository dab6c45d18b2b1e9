import type { WebhookSettings } from '@/lib/model/api/alerts';
import { duration, messageOf } from '@/lib/support/words';
import type { Notice } from './saved-alerts';

export interface Failure {
  /** Never with the URL, which is a secret. */
  reason: string;
  /** The webhook objects to this very notice, which must not hold up those behind it. */
  final: boolean;
}

const TIMEOUT_MS = 10_000;
const REJECTIONS = [400, 413, 422];

/** Gives null once the webhook has taken the notice. */
export async function deliver(
  { url, format }: WebhookSettings,
  notice: Notice,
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
      method: 'POST',
      headers,
      body: JSON.stringify(format === 'slack' ? slackMessage(notice) : notice),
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

function slackMessage({ status, cluster, at, finding, related = [] }: Notice): object {
  const label = status === 'firing' ? finding.severity : status;
  const lines = [`[${label.toUpperCase()}] ${cluster}, ${finding.subject}: ${finding.message}`];
  if (status === 'firing') lines.push(...related.map(({ message }) => message), finding.advice);
  if (status === 'resolved') lines.push(`It lasted ${duration(Date.parse(at) - Date.parse(finding.since))}.`);
  const text = lines.join('\n');
  // Otherwise a group named <!channel> would page everybody.
  return {
    text: text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    mrkdwn: false,
  };
}
