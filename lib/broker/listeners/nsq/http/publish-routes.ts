import type { TimeSlices } from '@/lib/broker/engine/time-slices';
import { BatchScanner } from '../batch-scanner';
import { limits } from '../limits';
import type { NsqService } from '../service';
import { ProtocolError } from '../tcp/protocol-error';
import { switchedOn, validName } from './arguments';
import { HttpError } from '../../http/http-error';
import type { Routes } from './router';

const NEWLINE = 0x0a;
const LINES_BETWEEN_PAUSES = 16_384;
/** Each message gets its own copy of the key, so a batch may not multiply it without bound. */
const MAX_KEYED_MESSAGES = 10_000;
const MAX_KEY_BYTES = 1024;
/** These calls carry no client id. */
const OVER_HTTP = 'HTTP clients';

export function publishRoutes(service: NsqService): Routes {
  return {
    'POST /pub': async (call) => {
      const value = await call.body(limits.messageBytes, 'MSG_TOO_BIG');
      if (value.length === 0) throw new HttpError(400, 'MSG_EMPTY');
      const name = validName(call.query, 'topic', 'INVALID_TOPIC');
      const message = { value, key: keyOf(call.query), delayMs: delayOf(call.query) };
      const { publisher } = await service.openTopic(name);
      await (message.key || message.delayMs
        ? publisher.publish([message], { fromNsq: true })
        : publisher.publishValues(value, [0, value.length]));
      publisher.producers.note(OVER_HTTP, 1);
      return 'OK';
    },
    'POST /mpub': async (call) => {
      const body = await call.body(limits.bodyBytes, 'BODY_TOO_BIG');
      const name = validName(call.query, 'topic', 'INVALID_TOPIC');
      const key = keyOf(call.query);
      const spans = switchedOn(call.query, 'binary', false)
        ? batchSpans(body)
        : await lineSpans(body, service.broker.slices);
      if (key && spans.length / 2 > MAX_KEYED_MESSAGES) {
        throw new HttpError(
          413,
          'BODY_TOO_BIG',
          `With a key, send at most ${MAX_KEYED_MESSAGES} messages at once.`,
        );
      }
      const { publisher } = await service.openTopic(name);
      await (key
        ? publisher.publish(
            valuesIn(body, spans).map((value) => ({ key, value })),
            { fromNsq: true },
          )
        : publisher.publishValues(body, spans));
      publisher.producers.note(OVER_HTTP, spans.length / 2);
      return 'OK';
    },
  };
}

function keyOf(query: URLSearchParams): Buffer | null {
  const key = query.get('key');
  if (!key) return null;
  if (Buffer.byteLength(key) > MAX_KEY_BYTES)
    throw new HttpError(400, 'INVALID_KEY', `A key has at most ${MAX_KEY_BYTES} bytes.`);
  return Buffer.from(key);
}

function delayOf(query: URLSearchParams): number {
  const delay = query.get('defer') ?? '0';
  if (!/^\d+$/.test(delay) || Number(delay) > limits.delayMs) throw new HttpError(400, 'INVALID_DEFER');
  return Number(delay);
}

/** As in nsqd, a carriage return stays in its message, and empty lines are skipped. */
async function lineSpans(body: Buffer, slices: TimeSlices): Promise<number[]> {
  const spans = [];
  for (let start = 0, lines = 1, end; start < body.length; start = end + 1) {
    if (lines++ % LINES_BETWEEN_PAUSES === 0) await slices.pause();
    end = body.indexOf(NEWLINE, start);
    if (end < 0) end = body.length;
    if (end - start > limits.messageBytes) throw new HttpError(413, 'MSG_TOO_BIG');
    if (end > start) spans.push(start, end);
  }
  return spans;
}

function batchSpans(body: Buffer): number[] {
  const batch = new BatchScanner();
  try {
    if (batch.scan(body, 0)) return batch.spans(0);
  } catch (error) {
    throw error instanceof ProtocolError ? new HttpError(413, error.code.replace('E_', '')) : error;
  }
  throw new HttpError(413, body.length < 4 ? 'BAD_BODY' : 'BAD_MESSAGE');
}

function valuesIn(body: Buffer, spans: number[]): Buffer[] {
  return Array.from({ length: spans.length / 2 }, (_, index) =>
    body.subarray(spans[2 * index], spans[2 * index + 1]),
  );
}
