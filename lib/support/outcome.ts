import { isRefusal, Refusal } from './refusal';

/** How a call ended, in a form that can be sent to another thread or process. A thrown refusal would lose its code. */
export type Outcome<Result = unknown> =
  { result: Result } | { refusal: Pick<Refusal, 'code' | 'message'> } | { error: unknown };

export async function toOutcome<Result>(work: () => Result | Promise<Result>): Promise<Outcome<Result>> {
  try {
    return { result: await work() };
  } catch (error) {
    return isRefusal(error) ? { refusal: { code: error.code, message: error.message } } : { error };
  }
}

export function fromOutcome<Result>(outcome: Outcome<Result>): Result {
  if ('result' in outcome) return outcome.result;
  throw 'refusal' in outcome ? new Refusal(outcome.refusal.code, outcome.refusal.message) : outcome.error;
}
