import { expect, onTestFinished, test, vi } from 'vitest';
import { ArmedResets } from './armed-resets';

test('a reset lapses if the members stay for five minutes, and is not applied when they leave later', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const resets = new ArmedResets(new AbortController().signal);
  const arming = { user: 'operator', attempt: vi.fn(async () => false), ended: vi.fn() };
  resets.arm('billing', arming);
  await vi.waitFor(() => expect(arming.attempt).toHaveBeenCalled(), { timeout: 10_000 });
  expect(resets.of('billing').state).toBe('waiting');

  vi.advanceTimersByTime(5 * 60_000);
  arming.attempt.mockClear().mockResolvedValue(true);
  await vi.waitFor(() => expect(arming.ended).toHaveBeenCalledWith('The group still had members.'), {
    timeout: 10_000,
  });
  expect(resets.of('billing').state).toBe('lapsed');
  expect(arming.attempt).not.toHaveBeenCalled();
});
