/** nsqd's defaults, which its clients are written around. */
export const limits = {
  messageBytes: 1024 * 1024,
  bodyBytes: 5 * 1024 * 1024,
  lineBytes: 16 * 1024,
  readyCount: 2500,
  delayMs: 60 * 60_000,
  messageTimeoutMs: 15 * 60_000,
  heartbeatIntervalMs: 60_000,
  outputBufferBytes: 64 * 1024,
  outputBufferTimeoutMs: 30_000,
  deflateLevel: 6,
} as const;

/** The release of nsqd whose behaviour clients can expect. Some parse it, so it carries no suffix. */
export const NSQ_VERSION = '1.3.0';
