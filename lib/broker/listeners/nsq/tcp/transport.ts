import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { Duplex, Readable, Writable } from 'node:stream';
import { TLSSocket, type SecureContext } from 'node:tls';
import { constants, createDeflateRaw, createInflateRaw } from 'node:zlib';
import type { ByteBudget, Lease } from '../../byte-budget';
import { snappyDecoder, snappyEncoder } from './snappy-stream';

const HANDSHAKE_TIMEOUT_MS = 5000;
/** How long a closing connection waits for its client to read the last frame. */
const LINGER_MS = 1000;
const CONGESTED_BYTES = 1024 * 1024;

export interface TransportListener {
  data(chunk: Buffer): void;
  /** The client has sent all that it will, but may still be reading. */
  ended(): void;
  drained(): void;
  /** Nothing more can be sent. It is called once. */
  closed(): void;
}

/** A client's byte stream, through whichever of TLS, snappy and deflate it has negotiated. */
export class Transport {
  tls: TLSSocket | null = null;
  isOpen = true;
  private input: Readable;
  private output: Writable;
  private linger?: NodeJS.Timeout;
  private readonly unsent: Lease;
  private readonly layers: Duplex[] = [];

  constructor(
    private readonly socket: Socket,
    private readonly listener: TransportListener,
    private readonly budget: ByteBudget,
  ) {
    this.unsent = budget.lease(() => this.destroy());
    this.input = this.output = this.addLayer(socket);
    this.attach();
    socket.once('close', () => {
      clearTimeout(this.linger);
      this.destroy();
    });
  }

  /** The client is not reading fast enough. `drained` follows once it has caught up. */
  get congested(): boolean {
    const { writableLength, writableNeedDrain } = this.output;
    return writableNeedDrain && writableLength > (this.budget.freeBytes > 0 ? CONGESTED_BYTES : 0);
  }

  /** All that was written has been passed on, so those buffers are free. */
  get isIdle(): boolean {
    return this.output.writableLength === 0;
  }

  write(bytes: Buffer): void {
    if (this.isOpen && !this.output.write(bytes)) this.unsent.resize(this.output.writableLength);
  }

  pause(): void {
    this.input.pause();
  }

  resume(): void {
    this.input.resume();
  }

  async startTls(secureContext: SecureContext): Promise<void> {
    this.detach();
    const tls = this.addLayer(new TLSSocket(this.socket, { isServer: true, secureContext }));
    this.tls = this.input = this.output = tls;
    await once(tls, 'secure', { signal: AbortSignal.timeout(HANDSHAKE_TIMEOUT_MS) });
    this.attach();
  }

  startCompression(kind: 'snappy' | 'deflate', level: number): void {
    const [decoder, encoder] =
      kind === 'snappy'
        ? [snappyDecoder(), snappyEncoder()]
        : [createInflateRaw(), createDeflateRaw({ level, flush: constants.Z_SYNC_FLUSH })];
    this.detach();
    this.input = this.input.pipe(this.addLayer(decoder));
    this.addLayer(encoder).pipe(this.output);
    this.output = encoder;
    this.attach();
  }

  /** Closes after what has been written. Input is read and dropped meanwhile, or a reset could overtake it. */
  end(): void {
    if (!this.isOpen) return;
    this.markClosed();
    this.detach();
    this.input.resume();
    this.output.end();
    this.linger = setTimeout(() => this.destroy(), LINGER_MS);
  }

  destroy(): void {
    this.markClosed();
    this.unsent.resize(0);
    for (const layer of this.layers) layer.destroy();
  }

  private markClosed(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.listener.closed();
  }

  private addLayer<Layer extends Duplex>(layer: Layer): Layer {
    this.layers.push(layer);
    return layer.on('error', () => this.destroy());
  }

  private readonly onData = (chunk: Buffer): void => this.listener.data(chunk);
  private readonly onEnd = (): void => this.listener.ended();
  private readonly onDrain = (): void => {
    this.unsent.resize(0);
    this.listener.drained();
  };

  private attach(): void {
    this.input.on('data', this.onData).on('end', this.onEnd);
    this.output.on('drain', this.onDrain);
  }

  private detach(): void {
    this.input.off('data', this.onData).off('end', this.onEnd);
    this.output.off('drain', this.onDrain);
  }
}
