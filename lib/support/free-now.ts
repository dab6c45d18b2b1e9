import { MessageChannel } from 'node:worker_threads';

const { port1: nowhere } = new MessageChannel();
nowhere.close();

/** The memory behind these bytes, apart from Node's shared pool. */
export function ownBuffers(views: Uint8Array[]): ArrayBuffer[] {
  return views
    .map(({ buffer }) => buffer as ArrayBuffer)
    .filter(({ byteLength }) => byteLength > Buffer.poolSize);
}

/**
 * Frees the memory behind these bytes, and so empties every view of it. V8 would let tens of megabytes pile up
 * first, which the allocator seldom gives back.
 */
export function freeNow(views: Uint8Array[]): void {
  const buffers = ownBuffers(views);
  if (buffers.length > 0) nowhere.postMessage(null, buffers);
}
