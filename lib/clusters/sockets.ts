import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls, type ConnectionOptions } from 'node:tls';
import { splitAddress } from '@/lib/support/address';

/** It can be written to at once. With TLS, nothing leaves before the certificate is checked. */
export function dial(address: string, tls?: ConnectionOptions): Socket {
  const { host, port } = splitAddress(address);
  return tls
    ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...tls })
    : connect({ host, port });
}
