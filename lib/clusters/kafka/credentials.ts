import type { SASLOptions } from '@platformatic/kafka';
import { z } from 'zod';
import type { KafkaSettings } from './settings';

const tokenAnswer = z.object({ access_token: z.string() });

export function saslOptions({ sasl }: KafkaSettings): SASLOptions | undefined {
  if (sasl?.mechanism !== 'OAUTHBEARER') return sasl;
  const { mechanism, token, tokenUrl, clientId, clientSecret, scope, extensions } = sasl;
  const fetchToken = async (): Promise<string> => {
    const client = [clientId!, clientSecret!].map(encodeURIComponent).join(':');
    try {
      const response = await fetch(tokenUrl!, {
        method: 'POST',
        headers: { authorization: `Basic ${Buffer.from(client).toString('base64')}` },
        body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
        redirect: 'error',
        signal: AbortSignal.timeout(3000),
      });
      return tokenAnswer.parse(await response.json()).access_token;
    } catch {
      throw new Error('No token');
    }
  };
  return {
    mechanism,
    token: token ?? fetchToken,
    oauthBearerExtensions: extensions,
    // Kafka refuses a token with a challenge and no error code, which the library would take for a login.
    authBytesValidator: (challenge, done) =>
      challenge.length > 0 ? done(new Error('The token was refused.'), challenge) : done(null, challenge),
  };
}
