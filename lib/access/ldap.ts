import { Client, type Entry, Filter, InvalidCredentialsError } from 'ldapts';
import { Refusal } from '@/lib/support/refusal';
import { messageOf } from '@/lib/support/words';
import type { LdapSettings } from './provider-settings';

const TIMEOUT_MS = 10_000;

/** Checks a password by finding the person in a directory, and binding as them. */
export class Ldap {
  constructor(readonly settings: LdapSettings) {}

  /** Gives the person with those of their groups that have a role, or nothing for a wrong name or password. */
  async logIn(name: string, password: string): Promise<{ user: string; groups: string[] } | undefined> {
    // To a directory, a bind without a password is an anonymous one, and succeeds.
    if (name === '' || password === '') return undefined;
    const { url, startTls, tls, bindDn, bindPassword } = this.settings;
    const tlsOptions = { ...tls, host: new URL(url).hostname };
    const client = new Client({
      url,
      timeout: TIMEOUT_MS,
      connectTimeout: TIMEOUT_MS,
      // Given these, the client would speak TLS from the first byte.
      ...(url.startsWith('ldaps:') && { tlsOptions }),
    });
    try {
      if (startTls) await client.startTLS(tlsOptions);
      if (bindDn) await client.bind(bindDn, bindPassword);
      const person = await this.findPerson(client, name);
      if (!person) return undefined;
      // People may not be allowed to read groups themselves, so this comes before their bind.
      const groups = await this.groupsOf(client, person);
      if (!(await binds(client, person.dn, password))) return undefined;
      return { user: `ldap:${person.name.toLowerCase()}`, groups };
    } catch (error) {
      const cause =
        error instanceof InvalidCredentialsError ? 'it refused bindDn and bindPassword' : messageOf(error);
      throw new Refusal('unavailable', `The LDAP directory cannot be used: ${cause}`);
    } finally {
      await client.unbind().catch(() => undefined);
    }
  }

  private async findPerson(client: Client, name: string): Promise<{ dn: string; name: string } | undefined> {
    const { userBase, userFilter, nameAttribute } = this.settings;
    const { searchEntries } = await client.search(userBase, {
      filter: fill(userFilter, { name }),
      attributes: [nameAttribute],
    });
    const [entry, namesake] = searchEntries;
    if (!entry || namesake) return undefined;
    // The directory's spelling, so that one person has one name in the audit trail and in approvals.
    return { dn: entry.dn, name: valuesOf(entry, nameAttribute)[0] ?? entry.dn };
  }

  private async groupsOf(client: Client, person: { dn: string; name: string }): Promise<string[]> {
    const { groupBase, groupFilter, groups } = this.settings;
    const { searchEntries } = await client.search(groupBase, {
      filter: fill(groupFilter, person),
      attributes: ['cn'],
    });
    const own = new Set(
      searchEntries.flatMap((entry) => [entry.dn, ...valuesOf(entry, 'cn')]).map(comparable),
    );
    return Object.keys(groups).filter((group) => own.has(comparable(group)));
  }
}

const comparable = (name: string): string => name.toLowerCase().replace(/, +/g, ',');

function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{(dn|name)\}/g, (_, key: string) => Filter.escape(values[key] ?? ''));
}

function valuesOf(entry: Entry, attribute: string): string[] {
  return Object.entries(entry)
    .filter(([name]) => name.toLowerCase() === attribute.toLowerCase())
    .flatMap(([, value]) => [value].flat().map(String));
}

async function binds(client: Client, dn: string, password: string): Promise<boolean> {
  try {
    await client.bind(dn, password);
    return true;
  } catch (error) {
    if (error instanceof InvalidCredentialsError) return false;
    throw error;
  }
}
