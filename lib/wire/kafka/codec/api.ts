import { struct, type Field, type InputOf, type Shape, type ValueOf } from './fields';
import { Reader } from './reader';
import { Writer } from './writer';

const API_VERSIONS_KEY = 18;

export interface RequestHeader {
  key: number;
  version: number;
  correlationId: number;
  clientId: string;
}

/** Reads as far as every version of the header agrees. The client id is never a compact string. */
export function readRequestHeader(reader: Reader): RequestHeader {
  return {
    key: reader.int16(),
    version: reader.int16(),
    correlationId: reader.int32(),
    clientId: reader.string() ?? '',
  };
}

interface Description<Request, Response> {
  key: number;
  versions: [oldest: number, newest: number];
  flexibleSince: number;
  request: Request;
  response: Response;
}

/** One kind of request and its response, for both ends of a connection. Written messages include their length. */
export class Api<Request extends Shape = Shape, Response extends Shape = Shape> {
  readonly key: number;
  readonly minVersion: number;
  readonly maxVersion: number;
  private readonly flexibleSince: number;
  private readonly request: Field<ValueOf<Request>, InputOf<Request>>;
  private readonly response: Field<ValueOf<Response>, InputOf<Response>>;

  constructor(description: Description<Request, Response>) {
    this.key = description.key;
    [this.minVersion, this.maxVersion] = description.versions;
    this.flexibleSince = description.flexibleSince;
    this.request = struct(description.request);
    this.response = struct(description.response);
  }

  /** Continues after `readRequestHeader`. */
  readRequest(reader: Reader, version: number): ValueOf<Request> {
    this.useVersion(reader, version);
    reader.skipTaggedFields();
    return this.request.encoding.read(reader);
  }

  writeResponse(
    header: Pick<RequestHeader, 'version' | 'correlationId'>,
    response: InputOf<Response>,
  ): Buffer[] {
    const writer = new Writer();
    writer.int32(header.correlationId);
    this.useVersion(writer, header.version);
    if (this.hasTaggedResponseHeader) writer.noTaggedFields();
    this.response.encoding.write(writer, response);
    return writer.finish();
  }

  writeRequest(header: Omit<RequestHeader, 'key'>, request: InputOf<Request>): Buffer[] {
    const writer = new Writer();
    writer.int16(this.key);
    writer.int16(header.version);
    writer.int32(header.correlationId);
    writer.string(header.clientId);
    this.useVersion(writer, header.version);
    writer.noTaggedFields();
    this.request.encoding.write(writer, request);
    return writer.finish();
  }

  /** Takes a response without its length. */
  readResponse(message: Buffer, version: number): ValueOf<Response> {
    const reader = new Reader(message.subarray(4));
    this.useVersion(reader, version);
    if (this.hasTaggedResponseHeader) reader.skipTaggedFields();
    return this.response.encoding.read(reader);
  }

  /** A client reads the answer to ApiVersions before it knows which versions the broker has. */
  private get hasTaggedResponseHeader(): boolean {
    return this.key !== API_VERSIONS_KEY;
  }

  private useVersion(cursor: Reader | Writer, version: number): void {
    cursor.version = version;
    cursor.flexible = version >= this.flexibleSince;
  }
}

export type RequestOf<A extends { readRequest: (...args: never[]) => unknown }> = ReturnType<
  A['readRequest']
>;
export type ResponseOf<A extends { writeResponse: (...args: never[]) => unknown }> = Parameters<
  A['writeResponse']
>[1];
