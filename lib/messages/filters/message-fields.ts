import { isUtf8 } from 'node:buffer';
import type { FieldPath, FieldRoot } from '@/lib/model/field-path';
import type { StoredMessage } from '@/lib/model/message';
import { Refusal } from '@/lib/support/refusal';
import { asBuffer } from '../bytes';
import { type Decoded, decodeKey, type Decoders } from '../decoders/decoder';

/** A message as filters and aggregates see it. Each part is decoded when it is first asked for. */
export class MessageFields {
  private value: Decoded | undefined;

  constructor(
    readonly message: StoredMessage,
    private readonly decoders: Decoders,
  ) {}

  /** Why the value could not be decoded, if that was tried. */
  get problem(): string | undefined {
    return this.value?.problem ?? undefined;
  }

  get isDecoded(): boolean {
    return this.value !== undefined;
  }

  decodedValue(): Decoded {
    return (this.value ??= unlessOutage(this.decoders.value.decode(this.message)));
  }

  /** Undefined for a key without a schema. */
  decodedKey(): Decoded | undefined {
    return unlessOutage(decodeKey(this.decoders, this.message));
  }

  root(name: FieldRoot): unknown {
    const { key, headers, partition } = this.message;
    if (name === 'value') return this.decodedValue().data;
    if (name === 'key') return this.decodedKey()?.data ?? textOrBytes(key);
    if (name === 'partition') return partition;
    return Object.fromEntries(headers.map((header) => [header.name, textOrBytes(header.value)]));
  }

  /** Undefined where the message has no such field. */
  at(path: FieldPath): unknown {
    let data = this.root(path[0]);
    for (let index = 1; index < path.length; index++) {
      const step = path[index]!;
      const fits = typeof step === 'number' ? Array.isArray(data) : isRecord(data);
      if (!fits || !Object.hasOwn(data as object, step)) return undefined;
      data = (data as Record<string, unknown>)[step];
    }
    return data;
  }
}

export function isRecord(data: unknown): data is Record<string, unknown> {
  return typeof data === 'object' && data !== null && !Array.isArray(data) && !(data instanceof Uint8Array);
}

/** A message whose schema cannot be had just now may well match, so a scan must not pass over it. */
export function unlessOutage<Result extends Decoded | undefined>(decoded: Result): Result {
  if (decoded?.outage) throw new Refusal('unavailable', decoded.problem!);
  return decoded;
}

function textOrBytes(bytes: Uint8Array | null): Uint8Array | string | null {
  return bytes && isUtf8(bytes) ? asBuffer(bytes).toString() : bytes;
}
