import { createServer, type Socket } from 'node:net';
import type { Broker } from '@/lib/broker/engine/broker';
import type { BrokerSettings } from '@/lib/model/broker-settings';
import { takeTurns } from '@/lib/support/turns';
import { secureIfAsked } from '../auth/tls';
import type { Shared } from '../shared';
import { open, socketOptions, type Listener } from '../tcp-server';
import { Login } from './auth/login';
import { KafkaConnection } from './connection';
import { responder } from './dispatch';
import type { Endpoint } from './handler';

const RETRY_MS = 2000;

interface NodePort {
  nodeId: number;
  port: number;
  listener: Listener | null;
}

/** A port for each node, open while the node runs, so that clients see a stopped node as Kafka's would. */
export class KafkaPorts {
  private readonly ports: NodePort[] = [];
  private unwatch = (): void => {};
  private following = Promise.resolve();
  private retry?: NodeJS.Timeout;
  private closed = false;

  constructor(
    private readonly broker: Broker,
    private readonly settings: BrokerSettings,
    private readonly shared: Shared,
  ) {}

  /** Gives every node's port. A stopped node's is tried too, so that a clash shows now and not when it starts. */
  async open(): Promise<number[]> {
    const { kafkaPort } = this.settings;
    for (const { id } of this.broker.controller.nodes) {
      const listener = await this.listen(id, kafkaPort && kafkaPort + id - 1);
      this.ports.push({ nodeId: id, port: listener.port, listener });
    }
    this.unwatch = this.broker.controller.watch(() => void this.follow());
    await this.follow();
    return this.ports.map(({ port }) => port);
  }

  close(): Promise<void> {
    this.closed = true;
    this.unwatch();
    return this.follow();
  }

  private readonly endpoints = (): Endpoint[] =>
    this.ports
      .filter((each) => each.listener && this.isWanted(each))
      .map(({ nodeId, port }) => ({ nodeId, host: this.settings.advertiseHost, port }));

  private isWanted({ nodeId }: NodePort): boolean {
    return !this.closed && this.broker.controller.node(nodeId).up;
  }

  /** Opens and closes ports to match their nodes, one pass at a time. */
  private follow(): Promise<void> {
    return (this.following = this.following.then(async () => {
      clearTimeout(this.retry);
      for (const each of this.ports) {
        if (this.isWanted(each)) {
          each.listener ??= await this.listen(each.nodeId, each.port).catch((error: Error) =>
            this.retryLater(error),
          );
        } else {
          await each.listener?.close();
          each.listener = null;
        }
      }
    }));
  }

  private retryLater(error: Error): null {
    this.shared.log.warn(error.message);
    clearTimeout(this.retry);
    this.retry = setTimeout(() => void this.follow(), RETRY_MS);
    return null;
  }

  private listen(nodeId: number, port: number): Promise<Listener> {
    return open(
      createServer(socketOptions, (socket) => this.accept(nodeId, socket)),
      this.settings.host,
      port,
      '--kafka-port',
      this.shared.sockets,
    );
  }

  private accept(nodeId: number, socket: Socket): void {
    const { broker, endpoints } = this;
    const { authenticator, log, budgets } = this.shared;
    const auth = authenticator.admit(socket, 'kafka');
    const session = {
      broker,
      nodeId,
      endpoints,
      autoCreatesTopics: this.settings.autoCreateTopics ?? true,
      login: new Login(authenticator, auth, broker.scramUsers),
      responses: budgets.responses,
      inTurn: takeTurns(),
      clientHost: socket.remoteAddress ?? '',
    };
    secureIfAsked(socket, authenticator.secureContext, (stream) => {
      if (authenticator.requiresTls && stream === socket) {
        auth.refuse('The client did not use TLS. Set security.protocol to SASL_SSL.');
        return socket.destroy();
      }
      new KafkaConnection(stream, responder(session, auth, log), budgets);
      stream.on('data', (chunk: Buffer) => auth.received(chunk.length));
    });
  }
}
