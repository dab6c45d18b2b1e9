import { join } from 'node:path';
import { parse as parseCookies, serialize } from 'hono/utils/cookie';
import type { Session } from '@/lib/model/api/accounts';
import { Refusal } from '@/lib/support/refusal';
import { isDirectLocalRequest } from './local';
import type { Oidc } from './oidc';
import { passwordMatches } from './passwords';
import { redeemReset } from './reset-links';
import { fingerprint, newSecret } from './secrets';
import { type NewSignIn, SignIns } from './sign-ins';
import { Throttle } from './throttle';
import type { Tokens } from './tokens';
import { Users } from './users';

export const SIGN_IN_COOKIE = 'sluice-sign-in';

export interface Identity extends Pick<Session, 'user' | 'via' | 'grants'> {
  signInId?: string;
}

export interface GateOptions {
  directory: string;
  tokens: Tokens;
  oidc: Oidc | undefined;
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
  private readonly throttle = new Throttle();
  private firstAdminSecret = newSecret();

  private constructor(
    private readonly options: GateOptions,
    readonly users: Users,
    readonly signIns: SignIns,
  ) {
    this.tokens = options.tokens;
    this.oidc = options.oidc;
  }

  static async open(options: GateOptions): Promise<Gate> {
    const { directory, oidc, signInLifetimeMs } = options;
    const signIns = await SignIns.open(join(directory, 'sign-ins.json'), signInLifetimeMs);
    return new Gate(options, await openUsers(directory, !oidc), signIns);
  }

  get demandsLogin(): boolean {
    return this.options.exposed || this.users.all.length > 0;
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
      return token && { user: `token:${token.name}`, via: 'token', grants: token.grants };
    }
    if (!this.demandsLogin)
      return isDirectLocalRequest(headers)
        ? { user: 'local', via: 'local', grants: [{ role: 'admin' }] }
        : undefined;
    const signIn = this.signIns.find(readCookie(headers, SIGN_IN_COOKIE) ?? '');
    if (!signIn) return undefined;
    const { id: signInId, user, groups } = signIn;
    const grants = groups ? this.oidc?.grantsOf(groups) : this.users.find(user)?.grants;
    return grants?.length ? { user, via: groups ? 'oidc' : 'password', grants, signInId } : undefined;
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
    const name = await redeemReset(this.options.directory, secret);
    if (name === undefined)
      throw new Refusal(
        'forbidden',
        'This link has been used or has expired. Run sluice reset-password again.',
      );
    await this.setPassword(name, password);
    return name;
  }

  /** Ends the user's sign-ins, except the one that asks. */
  async setPassword(name: string, password: string, asker?: Identity): Promise<void> {
    await this.users.update(name, { password });
    await this.signIns.end(({ user, id }) => user === name && id !== asker?.signInId);
    this.throttle.forgive(name);
  }

  /** Gives the `Set-Cookie` header. */
  async signIn(details: NewSignIn, request: Headers): Promise<string> {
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

export function readCookie(headers: Headers, name: string): string | undefined {
  return parseCookies(headers.get('cookie') ?? '', name)[name];
}
