/** Logging in. */
import { Api } from '../codec/api';
import { array, bytes, int16, int64, nullableString, string } from '../codec/fields';

export const SaslHandshake = new Api({
  key: 17,
  // Version 0 is listed only because librdkafka does not try SASL without it.
  versions: [0, 1],
  flexibleSince: Infinity,
  request: { mechanism: string },
  response: { errorCode: int16, mechanisms: array(string) },
});

export const SaslAuthenticate = new Api({
  key: 36,
  versions: [0, 2],
  flexibleSince: 2,
  request: { message: bytes },
  response: {
    errorCode: int16,
    errorMessage: nullableString,
    message: bytes,
    sessionLifetimeMs: int64.since(1),
  },
});
