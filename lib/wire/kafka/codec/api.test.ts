import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as cluster from '../schemas/cluster';
import * as groups from '../schemas/groups';
import * as log from '../schemas/log';
import * as topics from '../schemas/topics';
import { Api, readRequestHeader } from './api';
import { Reader } from './reader';

const apis = Object.values({ ...cluster, ...groups, ...log, ...topics }).filter(
  (value) => value instanceof Api,
);
const header = (version) => ({ version, correlationId: 7, clientId: 'c' });
const hex = (parts) => Buffer.concat(parts).toString('hex');

function read(api, message, maxElements?) {
  const reader = new Reader(message.subarray(4), maxElements);
  return api.readRequest(reader, readRequestHeader(reader).version);
}

test('one schema gives the classic and the flexible layout', () => {
  const request = { groupId: 'g', generation: 1, memberId: 'm' };
  expect(hex(groups.Heartbeat.writeRequest(header(0), request))).toBe(
    '00000015 000c 0000 00000007 000163 000167 00000001 00016d'.replaceAll(' ', ''),
  );
  expect(hex(groups.Heartbeat.writeRequest(header(4), request))).toBe(
    '00000016 000c 0004 00000007 000163 00 0267 00000001 026d 00 00'.replaceAll(' ', ''),
  );
});

test('the answer to ApiVersions has no tagged fields in its header', () => {
  expect(hex(cluster.ApiVersions.writeResponse(header(3), {}))).toBe(
    '0000000c 00000007 0000 01 00000000 00'.replaceAll(' ', ''),
  );
});

test.each([-2, -1, 0, 2 ** 31, 2 ** 40 + 1, Number.MAX_SAFE_INTEGER])(
  'carries the 64-bit %d',
  (timestamp) => {
    const message = Buffer.concat(
      log.ListOffsets.writeRequest(header(1), { topics: [{ partitions: [{ timestamp }] }] }),
    );
    expect(message.readBigInt64BE(message.length - 8)).toBe(BigInt(timestamp));
    expect(read(log.ListOffsets, message).topics[0].partitions[0].timestamp).toBe(timestamp);
  },
);

test('large records are passed on without a copy', () => {
  const records = Buffer.alloc(100_000, 1);
  const parts = log.Fetch.writeResponse(header(13), {
    topics: [{ partitions: [{ records: [records, Buffer.from([2])] }] }],
  });
  expect(parts.includes(records)).toBe(true);
  const response = log.Fetch.readResponse(Buffer.concat(parts).subarray(4), 13);
  expect(response.topics[0].partitions[0].records.equals(Buffer.concat([records, Buffer.from([2])]))).toBe(
    true,
  );
});

test('a request with more elements than the limit is malformed', () => {
  const message = Buffer.concat(
    groups.DeleteGroups.writeRequest(header(2), { groupIds: Array(11).fill('') }),
  );
  expect(() => read(groups.DeleteGroups, message, 10)).toThrow('too many elements');
});

test('any bytes are either a request or malformed', () => {
  const byte = fc.oneof({ weight: 4, arbitrary: fc.nat(3) }, fc.nat(255));
  const property = fc.property(
    fc.constantFrom(...apis),
    fc.nat(13),
    fc.array(byte, { maxLength: 80, size: 'max' }),
    (api, version, bytes) => {
      try {
        return typeof api.readRequest(new Reader(Buffer.from(bytes)), version) === 'object';
      } catch (error) {
        return error.name === 'MalformedMessage';
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 10_000 });
});
