import { limits, NSQ_VERSION } from '../limits';
import { ProtocolError } from './protocol-error';

/** What a client said about itself, and the terms it was granted. */
export interface Identity {
  clientId: string;
  hostname: string;
  userAgent: string;
  /** Null when switched off. */
  heartbeatIntervalMs: number | null;
  messageTimeoutMs: number;
  /** The percentage of messages wanted; 0 is all. */
  sampleRate: number;
  tls: boolean;
  compression: 'snappy' | 'deflate' | null;
  deflateLevel: number;
}

export function defaultIdentity(host: string): Identity {
  return {
    clientId: host,
    hostname: host,
    userAgent: '',
    heartbeatIntervalMs: 30_000,
    messageTimeoutMs: 60_000,
    sampleRate: 0,
    tls: false,
    compression: null,
    deflateLevel: limits.deflateLevel,
  };
}

/** In words, for the console. */
export function featuresOf({ tls, compression, sampleRate }: Identity): string[] {
  return [tls && 'tls', compression, sampleRate > 0 && `sampling ${sampleRate}%`].filter(
    (feature) => typeof feature === 'string',
  );
}

const OFF = -1;
const LABEL_LENGTH = 256;

const zeros = {
  client_id: '',
  hostname: '',
  user_agent: '',
  feature_negotiation: false,
  heartbeat_interval: 0,
  output_buffer_size: 0,
  output_buffer_timeout: 0,
  msg_timeout: 0,
  sample_rate: 0,
  tls_v1: false,
  snappy: false,
  deflate: false,
  deflate_level: 0,
};

export function negotiate(
  body: Buffer,
  current: Identity,
  offers: { tls: boolean; login: boolean },
): { identity: Identity; reply: string } {
  const asked = parse(body);
  const heartbeat = switchable(
    'heartbeat interval',
    asked.heartbeat_interval,
    1000,
    limits.heartbeatIntervalMs,
  );
  const bufferTimeout = switchable(
    'output buffer timeout',
    asked.output_buffer_timeout,
    25,
    limits.outputBufferTimeoutMs,
  );
  const bufferSize = switchable('output buffer size', asked.output_buffer_size, 64, limits.outputBufferBytes);
  const identity: Identity = {
    ...current,
    clientId: asked.client_id,
    hostname: asked.hostname,
    userAgent: asked.user_agent,
    heartbeatIntervalMs: heartbeat === OFF ? null : heartbeat || current.heartbeatIntervalMs,
    sampleRate: ranged('sample rate', asked.sample_rate, 1, 99),
    messageTimeoutMs:
      ranged('msg timeout', asked.msg_timeout, 1000, limits.messageTimeoutMs) || current.messageTimeoutMs,
  };
  if (!asked.feature_negotiation) return { identity, reply: 'OK' };

  if (asked.snappy && asked.deflate) {
    throw new ProtocolError('E_IDENTIFY_FAILED', 'cannot enable both deflate and snappy compression');
  }
  // Layers are added once: a second IDENTIFY would otherwise stack them without end.
  const canUpgrade = !current.tls && !current.compression;
  const tls = canUpgrade && asked.tls_v1 && offers.tls;
  const snappy = canUpgrade && asked.snappy;
  const deflate = canUpgrade && asked.deflate;
  identity.tls ||= tls;
  if (snappy || deflate) identity.compression = snappy ? 'snappy' : 'deflate';
  if (deflate && asked.deflate_level > 0)
    identity.deflateLevel = Math.min(asked.deflate_level, limits.deflateLevel);

  const reply = JSON.stringify({
    max_rdy_count: limits.readyCount,
    version: NSQ_VERSION,
    max_msg_timeout: limits.messageTimeoutMs,
    msg_timeout: identity.messageTimeoutMs,
    tls_v1: tls,
    deflate,
    deflate_level: identity.deflateLevel,
    max_deflate_level: limits.deflateLevel,
    snappy,
    sample_rate: identity.sampleRate,
    auth_required: offers.login,
    // Both are upper bounds on buffering, which we meet by sending at once.
    output_buffer_size: bufferSize === OFF ? 1 : bufferSize || 16 * 1024,
    output_buffer_timeout: bufferSize === OFF || bufferTimeout === OFF ? 0 : bufferTimeout || 250,
  });
  return { identity, reply };
}

/** Go decodes a missing or null field as its zero, which then stands for the default. */
function parse(body: Buffer): typeof zeros {
  try {
    const given = (JSON.parse(body.toString()) ?? {}) as Record<string, unknown>;
    if (typeof given !== 'object' || Array.isArray(given)) throw new TypeError();
    const fields = Object.entries(zeros).map(([name, zero]) => {
      const value = given[name] ?? zero;
      if (zero === 0 ? !Number.isSafeInteger(value) : typeof value !== typeof zero) throw new TypeError();
      return [name, typeof value === 'string' ? Buffer.from(value).toString('utf8', 0, LABEL_LENGTH) : value];
    });
    return Object.fromEntries(fields) as typeof zeros;
  } catch {
    throw new ProtocolError('E_BAD_BODY', 'IDENTIFY failed to decode JSON body');
  }
}

function ranged(name: string, value: number, least: number, most: number): number {
  if (value === 0 || (value >= least && value <= most)) return value;
  throw new ProtocolError('E_BAD_BODY', `IDENTIFY ${name} (${value}) is invalid`);
}

function switchable(name: string, value: number, least: number, most: number): number {
  return value === OFF ? OFF : ranged(name, value, least, most);
}
