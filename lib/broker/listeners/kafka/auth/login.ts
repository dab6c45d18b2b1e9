import type { Gate, Visit } from '../../auth/gate';
import { KafkaError } from '../errors';
import { mechanisms, type Step } from './mechanisms';

/** One connection's SASL exchange. It gets one try. */
export class Login {
  private hasBegun = false;
  private step: Step | undefined;

  constructor(
    private readonly gate: Gate,
    private readonly visit: Visit,
  ) {}

  begin(mechanism: string): void {
    if (!this.visit.needsLogin || this.hasBegun) throw new KafkaError('ILLEGAL_SASL_STATE');
    this.step = mechanisms.get(mechanism)?.(this.gate);
    if (!this.step) throw new KafkaError('UNSUPPORTED_SASL_MECHANISM');
    this.hasBegun = true;
  }

  answer(message: Buffer): Buffer {
    if (!this.step) throw new KafkaError('ILLEGAL_SASL_STATE', 'No login is under way.');
    const { reply = '', next, token } = this.step(message.toString());
    this.step = next;
    if (!next) this.visit.logIn(token);
    return Buffer.from(reply);
  }
}
