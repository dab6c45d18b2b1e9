import { long, longlong, octet, short } from './fields';

export const frameTypes = { method: 1, header: 2, body: 3, heartbeat: 8 } as const;
/** A frame's type, channel and size come before its payload, and one octet ends it. */
export const FRAME_HEAD_BYTES = 7;
export const FRAME_END = 0xce;
export const PROTOCOL_HEADER = Buffer.from('AMQP\0\0\x09\x01', 'latin1');

const BASIC_CLASS = 60;
const id = (classId: number, methodId: number): number => (classId << 16) | methodId;

/** Those that Sluice sends or hears. The answer to a request has the next number. */
export const methods = {
  connectionStart: id(10, 10),
  connectionStartOk: id(10, 11),
  connectionTuneOk: id(10, 31),
  connectionOpen: id(10, 40),
  connectionClose: id(10, 50),
  connectionCloseOk: id(10, 51),
  connectionBlocked: id(10, 60),
  connectionUnblocked: id(10, 61),
  channelOpen: id(20, 10),
  channelClose: id(20, 40),
  queueDeclare: id(50, 10),
  queueBind: id(50, 20),
  queuePurge: id(50, 30),
  basicQos: id(60, 10),
  basicConsume: id(60, 20),
  basicCancel: id(60, 30),
  basicPublish: id(60, 40),
  basicReturn: id(60, 50),
  basicDeliver: id(60, 60),
  basicGet: id(60, 70),
  basicGetOk: id(60, 71),
  basicAck: id(60, 80),
  basicNack: id(60, 120),
  confirmSelect: id(85, 10),
} as const;

export function frame(type: number, channel: number, ...payload: Uint8Array[]): Buffer {
  const size = payload.reduce((sum, { length }) => sum + length, 0);
  return Buffer.concat([octet(type), short(channel), long(size), ...payload, octet(FRAME_END)]);
}

export function contentFrames(
  channel: number,
  properties: Buffer,
  body: Uint8Array,
  maxFrameBytes: number,
): Buffer[] {
  const frames = [
    frame(frameTypes.header, channel, short(BASIC_CLASS), short(0), longlong(body.length), properties),
  ];
  const room = maxFrameBytes - FRAME_HEAD_BYTES - 1;
  for (let at = 0; at < body.length; at += room)
    frames.push(frame(frameTypes.body, channel, body.subarray(at, at + room)));
  return frames;
}
