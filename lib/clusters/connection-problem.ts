import { Refusal, type RefusalCode } from '@/lib/support/refusal';
import { few, messageOf } from '@/lib/support/words';

const CERTIFICATE_ADVICE = 'Give the authority that signed it as tls.ca.';

const explanations: [pattern: RegExp, explanation: string][] = [
  [/No token/, 'The identity provider gave no token. Check sasl.tokenUrl, clientId and clientSecret.'],
  [
    /No AWS credentials/,
    'No AWS credentials were found in the environment, a profile or the machine’s role.',
  ],
  [/ECONNREFUSED/, 'Nothing listens there. Check the address, and that it is running.'],
  [/ENOTFOUND|EAI_AGAIN/, 'The host name is unknown. Check the address.'],
  [/EHOSTUNREACH|ENETUNREACH/, 'There is no route to it.'],
  [/SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/, `Its certificate is not trusted. ${CERTIFICATE_ADVICE}`],
  [/ALTNAME_INVALID/, 'Its certificate is for another host name.'],
  [/CERT_HAS_EXPIRED/, 'Its certificate has expired.'],
  [
    /ALERT_(BAD_CERTIFICATE|CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)/,
    'It wants a client certificate that it trusts. Check tls.cert and tls.key.',
  ],
  // Kafka 3.0's alert about a missing certificate cannot be decrypted.
  [/BAD_RECORD_MAC/, 'It broke off TLS, and may want a client certificate. Check tls.cert and tls.key.'],
  [/suitable SASL mechanism/, 'It does not offer that SASL mechanism on this port. Check sasl.mechanism.'],
  [/SASL authentication failed/, 'It refused the credentials. Check the sasl settings.'],
  [/requires TLS/, 'It requires TLS. Set tls.'],
  [/TLS handshake failed|WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/, 'It does not speak TLS on this port.'],
  [/timed out|TimeoutError/, 'It did not answer in time.'],
  [
    /Connection closed|ECONNRESET|EPIPE/,
    'It closed the connection. If it is running, check the port, and whether it needs TLS or a login.',
  ],
];

/** What went wrong at one address. */
export class NodeProblem extends Refusal {
  constructor(
    address: string,
    readonly explanation: string,
    code: RefusalCode = 'unavailable',
  ) {
    super(code, `${address}: ${explanation}`);
  }
}

/** Names the cause in words of our own, which cannot quote a secret. */
export function connectionProblem(address: string, error: unknown): NodeProblem {
  // Requests that wait on one connection all hear of its failure, which is already in words.
  if (error instanceof NodeProblem) return error;
  const causes: string[] = [];
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    causes.push(`${(cause as NodeJS.ErrnoException).code} ${cause.name} ${cause.message}`);
  }
  const explanation = explanations.find(([pattern]) => causes.some((cause) => pattern.test(cause)))?.[1];
  return new NodeProblem(
    address,
    explanation ?? 'Its answer makes no sense. Check the address and the port.',
  );
}

/** For where the address is already told. */
export function explanationOf(error: unknown): string {
  return error instanceof NodeProblem ? error.explanation : messageOf(error);
}

/** Addresses that fail alike share one explanation. */
export function nobodyAnswers(kind: string, failures: Iterable<[address: string, error: unknown]>): Refusal {
  const alike = new Map<string, string[]>();
  for (const [address, error] of failures) {
    const explanation = explanationOf(error);
    alike.set(explanation, [...(alike.get(explanation) ?? []), address]);
  }
  const told = [...alike].map(([explanation, addresses]) => `${few(addresses)}: ${explanation}`);
  return new Refusal('unavailable', `No ${kind} answers. ${told.slice(0, 3).join(' ')}`);
}
