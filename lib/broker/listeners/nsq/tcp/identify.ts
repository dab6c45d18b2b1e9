import { z } from 'zod';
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

// Go decodes a missing or null field as its zero, which then stands for the default.
const label = z
  .string()
  .nullish()
  .transform((text) => Buffer.from(text ?? '').toString('utf8', 0, LABEL_LENGTH));
const integer = z
  .int()
  .nullish()
  .transform((number) => number ?? 0);
const flag = z.boolean().nullish().transform(Boolean);

const identifyBody = z.object({
  client_id: label,
  hostname: label,
  user_agent: label,
  feature_negotiation: flag,
  heartbeat_interval: integer,
  output_buffer_size: integer,
  output_buffer_timeout: integer,
  msg_timeout: integer,
  sample_rate: integer,
  tls_v1: flag,
  snappy: flag,
  deflate: flag,
  deflate_level: integer,
});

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

function parse(body: Buffer): z.infer<typeof identifyBody> {
  try {
    return identifyBody.parse(JSON.parse(body.toString()) ?? {});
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
