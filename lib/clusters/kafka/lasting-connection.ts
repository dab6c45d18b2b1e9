import { Connection } from '@platformatic/kafka';
import { SaslAuthenticate } from '@/lib/wire/kafka/schemas/sasl';

const LONGEST_SESSION_MS = 24 * 3_600_000;

/** The library times its next login by the session's lifetime, and a timer of over 24 days fires at once. */
export class LastingConnection extends Connection {
  override send<Answer>(...request: Parameters<typeof Connection.prototype.send<Answer>>): void {
    const [key, , , parse] = request;
    if (key === SaslAuthenticate.key) {
      request[3] = (...response) => {
        const answer = parse(...response) as Answer & { sessionLifetimeMs?: bigint };
        const sessionLifetimeMs = BigInt(Math.min(Number(answer.sessionLifetimeMs ?? 0), LONGEST_SESSION_MS));
        return { ...answer, sessionLifetimeMs };
      };
    }
    super.send(...request);
  }
}
