import { AssignerProtocol } from 'kafkajs';
import { expect, test } from 'vitest';
import { EMPTY_ASSIGNMENT, readAssignment, readSubscription } from './consumer-protocol';

const { MemberAssignment, MemberMetadata } = AssignerProtocol;

test("reads a real client's subscription and assignment", () => {
  expect(readSubscription(MemberMetadata.encode({ version: 0, topics: ['a', 'b'] }))).toEqual(['a', 'b']);
  expect(readAssignment(MemberAssignment.encode({ version: 0, assignment: { a: [0, 2] } }))).toEqual([
    { topic: 'a', partitions: [0, 2] },
  ]);
});

test('a real client reads the empty assignment', () => {
  expect(MemberAssignment.decode(EMPTY_ASSIGNMENT).assignment).toEqual({});
});

test.each(['00', '00007fffffff', '0000ffffffff', '0000000000017fff61'])('gives null for %s', (hex) => {
  expect(readAssignment(Buffer.from(hex, 'hex'))).toBeNull();
});
