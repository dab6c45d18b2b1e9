import { HIDDEN } from '@/lib/model/diff';
import { invalidField } from '@/lib/support/refusal';
import type { Config } from './answers';

/** Plugins often take a secret as plain text, and their converters' and clients' settings have no type at all. */
const SECRET_NAME =
  /passw(or)?d|pwd|passphrase|secret|token$|credentials?(\.json)?$|jaas|user\.?info|authorization|keyfile|keytab|connection\.?string|(api|access|private|account|shared|license|keystore|sas)[._-]?key/i;
const SECRET_INSIDE =
  /:\/\/[^/\s]*:[^/\s]+@|\w\/\S+@\/\/|(passw(or)?d|pwd|secret|token|key|sig)["']?\s*[=:]\s*\S|\b(Bearer|Basic) \S|PRIVATE KEY/i;
/** Such as `${file:/run/secrets:db}`, which only says where a secret is. */
const REFERENCE = /^\$\{[^}]+\}$/;

/** `typed` names the settings that the plugin itself calls passwords. */
export function secretsOf(config: Config, typed: string[] = []): string[] {
  return Object.entries(config).flatMap(([name, value]) =>
    value &&
    !REFERENCE.test(value) &&
    (typed.includes(name) || SECRET_NAME.test(name) || SECRET_INSIDE.test(value))
      ? name
      : [],
  );
}

export function hideSecrets(config: Config, secrets: string[]): Config {
  return { ...config, ...Object.fromEntries(secrets.map((name) => [name, HIDDEN])) };
}

/** Puts back the values that an edit left hidden. */
export function withKeptSecrets(edited: Config, stored: Config | null): Config {
  const kept = Object.keys(edited).filter((name) => edited[name] === HIDDEN);
  // Another plugin might not treat the value as a secret.
  const source = stored?.['connector.class'] === edited['connector.class'] ? stored : null;
  const lost = kept.find((name) => !source || !Object.hasOwn(source, name));
  if (lost !== undefined)
    throw invalidField('config', `Type the value of ${lost}, since there is none to keep.`);
  return { ...edited, ...Object.fromEntries(kept.map((name) => [name, source![name]!])) };
}

/** Errors like to quote the settings that they are about. */
export function scrub(text: string, config: Config, secrets: string[]): string {
  return secrets
    .map((name) => config[name]!)
    .flatMap((value) => [
      value,
      ...(/(?::\/\/[^/\s:]*:|passw(?:or)?d=["']?)([^@&;"'\s]+)/i.exec(value)?.slice(1) ?? []),
    ])
    .reduce((scrubbed, secret) => scrubbed.replaceAll(secret, HIDDEN), text);
}
