import http from 'node:http';
import https from 'node:https';
import { resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { rootCertificates } from 'node:tls';
import { apiPath } from '@/lib/model/api/client';
import type { ErrorBody } from '@/lib/model/api/values';
import { BUNDLED_ID } from '@/lib/model/broker-settings';
import { Refusal } from '@/lib/support/refusal';
import { amount } from '@/lib/support/words';
import { consoleTls } from './configuration';
import { consoleUrl } from './http-server';
import type { Settings } from './settings';

/** Only the process that holds the data directory can copy it consistently, so this asks that one. */
export async function backUp(settings: Settings, path: string): Promise<void> {
  const directory = resolve(path);
  const tls = consoleTls(settings);
  // A certificate holds the public name. Without one, no proxy's timeout need be in the way.
  const url = (tls && settings.publicUrl) ?? consoleUrl(settings);
  const token = process.env.SLUICE_TOKEN;
  const options = {
    method: 'POST',
    headers: token ? { authorization: `Bearer ${token}` } : {},
    ca: tls && [tls.cert, ...rootCertificates],
  };
  // Not `fetch`, which gives up on an answer after five minutes.
  const answer = await new Promise<unknown>((answered, failed) => {
    (url.startsWith('https:') ? https : http)
      .request(url + apiPath('cluster.backUp', { cluster: BUNDLED_ID }), options, (response) =>
        answered(json(response)),
      )
      .on('error', (error) =>
        failed(
          new Refusal(
            'unavailable',
            `No Sluice answers at ${url} (${error.message}). Start it, or give its --port. A stopped one is backed up by copying its data directory.`,
          ),
        ),
      )
      .end(JSON.stringify({ directory }));
  });
  const { bytes = 0, error } = answer as { bytes?: number } & Partial<ErrorBody>;
  if (error?.code === 'unauthenticated')
    throw new Refusal(error.code, 'This Sluice demands a login. Put an admin’s token in SLUICE_TOKEN.');
  if (error) throw new Refusal('unavailable', error.message);
  const messages = bytes > 0 ? `with ${amount(bytes)} bytes of messages` : 'with no messages';
  console.log(`Backed up the broker to ${directory}, ${messages}. Start from it with --data-dir.`);
}
