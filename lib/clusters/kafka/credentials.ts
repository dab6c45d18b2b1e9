import type { SASLOptions } from '@platformatic/kafka';
import { z } from 'zod';
import type { KafkaSettings } from './settings';

const tokenAnswer = z.object({ access_token: z.string() });

export function saslOptions({ sasl }: KafkaSettings): SASLOptions | undefined {
  if (sasl?.mechanism === 'AWS_MSK_IAM') return bearer(() => signForMsk(sasl.region));
  if (sasl?.mechanism !== 'OAUTHBEARER') return sasl;
  const { token, tokenUrl, clientId, clientSecret, scope, extensions } = sasl;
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
  return bearer(token ?? fetchToken, extensions);
}

/** MSK takes a signed request as a bearer token. The credentials come from AWS's usual chain. */
async function signForMsk(region: string): Promise<string> {
  const { generateAuthToken } = await import('aws-msk-iam-sasl-signer-js');
  try {
    return (await generateAuthToken({ region })).token;
  } catch {
    throw new Error('No AWS credentials');
  }
}

function bearer(token: SASLOptions['token'], extensions?: Record<string, string>): SASLOptions {
  return {
    mechanism: 'OAUTHBEARER',
    token,
    oauthBearerExtensions: extensions,
    // Kafka refuses a token with a challenge and no error code, which the library would take for a login.
    authBytesValidator: (challenge, done) =>
      challenge.length > 0 ? done(new Error('The token was refused.'), challenge) : done(null, challenge),
  };
}
