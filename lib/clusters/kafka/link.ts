import { type Connection, type ConnectionOptions, type Reader, Writer } from '@platformatic/kafka';
import type { Api } from '@/lib/wire/kafka/codec/api';
import type { InputOf, Shape, ValueOf } from '@/lib/wire/kafka/codec/fields';
import { ApiVersions, Metadata } from '@/lib/wire/kafka/schemas/cluster';
import { Fetch } from '@/lib/wire/kafka/schemas/log';
import { splitAddress } from '@/lib/support/address';
import { freeNow } from '@/lib/support/free-now';
import { connectionProblem } from '../connection-problem';
import { ownTurn } from '../own-turn';
import { BrokerRefusal } from './broker-errors';
import { LastingConnection } from './lasting-connection';

const MAX_REPLY_BYTES = 128 * 1024 * 1024;
/** Later versions name topics by id, which Kafka 3.0 does not know. */
const NEWEST_FETCH = 12;
/** A request's length, key, version, correlation id and empty client id, which the library writes itself. */
const REQUEST_HEADER_BYTES = 14;
const CORRELATION_ID = Buffer.alloc(4);

interface Session {
  connection: Connection;
  versions: Map<number, { minVersion: number; maxVersion: number }>;
}

/** One connection to a broker, opened on demand. The library does TLS and SASL; the bodies are ours. */
export class Link {
  private session: Promise<Session> | null = null;
  private connection: Connection | null = null;
  private unreadBytes = 0;
  /** The list of all topics is the largest answer, and seldom differs from the last. */
  private topology: { bytes: Buffer; decoded: unknown } | null = null;

  constructor(
    readonly address: string,
    private readonly options: ConnectionOptions,
    private readonly clientId = 'sluice-console',
  ) {}

  async call<Request extends Shape, Response extends Shape>(
    api: Api<Request, Response>,
    request: InputOf<Request>,
  ): Promise<ValueOf<Response>> {
    const version = await this.versionOf(api);
    if (version === null)
      throw new BrokerRefusal('unsupported', 'This Kafka cluster does not offer that request.');
    const { connection } = await this.open();
    return this.send(connection, api, version, request).catch((error) => this.fail(connection, error));
  }

  /** The newest version that both sides have. */
  async versionOf({
    key,
    minVersion,
    maxVersion,
  }: Pick<Api, 'key' | 'minVersion' | 'maxVersion'>): Promise<number | null> {
    const theirs = (await this.open()).versions.get(key);
    const version = Math.min(key === Fetch.key ? NEWEST_FETCH : maxVersion, theirs?.maxVersion ?? -1);
    return theirs && version >= Math.max(minVersion, theirs.minVersion) ? version : null;
  }

  close(): void {
    this.connection?.socket?.destroy();
    this.connection?.close(() => {});
    this.session = this.connection = null;
  }

  private open(): Promise<Session> {
    if (this.session) return this.session;
    const connection = (this.connection = new LastingConnection(this.clientId, this.options));
    return (this.session = this.connect(connection).catch((error) => this.fail(connection, error)));
  }

  private async connect(connection: Connection): Promise<Session> {
    const { host, port } = splitAddress(this.address);
    // A TLS alert arrives as an error on the connection, while requests only hear that it closed.
    const broken = new Promise<never>((_, reject) => connection.on('error', reject));
    broken.catch(() => {});
    connection.on('close', () => this.connection === connection && this.close());
    await new Promise<void>(
      (resolve, reject) =>
        void connection.connect(host, port, (error) => (error ? reject(error) : resolve())),
    );
    this.unreadBytes = 0;
    connection.socket.prependListener('data', ({ length }: Buffer) => {
      if ((this.unreadBytes += length) > MAX_REPLY_BYTES) connection.socket.destroy();
    });
    const { apis } = await Promise.race([broken, this.send(connection, ApiVersions, 0, {})]);
    return { connection, versions: new Map(apis.map((api) => [api.key, api])) };
  }

  private async send<Request extends Shape, Response extends Shape>(
    connection: Connection,
    api: Api<Request, Response>,
    version: number,
    request: InputOf<Request>,
  ): Promise<ValueOf<Response>> {
    await ownTurn();
    const whole = Buffer.concat(api.writeRequest({ version, correlationId: 0, clientId: '' }, request));
    const body = (): Writer => Writer.create().append(whole.subarray(REQUEST_HEADER_BYTES));
    let chunks: Buffer[] = [];
    const join = (_id: number, _key: number, _version: number, { buffer }: Reader): Buffer => {
      this.unreadBytes = 0;
      chunks = buffer.buffers;
      return Buffer.concat([CORRELATION_ID, ...chunks]);
    };
    const bytes = await new Promise<Buffer>((resolve, reject) =>
      connection.send(api.key, version, body, join, false, false, (error, reply) =>
        error ? reject(error) : resolve(reply!),
      ),
    );
    await ownTurn();
    // The first and the last may hold parts of other answers.
    freeNow(chunks.slice(1, -1).filter(({ length, buffer }) => length === buffer.byteLength));
    if (api.key !== Metadata.key || request.topics !== null) return api.readResponse(bytes, version);
    if (!this.topology?.bytes.equals(bytes))
      this.topology = { bytes, decoded: api.readResponse(bytes, version) };
    return this.topology.decoded as ValueOf<Response>;
  }

  private fail(connection: Connection, error: unknown): never {
    if (this.connection === connection) this.close();
    throw connectionProblem(this.address, error);
  }
}
