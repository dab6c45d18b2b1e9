import { attempt } from '../errors';
import { handler } from '../handler';
import { SaslAuthenticate } from '@/lib/wire/kafka/schemas/sasl';

export const saslAuthenticate = handler(SaslAuthenticate, ({ message }, { login }) =>
  attempt({}, () => ({ message: login.answer(message) })),
);
