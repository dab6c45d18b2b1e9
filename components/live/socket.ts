/** A stream's bytes over a WebSocket. Null if it is refused, by Sluice or by a proxy that passes none on. */
export function overSocket(
  path: string,
  signal: AbortSignal,
): Promise<ReadableStream<Uint8Array<ArrayBuffer>> | null> {
  const socket = new WebSocket(location.origin.replace(/^http/, 'ws') + path);
  socket.binaryType = 'arraybuffer';
  const open = new AbortController();
  signal.addEventListener('abort', () => socket.close(), { signal: open.signal });
  const bytes = new ReadableStream<Uint8Array<ArrayBuffer>>({
    start(controller) {
      socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => controller.enqueue(new Uint8Array(data));
      socket.onclose = () => controller.close();
    },
    cancel() {
      socket.onmessage = socket.onclose = null;
      socket.close();
    },
  });
  return new Promise((resolve) => {
    socket.onopen = () => resolve(bytes);
    socket.addEventListener('close', () => {
      open.abort();
      resolve(null);
    });
  });
}
