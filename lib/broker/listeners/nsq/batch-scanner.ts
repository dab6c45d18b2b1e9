import { limits } from './limits';
import { ProtocolError } from './tcp/protocol-error';

const MAX_COUNT = Math.floor((limits.bodyBytes - 4) / 5);

/** Walks a batch in NSQ's form: a count, then that many lengths and bodies. It resumes as more arrives. */
export class BatchScanner {
  /** Of the whole batch once `scan` is true; until then, the least that it needs to get further. */
  length = 4;
  /** Counted from the batch's start, since the bytes may move between scans. */
  private readonly found: number[] = [];

  scan(bytes: Buffer, start: number): boolean {
    const available = bytes.length - start;
    if (available < 4) return false;
    const count = bytes.readInt32BE(start);
    if (count <= 0 || count > MAX_COUNT)
      throw new ProtocolError('E_BAD_BODY', `MPUB invalid message count ${count}`);
    const { found } = this;
    for (let at = found.at(-1) ?? 4; found.length < 2 * count; at = this.length) {
      this.length = at + 4;
      if (this.length > available) return false;
      const size = bytes.readInt32BE(start + at);
      if (size <= 0)
        throw new ProtocolError(
          'E_BAD_MESSAGE',
          `MPUB invalid message(${found.length / 2}) body size ${size}`,
        );
      if (size > limits.messageBytes) {
        throw new ProtocolError('E_BAD_MESSAGE', `MPUB message too big ${size} > ${limits.messageBytes}`);
      }
      this.length += size;
      if (this.length > limits.bodyBytes) {
        throw new ProtocolError('E_BAD_BODY', `MPUB body too big ${this.length} > ${limits.bodyBytes}`);
      }
      if (this.length > available) return false;
      found.push(at + 4, this.length);
    }
    return true;
  }

  /** Ends the scan. Gives the start and the end of each body, in bytes that hold the batch at `start`. */
  spans(start: number): number[] {
    const { found } = this;
    for (let index = 0; index < found.length; index++) found[index]! += start;
    return found;
  }
}
