import { constants } from 'node:crypto';
import type { Socket } from 'node:net';
import { createSecureContext, type SecureContext, TLSSocket } from 'node:tls';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import { Refusal } from '@/lib/support/refusal';

/** No HTTP method starts with this byte, nor the length of any Kafka request that is within the limit. */
const TLS_HANDSHAKE = 0x16;
const GREETING_TIMEOUT_MS = 10_000;

export function secureContextOf({ certificate, key }: NonNullable<BrokerSettings['tls']>): SecureContext {
  try {
    return createSecureContext({ cert: certificate, key, secureOptions: constants.SSL_OP_NO_RENEGOTIATION });
  } catch (cause) {
    throw new Refusal(
      'invalid_config',
      `The broker's TLS certificate and key must be a matching pair in PEM: ${(cause as Error).message}`,
      { cause },
    );
  }
}

/** Lets one port serve clients with and without TLS. `serve` gets the stream that carries their protocol. */
export function secureIfAsked(
  socket: Socket,
  secureContext: SecureContext | null,
  serve: (stream: Socket) => void,
): void {
  if (!secureContext) return serve(socket);
  const drop = (): void => void socket.destroy();
  const deadline = setTimeout(drop, GREETING_TIMEOUT_MS);
  const start = (stream: Socket): void => {
    clearTimeout(deadline);
    serve(stream);
    stream.resume();
  };
  socket.on('error', drop).once('end', drop);
  socket.once('close', () => clearTimeout(deadline));
  socket.once('data', (first: Buffer) => {
    socket.off('end', drop).pause().unshift(first);
    if (first[0] !== TLS_HANDSHAKE) return start(socket);
    const tls = new TLSSocket(socket, { isServer: true, secureContext });
    tls.on('error', drop).once('secure', () => start(tls));
  });
}
