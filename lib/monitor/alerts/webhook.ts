import type { WebhookSettings } from '@/lib/model/api/alerts';
import { bodies } from './receivers/bodies';
import { sendEmail } from './receivers/email';
import { type Failure, request } from './receivers/http';
import type { Notice } from './saved-alerts';

const ALERTMANAGER_PATH = '/api/v2/alerts';

/** Gives null once the webhook has taken the notice. */
export function deliver(
  settings: WebhookSettings,
  notice: Notice,
  signal: AbortSignal,
): Promise<Failure | null> {
  const { format } = settings;
  if (format === 'email') return sendEmail(settings, notice);
  const url = new URL(settings.url);
  if (format === 'alertmanager' && !url.pathname.endsWith(ALERTMANAGER_PATH))
    url.pathname = url.pathname.replace(/\/$/, '') + ALERTMANAGER_PATH;
  return request(url.href, bodies[format](notice, settings), signal);
}

/** All that may be shown of a webhook's URL. `URL.origin` has none for mail. */
export function originOf({ url }: WebhookSettings): string {
  const { protocol, host } = new URL(url);
  return `${protocol}//${host}`;
}
