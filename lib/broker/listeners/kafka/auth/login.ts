import type { Authenticator, ConnectionAuth } from '../../auth/authenticator';
import { KafkaError } from '../errors';
import { mechanisms, type Step } from './mechanisms';

/** One connection's SASL exchange. It gets one try. */
export class Login {
  private hasBegun = false;
  private step: Step | undefined;

  constructor(
    private readonly authenticator: Authenticator,
    private readonly auth: ConnectionAuth,
  ) {}

  begin(mechanism: string): void {
    if (!this.auth.needsLogin || this.hasBegun) throw new KafkaError('ILLEGAL_SASL_STATE');
    this.step = mechanisms.get(mechanism)?.(this.authenticator);
    if (!this.step) throw new KafkaError('UNSUPPORTED_SASL_MECHANISM');
    this.hasBegun = true;
  }

  answer(message: Buffer): Buffer {
    if (!this.step) throw new KafkaError('ILLEGAL_SASL_STATE', 'No login is under way.');
    const { reply = '', next, token } = this.step(message.toString());
    this.step = next;
    if (!next) this.auth.logIn(token);
    return Buffer.from(reply);
  }
}
