import { isRefusal } from '@/lib/support/refusal';
import type { ConnectionAuth } from '../auth/authenticator';
import type { BrokerLog } from '../broker-log';
import { Guard, type Need } from './auth/guard';
import { greeting, needs } from './auth/needs';
import { readRequestHeader } from '@/lib/wire/kafka/codec/api';
import { MalformedMessage, Reader } from '@/lib/wire/kafka/codec/reader';
import type { Respond } from './connection';
import { errorCodes, KafkaError } from './errors';
import { handler, type Handler, type Session } from './handler';
import { ApiVersions } from '@/lib/wire/kafka/schemas/cluster';
import * as requests from './requests';

/** Enough to name each of 100,000 partitions, and a topic for every one. */
const MAX_ELEMENTS = 200_000;

/** Clients that find these use the consumer group protocol, and a new epoch for each transaction (KIP-890). */
const features = Object.entries({ 'group.version': 1, 'transaction.version': 2 }).map(([name, level]) => ({
  name,
  minVersion: level,
  maxVersion: level,
}));

const served: (Handler & { need: Need })[] = [
  ...Object.entries(requests).map(([name, each]) => ({ ...each, need: needs[name as keyof typeof needs] })),
  {
    ...handler(ApiVersions, () => ({ apis, supportedFeatures: features, featuresEpoch: 1, features })),
    need: greeting,
  },
];
const handlers = new Map(served.map((each) => [each.api.key, each]));
const apis = served.map(({ api }) => api).sort((a, b) => a.key - b.key);

/** Every request of a connection passes through here, and is given the guard for what it needs. */
export function responder(session: Session, auth: ConnectionAuth, log: BrokerLog): Respond {
  return async (request, gone) => {
    try {
      const reader = new Reader(request, MAX_ELEMENTS);
      const { key, version, correlationId, clientId } = readRequestHeader(reader);
      const chosen = handlers.get(key);
      if (chosen && version >= chosen.api.minVersion && version <= chosen.api.maxVersion) {
        const { caller, needsLogin } = auth;
        if (needsLogin && !chosen.need.beforeLogin)
          throw auth.refuse('The client did not log in. Give it a token, over SASL.');
        const guard = new Guard(session.broker, caller, chosen.need);
        return await chosen.run(reader, {
          ...session,
          guard,
          audited: caller.audited,
          version,
          correlationId,
          clientId,
          gone,
        });
      }
      if (key !== ApiVersions.key)
        throw new MalformedMessage(`Request ${key} is not served in version ${version}.`);
      // A client newer than we are can read version 0, and learns from it what to ask instead.
      return ApiVersions.writeResponse(
        { version: 0, correlationId },
        { errorCode: errorCodes.UNSUPPORTED_VERSION, apis: [ApiVersions] },
      );
    } catch (error) {
      if (!(error instanceof MalformedMessage || error instanceof KafkaError || isRefusal(error)))
        log.error(error);
      throw error;
    }
  };
}
