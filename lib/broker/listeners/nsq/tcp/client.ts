import type { Socket } from 'node:net';
import { RequestRoom } from '../../connection-budgets';
import { remoteAddressOf } from '../../tcp-server';
import type { NsqService } from '../service';
import { ClientAccess } from './client-access';
import { CommandParser } from './command-parser';
import { Commands } from './commands';
import { Deliveries } from './deliveries';
import { errorFrame, HEARTBEAT, OK, responseFrame } from './frames';
import { defaultIdentity, negotiate, type Identity } from './identify';
import { ProtocolError } from './protocol-error';
import { Replies } from './replies';
import { Transport, type TransportListener } from './transport';

/** One TCP connection: it reads commands while there is room for them, keeps time, and ends in order. */
export class Client implements TransportListener {
  readonly address: string;
  readonly connectedAtMs = Date.now();
  readonly transport: Transport;
  readonly replies: Replies;
  readonly deliveries: Deliveries;
  readonly commands: Commands;
  readonly access: ClientAccess;
  identity: Identity;
  private readonly parser: CommandParser;
  private readonly room: RequestRoom;
  /** `waiting` is for a command that must complete before the next is read. */
  private phase: 'reading' | 'waiting' | 'failed' = 'reading';
  /** It is in the middle of a large command, and waits for the memory to receive the rest. */
  private lacksRoom = false;
  private inputEnded = false;
  private heartbeat?: NodeJS.Timeout;
  private silence?: NodeJS.Timeout;

  constructor(
    socket: Socket,
    private readonly service: NsqService,
  ) {
    this.address = remoteAddressOf(socket);
    this.identity = defaultIdentity(socket.remoteAddress ?? '');
    this.access = new ClientAccess(service.shared.authenticator, socket);
    const { budgets } = service.shared;
    this.transport = new Transport(socket, this, budgets.responses);
    this.room = new RequestRoom(budgets, {
      resume: () => this.advance(),
      disconnect: () => this.transport.destroy(),
    });
    this.replies = new Replies(this.transport, budgets.requests, () => this.advance());
    this.deliveries = new Deliveries(this.transport);
    this.commands = new Commands(this, service);
    this.parser = new CommandParser(this.commands);
    service.clients.add(this);
    this.startHeartbeats();
  }

  get busy(): boolean {
    return this.phase !== 'reading' || this.replies.isFull || !this.transport.isOpen;
  }

  data(chunk: Buffer): void {
    this.silence?.refresh();
    this.room.noteReceived(chunk.length);
    this.parser.add(chunk);
    this.advance();
    this.access.auth.received(chunk.length);
  }

  ended(): void {
    this.inputEnded = true;
    this.advance();
  }

  drained(): void {
    this.replies.drained();
    this.deliveries.congested = false;
    this.commands.subscription?.resume();
    this.advance();
  }

  closed(): void {
    this.stopHeartbeats();
    this.room.release();
    this.service.clients.delete(this);
    this.commands.subscription?.close();
  }

  /** Leaves further commands unread until the work is done. */
  waitFor(work: Promise<void>): void {
    this.phase = 'waiting';
    void work
      .then(
        () => (this.phase = 'reading'),
        (error: unknown) => this.fail(error),
      )
      .then(() => this.advance());
  }

  identify(body: Buffer): void {
    const before = this.identity;
    const { secureContext, requiresToken } = this.service.shared.authenticator;
    const { identity, reply } = negotiate(body, before, {
      tls: secureContext !== null,
      login: requiresToken,
    });
    this.identity = identity;
    this.startHeartbeats();
    const addsTls = identity.tls && !before.tls;
    const compression = before.compression ? null : identity.compression;
    if (!addsTls && !compression) return this.replies.send(responseFrame(reply));

    this.replies.flush();
    if (!this.replies.isEmpty)
      throw new ProtocolError('E_INVALID', 'cannot IDENTIFY while publishes are unanswered');
    this.transport.write(responseFrame(reply));
    this.parser.discard();
    this.waitFor(this.upgrade(addsTls, compression));
  }

  private async upgrade(addsTls: boolean, compression: Identity['compression']): Promise<void> {
    try {
      if (addsTls) {
        await this.transport.startTls(this.service.shared.authenticator.secureContext!);
        this.transport.write(OK);
      }
    } catch {
      return this.transport.destroy();
    }
    if (!compression) return;
    this.transport.startCompression(compression, this.identity.deflateLevel);
    this.transport.write(OK);
  }

  private advance(): void {
    for (let hasRoom = true; hasRoom;) {
      try {
        this.parser.run();
      } catch (error) {
        this.fail(error);
      }
      const wasBusy = this.busy;
      this.replies.flush();
      hasRoom = wasBusy && !this.busy;
    }
    if (!this.transport.isOpen) return;
    const { expectedBytes } = this.parser;
    if (expectedBytes === 0) this.room.release();
    this.lacksRoom = !this.room.admits(expectedBytes);
    if (this.busy || this.lacksRoom) return this.transport.pause();
    this.transport.resume();
    if (this.inputEnded && this.replies.isEmpty) this.transport.end();
  }

  private fail(error: unknown): void {
    this.phase = 'failed';
    if (error instanceof ProtocolError) return this.replies.send(errorFrame(error.message), true);
    this.service.shared.log.error(error);
    this.transport.destroy();
  }

  private startHeartbeats(): void {
    this.stopHeartbeats();
    const intervalMs = this.identity.heartbeatIntervalMs;
    if (intervalMs === null) return;
    // A client takes the first frame after IDENTIFY or an upgrade for its reply.
    this.heartbeat = setInterval(
      () => this.phase === 'reading' && this.transport.write(HEARTBEAT),
      intervalMs,
    );
    this.silence = setTimeout(() => {
      const isOurDelay = (this.busy || this.lacksRoom) && !this.transport.congested;
      if (isOurDelay) this.silence?.refresh();
      else this.transport.destroy();
    }, 2 * intervalMs);
  }

  private stopHeartbeats(): void {
    clearInterval(this.heartbeat);
    clearTimeout(this.silence);
    this.silence = undefined;
  }
}
