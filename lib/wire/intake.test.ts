import { expect, test } from 'vitest';
import { Intake } from './intake';

const MIB = 1024 ** 2;

test('what it has handed out stays whole while a larger command grows, and after the connection ends', () => {
  const intake = new Intake();
  const receive = (count, byte) => {
    for (let index = 0; index < count; index++) intake.add(Buffer.alloc(MIB, byte));
  };
  receive(5, 1);
  receive(1, 2);
  const first = intake.peek().subarray(0, 5 * MIB);
  intake.consume(first.length, 40 * MIB);
  receive(39, 2);
  const second = intake.peek();
  intake.discard();
  expect(first.equals(Buffer.alloc(5 * MIB, 1))).toBe(true);
  expect(second.equals(Buffer.alloc(40 * MIB, 2))).toBe(true);
});
