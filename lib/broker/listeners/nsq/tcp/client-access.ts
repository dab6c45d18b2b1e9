import type { Socket } from 'node:net';
import type { Role } from '@/lib/model/grants';
import { isRefusal } from '@/lib/support/refusal';
import type { Attempt } from '../../auth/audit';
import type { Authenticator, ConnectionAuth } from '../../auth/authenticator';
import { ProtocolError } from './protocol-error';

/** What one TCP client may do. Every command that is not checked here needs a subscription. */
export class ClientAccess {
  readonly auth: ConnectionAuth;

  constructor(
    private readonly authenticator: Authenticator,
    socket: Socket,
  ) {
    this.auth = authenticator.admit(socket, 'nsq');
  }

  /** Gives the reply to AUTH. */
  logIn(secret: Buffer, overTls: boolean): string {
    const { authenticator, auth } = this;
    if (!authenticator.requiresToken) throw new ProtocolError('E_AUTH_DISABLED', 'AUTH disabled');
    if (!auth.needsLogin) throw new ProtocolError('E_INVALID', 'AUTH already set');
    try {
      if (authenticator.requiresTls && !overTls)
        throw auth.refuse('The client did not use TLS. Switch on tls_v1.');
      const { origin } = auth.logIn(authenticator.tokenWithSecret(secret));
      return JSON.stringify({ identity: origin.token, identity_url: '', permission_count: 1 });
    } catch (error) {
      throw isRefusal(error) ? new ProtocolError('E_AUTH_FAILED', `AUTH failed ${error.message}`) : error;
    }
  }

  toPublish(verb: string, topic: string): void {
    this.require(verb, 'operator', { action: 'message.publish', topic });
  }

  toSubscribe(topic: string, channel: string, topicExists: boolean): void {
    this.require('SUB', 'reader', { action: 'message.consume', topic, channel });
    if (!topicExists) this.require('SUB to a new topic', 'operator', { action: 'topic.create', topic });
  }

  private require(verb: string, role: Role, attempt: Attempt): void {
    const { auth } = this;
    if (auth.needsLogin) {
      auth.refuse('The client did not log in. Give it a token as its auth secret.');
      throw new ProtocolError('E_AUTH_FIRST', `AUTH required before ${verb}`);
    }
    if (auth.caller.permissions.has(role, attempt.topic)) return;
    throw new ProtocolError('E_UNAUTHORIZED', `${verb} failed ${auth.caller.deny(role, attempt).message}`);
  }
}
