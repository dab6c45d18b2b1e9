import { createServer, type Socket } from 'node:net';
import type { Broker } from '@/lib/broker/engine/broker';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import type { TokenCredential } from '@/lib/model/token-credential';
import type { AuditSink } from './auth/audit';
import { Authenticator } from './auth/authenticator';
import type { BrokerLog } from './broker-log';
import { ConnectionBudgets } from './connection-budgets';
import { KafkaPorts } from './kafka/ports';
import { nsqdRoutes } from './nsq/http/nsqd-routes';
import { httpServer } from './nsq/http/router';
import { lookupRoutes } from './nsq/lookup/lookup-routes';
import { NsqService } from './nsq/service';
import { Client } from './nsq/tcp/client';
import { joinAddress } from '@/lib/support/address';
import { open, socketOptions, type Listener } from './tcp-server';

export interface Listening {
  /** As `host:port`. `kafka` has one for each node, running or not, in the order of their ids. */
  addresses: { nsq: string; nsqHttp: string; lookup: string; kafka: string[] };
  /** Replaces the tokens that clients may log in with. */
  setTokens(tokens: TokenCredential[]): void;
  /** Stops deliveries and drops every client. The broker is to be closed next. */
  close(): Promise<void>;
}

/** Opens all of the broker's ports, or none. */
export async function listen(
  broker: Broker,
  settings: BrokerSettings,
  { audit, log }: { audit: AuditSink; log: BrokerLog },
): Promise<Listening> {
  const authenticator = new Authenticator(settings, audit);
  authenticator.setTokens(settings.tokens ?? []);
  const shared = {
    authenticator,
    log,
    budgets: new ConnectionBudgets(broker.clock),
    sockets: new Set<Socket>(),
  };
  const nsq = new NsqService(broker, settings, shared);
  const kafka = new KafkaPorts(broker, settings, shared);
  const listeners: Listener[] = [];
  const close = async (): Promise<void> => {
    broker.stopDelivering();
    nsq.close();
    authenticator.close();
    await Promise.all([kafka, ...listeners].map((each) => each.close()));
  };

  try {
    const { host, advertiseHost } = settings;
    const tcpServer = createServer(socketOptions, (socket) => new Client(socket, nsq));
    listeners.push(await open(tcpServer, host, settings.nsqPort, '--nsq-port', shared.sockets));
    listeners.push(
      await open(
        httpServer(nsqdRoutes(nsq), settings, shared),
        host,
        settings.nsqHttpPort,
        '--nsq-http-port',
        shared.sockets,
      ),
    );
    listeners.push(
      await open(
        httpServer(lookupRoutes(nsq), settings, shared),
        host,
        settings.lookupPort,
        '--lookup-port',
        shared.sockets,
      ),
    );
    const [tcpPort, httpPort, lookupPort] = listeners.map(({ port }) => port) as [number, number, number];
    const kafkaPorts = await kafka.open();
    nsq.announce(tcpPort, httpPort);

    const at = (port: number): string => joinAddress(advertiseHost, port);
    return {
      addresses: {
        nsq: at(tcpPort),
        nsqHttp: at(httpPort),
        lookup: at(lookupPort),
        kafka: kafkaPorts.map(at),
      },
      setTokens: (tokens) => authenticator.setTokens(tokens),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
