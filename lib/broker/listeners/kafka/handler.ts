import type { Broker } from '@/lib/broker/engine/broker';
import type { InTurn } from '@/lib/support/turns';
import type { Caller } from '../auth/caller';
import type { ByteBudget } from '../byte-budget';
import type { Guard } from './auth/guard';
import type { Login } from './auth/login';
import type { Api } from '@/lib/wire/kafka/codec/api';
import type { InputOf, Shape, ValueOf } from '@/lib/wire/kafka/codec/fields';
import type { Reader } from '@/lib/wire/kafka/codec/reader';

export interface Endpoint {
  nodeId: number;
  host: string;
  port: number;
}

/** What the requests of one connection share. */
export interface Session {
  broker: Broker;
  /** The node that the client dialled. */
  nodeId: number;
  /** The nodes that are listening. */
  endpoints: () => Endpoint[];
  clientHost: string;
  /** Whether asking about a topic may create it. */
  autoCreatesTopics: boolean;
  login: Login;
  /** The memory for what clients have not yet read. */
  responses: ByteBudget;
  /** Keeps the client's batches in the order in which they came, while each is checked. */
  inTurn: InTurn;
}

export interface Context extends Session {
  guard: Guard;
  audited: Caller['audited'];
  version: number;
  correlationId: number;
  clientId: string;
  /** Aborted when the client has left, so that waiting is pointless. */
  gone: AbortSignal;
}

export interface Handler {
  api: Pick<Api, 'key' | 'minVersion' | 'maxVersion'>;
  run(reader: Reader, context: Context): Promise<Buffer[]>;
}

/** `answer` gives null when the client expects no response. */
export function handler<Request extends Shape, Response extends Shape>(
  api: Api<Request, Response>,
  answer: (
    request: ValueOf<Request>,
    context: Context,
  ) => NoInfer<InputOf<Response> | Promise<InputOf<Response> | null>>,
): Handler {
  return {
    api,
    async run(reader, context) {
      const response = await answer(api.readRequest(reader, context.version), context);
      return response ? api.writeResponse(context, response) : [];
    },
  };
}
