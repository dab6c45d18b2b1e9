import type { ScramUsers } from '@/lib/broker/engine/scram-users';
import type { Authenticator, ConnectionAuth } from '../../auth/authenticator';
import { KafkaError } from '../errors';
import { type Accounts, mechanisms, type Step } from './mechanisms';

/** One connection's SASL exchange. It gets one try. */
export class Login {
  /** Null where clients need a token. Elsewhere their passwords are checked, and give what everyone has. */
  readonly scramUsers: ScramUsers | null;
  private hasBegun = false;
  private step: Step | undefined;

  constructor(
    private readonly authenticator: Authenticator,
    private readonly auth: ConnectionAuth,
    scramUsers: ScramUsers,
  ) {
    this.scramUsers = authenticator.requiresToken ? null : scramUsers;
  }

  begin(mechanism: string): void {
    if (this.hasBegun || this.scramUsers?.names.length === 0) throw new KafkaError('ILLEGAL_SASL_STATE');
    this.step = mechanisms.get(mechanism)?.(this.accounts());
    if (!this.step) throw new KafkaError('UNSUPPORTED_SASL_MECHANISM');
    this.hasBegun = true;
  }

  answer(message: Buffer): Buffer {
    if (!this.step) throw new KafkaError('ILLEGAL_SASL_STATE', 'No login is under way.');
    const { reply = '', next, account } = this.step(message.toString());
    this.step = next;
    if (!next && !this.scramUsers) this.auth.logIn(account?.token);
    else if (!next && !account) throw this.auth.refuse('No SCRAM user has this name and password.');
    return Buffer.from(reply);
  }

  private accounts(): Accounts {
    const { authenticator, scramUsers } = this;
    return {
      tokenWithSecret: (secret) => (scramUsers ? undefined : authenticator.tokenWithSecret(secret)),
      named(name) {
        const token = scramUsers ? undefined : authenticator.tokenNamed(name);
        return { token, verifiers: token?.scram ?? scramUsers?.get(name) };
      },
    };
  }
}
