import { randomUUID } from 'node:crypto';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { requireRoom } from '@/lib/support/disk-space';

const CHUNK_BYTES = 256 * 1024;
const BYTES_BETWEEN_CHECKS = 1024 ** 2;

/** A file that is read more than once, without being held in memory. It has no name, so a crash leaves nothing. */
export class Upload {
  private constructor(private readonly file: FileHandle) {}

  static async receive(chunks: AsyncIterable<Uint8Array>, directory: string): Promise<Upload> {
    const path = join(directory, `upload-${randomUUID()}`);
    const file = await open(path, 'wx+', 0o600);
    try {
      await rm(path);
      let uncheckedBytes = 0;
      for await (const chunk of chunks) {
        await file.appendFile(chunk);
        if ((uncheckedBytes += chunk.length) < BYTES_BETWEEN_CHECKS) continue;
        uncheckedBytes = 0;
        requireRoom(directory, BYTES_BETWEEN_CHECKS, 'This file');
      }
      return new Upload(file);
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  async read(position: number, length: number): Promise<Buffer> {
    const { buffer, bytesRead } = await this.file.read(Buffer.allocUnsafe(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  }

  async *chunks(): AsyncIterable<Buffer> {
    for (
      let position = 0, chunk;
      (chunk = await this.read(position, CHUNK_BYTES)).length > 0;
      position += chunk.length
    )
      yield chunk;
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
