import type { NodemailerError } from 'nodemailer';
import type { WebhookSettings } from '@/lib/model/api/alerts';
import { messageOf } from '@/lib/support/words';
import type { Notice } from '../saved-alerts';
import { type Failure, TIMEOUT_MS } from './http';
import { textOf, titleOf } from './wording';

const SUBJECT_LENGTH = 200;

export async function sendEmail({ url, from, to }: WebhookSettings, notice: Notice): Promise<Failure | null> {
  const { createTransport } = await import('nodemailer');
  // Not the URL as it is: through its query, nodemailer can be made to run a program.
  const { protocol, hostname, port, username, password } = new URL(url);
  const secure = protocol === 'smtps:';
  try {
    await createTransport({
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port) || (secure ? 465 : 587),
      secure,
      auth: username ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) } : undefined,
      // A password never travels in the clear.
      requireTLS: username !== '',
      connectionTimeout: TIMEOUT_MS,
      greetingTimeout: TIMEOUT_MS,
      socketTimeout: TIMEOUT_MS,
    }).sendMail({
      from,
      to,
      subject: titleOf(notice).slice(0, SUBJECT_LENGTH),
      text: textOf(notice),
      headers: { 'auto-submitted': 'auto-generated' },
    });
    return null;
  } catch (error) {
    const { code, responseCode = 0 } = error as NodemailerError;
    return {
      reason: `The mail was not taken: ${messageOf(error)}`,
      final: code === 'EMESSAGE' && responseCode >= 500,
    };
  }
}
