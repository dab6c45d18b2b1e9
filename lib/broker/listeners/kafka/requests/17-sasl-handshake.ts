import { mechanisms } from '../auth/mechanisms';
import { attempt, KafkaError } from '../errors';
import { handler } from '../handler';
import { SaslHandshake } from '@/lib/wire/kafka/schemas/sasl';

export const saslHandshake = handler(SaslHandshake, ({ mechanism }, { login, version }) =>
  attempt({ mechanisms: [...mechanisms.keys()] }, () => {
    if (version === 0) throw new KafkaError('UNSUPPORTED_VERSION');
    login.begin(mechanism);
  }),
);
