import { createServer, type Server, type Socket } from 'node:net';
import type { Broker } from '@/lib/broker/engine/broker';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import type { TokenCredential } from '@/lib/model/token-credential';
import type { AuditSink } from './auth/audit';
import { Authenticator } from './auth/authenticator';
import type { BrokerLog } from './broker-log';
import { ConnectionBudgets } from './connection-budgets';
import { KafkaPorts } from './kafka/ports';
import { nsqdRoutes } from './nsq/http/nsqd-routes';
import { nsqApi } from './nsq/http/router';
import { httpServer } from './http/server';
import { openConsolePort } from './registry/console-port';
import { registryApi } from './registry/registry-api';
import { lookupRoutes } from './nsq/lookup/lookup-routes';
import { NsqService } from './nsq/service';
import { Client } from './nsq/tcp/client';
import { joinAddress } from '@/lib/support/address';
import { open, socketOptions, type Listener } from './tcp-server';

const REGISTRY_PATH = '/registry';

export interface Listening {
  /** As `host:port`, but for the registry's URL. `kafka` has one for each node, running or not, in the order of their ids. */
  addresses: { nsq: string; nsqHttp: string; lookup: string; kafka: string[]; registry: string };
  consoleRegistryPort: number | undefined;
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
    const openPort = async (server: Server, port: number, flag: string): Promise<number> => {
      listeners.push(await open(server, host, port, flag, shared.sockets));
      return listeners.at(-1)!.port;
    };
    const [nsqd, lookupd] = [nsqApi(nsqdRoutes(nsq), log), nsqApi(lookupRoutes(nsq), log)];
    const [registry, registryAtPath] = [
      registryApi(broker.schemas, '', log),
      registryApi(broker.schemas, REGISTRY_PATH, log),
    ];
    const tcpPort = await openPort(
      createServer(socketOptions, (socket) => new Client(socket, nsq)),
      settings.nsqPort,
      '--nsq-port',
    );
    const httpPort = await openPort(
      httpServer((url) => (/^\/registry([/?]|$)/.test(url) ? registryAtPath : nsqd), settings, shared),
      settings.nsqHttpPort,
      '--nsq-http-port',
    );
    const lookupPort = await openPort(
      httpServer(() => lookupd, settings, shared),
      settings.lookupPort,
      '--lookup-port',
    );
    const registryPort =
      settings.registryPort !== undefined &&
      (await openPort(
        httpServer(() => registry, settings, shared),
        settings.registryPort,
        '--registry-port',
      ));
    const consolePort =
      settings.consoleRegistry && (await openConsolePort(registry, settings.consoleRegistry, shared));
    if (consolePort) listeners.push(consolePort);
    const kafkaPorts = await kafka.open();
    nsq.announce(tcpPort, httpPort);

    const at = (port: number): string => joinAddress(advertiseHost, port);
    return {
      addresses: {
        nsq: at(tcpPort),
        nsqHttp: at(httpPort),
        lookup: at(lookupPort),
        kafka: kafkaPorts.map(at),
        registry: `${settings.requireTls ? 'https' : 'http'}://${registryPort ? at(registryPort) : at(httpPort) + REGISTRY_PATH}`,
      },
      consoleRegistryPort: consolePort?.port,
      setTokens: (tokens) => authenticator.setTokens(tokens),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
