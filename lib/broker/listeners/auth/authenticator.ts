import { createHash } from 'node:crypto';
import type { Socket } from 'node:net';
import type { SecureContext } from 'node:tls';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import { firstExpiryMs, inForce } from '@/lib/model/grants';
import { Refusal } from '@/lib/support/refusal';
import type { TokenCredential } from '@/lib/model/token-credential';
import type { WireAction } from '@/lib/model/wire-action';
import { remoteAddressOf } from '../tcp-server';
import { type AuditSink, withoutRepeats } from './audit';
import { type Audit, Caller } from './caller';
import { Permissions } from './permissions';
import { secureContextOf } from './tls';

export const loginLimits = { timeMs: 10_000, bytes: 16 * 1024, connections: 4096 } as const;
const SWEEP_INTERVAL_MS = 1000;

const EVERYTHING = new Permissions([{ role: 'admin' }]);
const NOTHING = new Permissions([]);

interface KnownToken {
  credential: TokenCredential;
  permissions: Permissions;
  /** When the first of the roles behind `permissions` expires. */
  permissionsEndMs: number;
  sockets: Set<Socket>;
}

/** Who is behind one connection, from its arrival on. */
export interface ConnectionAuth {
  /** Whoever shows no token. It may do everything on an anonymous broker, and nothing on any other. */
  readonly anonymous: Caller;
  /** `anonymous`, until a login. */
  caller: Caller;
  needsLogin: boolean;
  /** Takes the token that the client has proved to hold, and refuses if there is none. */
  logIn(credential: TokenCredential | undefined): Caller;
  /** Audits a refusal of the connection itself, and gives it to be thrown. */
  refuse(reason: string): Refusal;
  /** Call this after acting on what was received. It ends a connection that says too much before its login. */
  received(byteCount: number): void;
}

/** Who may connect to any of the broker's ports, and for how long. */
export class Authenticator {
  readonly requiresToken: boolean;
  readonly requiresTls: boolean;
  readonly secureContext: SecureContext | null;
  private readonly requiresApproval: boolean;
  /** By the SHA-256 of their secrets. */
  private readonly tokens = new Map<string, KnownToken>();
  /** The deadlines of those that have yet to log in, oldest first. */
  private readonly awaitingLogin = new Map<Socket, number>();
  private readonly audit: Audit;
  private readonly sweeper: NodeJS.Timeout;

  constructor({ requireToken, requireTls, requireApproval, tls }: Partial<BrokerSettings>, audit: AuditSink) {
    this.requiresToken = requireToken ?? false;
    this.requiresTls = requireTls ?? false;
    this.requiresApproval = requireApproval ?? false;
    this.secureContext = tls ? secureContextOf(tls) : null;
    this.audit = { action: audit, denial: withoutRepeats(audit) };
    this.sweeper = setInterval(() => this.sweep(), SWEEP_INTERVAL_MS).unref();
  }

  /** Ends the connections of every token that is left out, and of all when the masks change. */
  setTokens(credentials: TokenCredential[]): void {
    const kept = new Map(
      credentials.map(({ secretSha256, maskedTopics = [] }) => [secretSha256, maskedTopics.join()]),
    );
    this.dropTokens(({ secretSha256, maskedTopics = [] }) => kept.get(secretSha256) !== maskedTopics.join());
    for (const credential of credentials) {
      if (!this.tokens.has(credential.secretSha256))
        this.tokens.set(credential.secretSha256, knownToken(credential));
    }
  }

  tokenWithSecret(secret: string | Buffer): TokenCredential | undefined {
    return this.tokens.get(createHash('sha256').update(secret).digest('hex'))?.credential;
  }

  tokenNamed(name: string): TokenCredential | undefined {
    return [...this.tokens.values()].find(({ credential }) => credential.name === name)?.credential;
  }

  admit(socket: Socket, protocol: WireAction['protocol']): ConnectionAuth {
    const origin = { protocol, address: remoteAddressOf(socket) };
    const anonymous = new Caller(
      origin,
      this.requiresToken ? NOTHING : EVERYTHING,
      this.audit,
      this.requiresApproval,
    );
    let receivedBytes = 0;
    if (this.requiresToken) this.awaitLogin(socket);

    const auth: ConnectionAuth = {
      anonymous,
      caller: anonymous,
      needsLogin: this.requiresToken,
      logIn: (credential) => {
        this.dropExpiredRoles();
        const token = credential && this.tokens.get(credential.secretSha256);
        if (!token || hasExpired(token.credential) || socket.destroyed)
          throw auth.refuse('The token is wrong, revoked or expired.');
        this.awaitingLogin.delete(socket);
        if (!token.sockets.has(socket)) socket.once('close', () => token.sockets.delete(socket));
        token.sockets.add(socket);
        auth.needsLogin = false;
        return (auth.caller = new Caller(
          { ...origin, token: credential.name },
          token.permissions,
          this.audit,
          this.requiresApproval,
        ));
      },
      refuse(reason) {
        anonymous.reportRefusal({ action: 'broker.login' }, reason);
        return new Refusal('unauthenticated', reason);
      },
      received(byteCount) {
        if (!auth.needsLogin || (receivedBytes += byteCount) <= loginLimits.bytes) return;
        auth.refuse(`The client sent more than ${loginLimits.bytes} bytes without logging in.`);
        socket.destroy();
      },
    };
    return auth;
  }

  close(): void {
    clearInterval(this.sweeper);
  }

  /** The longest wait gives way, so that idle connections cannot keep out a client that logs in at once. */
  private awaitLogin(socket: Socket): void {
    if (this.awaitingLogin.size >= loginLimits.connections)
      this.dropUnauthenticated(this.awaitingLogin.keys().next().value!);
    this.awaitingLogin.set(socket, performance.now() + loginLimits.timeMs);
    socket.once('close', () => this.awaitingLogin.delete(socket));
  }

  private dropUnauthenticated(socket: Socket): void {
    this.awaitingLogin.delete(socket);
    socket.destroy();
  }

  private dropTokens(isGone: (credential: TokenCredential) => boolean): void {
    for (const [key, { credential, sockets }] of this.tokens) {
      if (!isGone(credential)) continue;
      this.tokens.delete(key);
      for (const socket of sockets) socket.destroy();
    }
  }

  /** A subscription is checked only as it starts, so the token's clients must connect again. */
  private dropExpiredRoles(): void {
    const nowMs = Date.now();
    for (const [key, { credential, permissionsEndMs, sockets }] of this.tokens) {
      if (permissionsEndMs > nowMs) continue;
      this.tokens.set(key, knownToken(credential));
      for (const socket of sockets) socket.destroy();
    }
  }

  private sweep(): void {
    this.dropTokens(hasExpired);
    this.dropExpiredRoles();
    for (const [socket, deadlineMs] of this.awaitingLogin)
      if (deadlineMs <= performance.now()) this.dropUnauthenticated(socket);
  }
}

function knownToken(credential: TokenCredential): KnownToken {
  const grants = inForce(credential.grants);
  return {
    credential,
    permissions: new Permissions(grants, credential.maskedTopics),
    permissionsEndMs: firstExpiryMs(grants),
    sockets: new Set(),
  };
}

function hasExpired({ expiresAtMs }: TokenCredential): boolean {
  return expiresAtMs !== null && expiresAtMs <= Date.now();
}
