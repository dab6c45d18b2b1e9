import { join } from 'node:path';
import { parse as parseCookies, serialize } from 'hono/utils/cookie';
import type { Session } from '@/lib/model/api/accounts';
import { type Grant, inForce } from '@/lib/model/grants';
import { Refusal } from '@/lib/support/refusal';
import type { Ldap } from './ldap';
import { isDirectLocalRequest } from './local';
import type { Oidc } from './oidc';
import { passwordMatches } from './passwords';
import { redeemReset } from './reset-links';
import { fingerprint, newSecret } from './secrets';
import { type NewSignIn, type SignIn, SignIns } from './sign-ins';
import { Throttle } from './throttle';
import type { Tokens } from './tokens';
import { type User, Users } from './users';

export const SIGN_IN_COOKIE = 'sluice-sign-in';

export interface Identity extends Pick<Session, 'user' | 'via' | 'grants'> {
  signInId?: string;
}

export interface GateOptions {
  directory: string;
  tokens: Tokens;
  oidc: Oidc | undefined;
  ldap: Ldap | undefined;
  /** Whether the console can be reached from other machines. */
  exposed: boolean;
  signInLifetimeMs: number;
  /** Where browsers find the console. */
  url: string;
}

export const openUsers = (directory: string, needsAdmin = true): Promise<Users> =>
  Users.open(join(directory, 'users.json'), { needsAdmin });

/** Says who sent a request. Pages, the API, streams and `/metrics` all ask this. */
export class Gate {
  readonly tokens: Tokens;
  readonly oidc: Oidc | undefined;
  readonly ldap: Ldap | undefined;
  private readonly throttle = new Throttle();
  private firstAdminSecret = newSecret();

  private constructor(
    private readonly options: GateOptions,
    readonly users: Users,
    readonly signIns: SignIns,
  ) {
    this.tokens = options.tokens;
    this.oidc = options.oidc;
    this.ldap = options.ldap;
  }

  static async open(options: GateOptions): Promise<Gate> {
    const { directory, oidc, ldap, signInLifetimeMs } = options;
    const signIns = await SignIns.open(join(directory, 'sign-ins.json'), signInLifetimeMs);
    return new Gate(options, await openUsers(directory, !oidc && !ldap), signIns);
  }

  get demandsLogin(): boolean {
    return this.options.exposed || this.ldap !== undefined || this.users.all.length > 0;
  }

  /** While a login is demanded and there is no user. The secret follows a `#`, so that no proxy logs it. */
  get firstAdminLink(): string | undefined {
    if (!this.demandsLogin || this.users.all.length > 0) return undefined;
    return `${this.options.url}/setup#${this.firstAdminSecret}`;
  }

  identify(headers: Headers): Identity | undefined {
    const [, secret] = /^Bearer +(\S+)$/i.exec(headers.get('authorization') ?? '') ?? [];
    if (secret !== undefined) {
      const token = this.tokens.find(secret);
      return token && withRolesInForce({ user: `token:${token.name}`, via: 'token', grants: token.grants });
    }
    if (!this.demandsLogin)
      return isDirectLocalRequest(headers)
        ? { user: 'local', via: 'local', grants: [{ role: 'admin' }] }
        : undefined;
    const signIn = this.signIns.find(readCookie(headers, SIGN_IN_COOKIE) ?? '');
    return signIn && withRolesInForce({ ...this.identityOf(signIn), signInId: signIn.id });
  }

  private identityOf({ user, groups }: Pick<SignIn, 'user' | 'groups'>): Identity {
    if (!groups) return { user, via: 'password', grants: this.users.find(user)?.grants ?? [] };
    const via = user.startsWith('ldap:') ? 'ldap' : 'oidc';
    const grants = Object.entries<Grant[]>(this[via]?.settings.groups ?? {})
      .filter(([group]) => groups.includes(group))
      .flatMap(([, granted]) => granted);
    return { user, via, grants };
  }

  /** A token acts for the person who made it, also through other tokens. */
  personBehind(user: string): string {
    const seen = new Set<string>();
    while (!seen.has(user)) {
      seen.add(user);
      user = this.tokens.all.find(({ name }) => `token:${name}` === user)?.createdBy ?? user;
    }
    return user;
  }

  require(headers: Headers): Identity {
    const identity = this.identify(headers);
    if (identity) return identity;
    throw new Refusal(
      'unauthenticated',
      /^Bearer/i.test(headers.get('authorization') ?? '')
        ? 'That token is unknown, revoked or expired.'
        : 'Sign in, or send a token as "Authorization: Bearer TOKEN".',
    );
  }

  /** Gives who has this name and password. A user of the console comes before one of the directory. */
  async logIn(
    name: string,
    password: string,
    address: string | null,
  ): Promise<Pick<SignIn, 'user' | 'groups'> | undefined> {
    const { ldap } = this;
    if (!ldap || this.users.find(name))
      return (await this.isPassword(name, password, address)) ? { user: name, groups: null } : undefined;
    let person: Awaited<ReturnType<Ldap['logIn']>>;
    await this.throttle.attempt(name, address, async () =>
      Boolean((person = await ldap.logIn(name, password))),
    );
    return person;
  }

  isPassword(name: string, password: string, address: string | null): Promise<boolean> {
    return this.throttle.attempt(name, address, async () => {
      const hash = this.users.find(name)?.password;
      // It may have been reset during the check.
      return (await passwordMatches(password, hash)) && hash === this.users.find(name)?.password;
    });
  }

  async createFirstAdmin(secret: string, name: string, password: string): Promise<void> {
    if (!this.firstAdminLink || fingerprint(secret) !== fingerprint(this.firstAdminSecret))
      throw new Refusal(
        'forbidden',
        'This link has been used, or is not the one that the latest start printed.',
      );
    await this.users.create(name, password, [{ role: 'admin' }], { onlyAsFirst: true });
    this.firstAdminSecret = newSecret();
  }

  /** Gives the user's name. */
  async resetPassword(secret: string, password: string): Promise<string> {
    const ended = new Refusal(
      'forbidden',
      'This link has been used, has expired, or is older than the password. Run sluice reset-password again.',
    );
    const reset = await redeemReset(this.options.directory, secret);
    if (!reset || !this.users.find(reset.user)) throw ended;
    await this.setPassword(reset.user, password, undefined, (user) => {
      if (fingerprint(user.password.salt) !== reset.saltSha256) throw ended;
    });
    return reset.user;
  }

  /** Ends the user's sign-ins, except the one that asks. */
  async setPassword(
    name: string,
    password: string,
    asker?: Identity,
    check?: (user: User) => void,
  ): Promise<void> {
    await this.users.update(name, { password }, check);
    await this.signIns.end(({ user, id }) => user === name && id !== asker?.signInId);
    this.throttle.forgive(name);
  }

  /** Gives the `Set-Cookie` header. */
  async signIn(details: NewSignIn, request: Headers): Promise<string> {
    if (!withRolesInForce(this.identityOf(details)))
      throw new Refusal(
        'forbidden',
        details.groups
          ? 'None of the groups of this user has a role.'
          : 'The roles of this user have expired. Ask an admin for one.',
      );
    return this.cookie(SIGN_IN_COOKIE, await this.signIns.begin(details), this.signIns.lifetimeMs, request);
  }

  cookie(name: string, value: string, lifetimeMs: number, request: Headers): string {
    const { protocol, pathname } = new URL(this.options.url);
    const secure = protocol === 'https:' || request.get('x-forwarded-proto') === 'https';
    return serialize(name, value, {
      path: pathname,
      maxAge: lifetimeMs / 1000,
      httpOnly: true,
      sameSite: 'Lax',
      secure,
    });
  }
}

/** Someone without any role is nobody. */
function withRolesInForce(identity: Identity): Identity | undefined {
  const grants = inForce(identity.grants);
  return grants.length > 0 ? { ...identity, grants } : undefined;
}

export function readCookie(headers: Headers, name: string): string | undefined {
  return parseCookies(headers.get('cookie') ?? '', name)[name];
}
