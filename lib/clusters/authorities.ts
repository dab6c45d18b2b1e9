import { existsSync, readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { once } from 'es-toolkit';

/** Where Debian, Red Hat, SUSE, and Alpine or macOS keep theirs. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** Node 20 trusts only its own list, which lacks an authority that a company has added to its machines. */
export const usualAuthorities = once((): string[] => {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const files = [SSL_CERT_FILE ?? SYSTEM_BUNDLES.find((path) => existsSync(path)), NODE_EXTRA_CA_CERTS];
  return [
    ...rootCertificates,
    ...files.flatMap((path) => (path && existsSync(path) ? readFileSync(path, 'utf8') : [])),
  ];
});
