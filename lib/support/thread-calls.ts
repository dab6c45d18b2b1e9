import type { MessagePort, Worker } from 'node:worker_threads';
import { fromOutcome, type Outcome, toOutcome } from './outcome';

export type Methods<Service> = Record<keyof Service, (...args: never[]) => unknown>;
type Message = { id: number; method: string; args: unknown[] } | { id: number; outcome: Outcome };

/** One end of a line between two threads. It serves its own methods, and calls those of the other end. */
export class ThreadCalls<Remote extends Methods<Remote>> {
  private readonly unanswered = new Map<number, (outcome: Outcome) => void>();
  private nextId = 0;

  /** `movable` names the buffers of a result that the other thread may take over without a copy. */
  constructor(
    private readonly port: MessagePort | Worker,
    served: object,
    movable: (result: unknown) => ArrayBuffer[] = () => [],
  ) {
    const methods = served as Record<string, (...args: unknown[]) => unknown>;
    port.on('message', (message: Message) => {
      const { id } = message;
      if ('outcome' in message) return this.settle(id, message.outcome);
      void toOutcome(() => methods[message.method]!(...message.args)).then((outcome) =>
        port.postMessage({ id, outcome }, 'result' in outcome ? movable(outcome.result) : []),
      );
    });
  }

  async call<Name extends keyof Remote & string>(
    method: Name,
    ...args: Parameters<Remote[Name]>
  ): Promise<Awaited<ReturnType<Remote[Name]>>> {
    const id = this.nextId++;
    this.port.postMessage({ id, method, args });
    const outcome = await new Promise<Outcome>((resolve) => this.unanswered.set(id, resolve));
    return fromOutcome(outcome) as Awaited<ReturnType<Remote[Name]>>;
  }

  /** For when the other thread has ended. */
  failUnanswered(error: unknown): void {
    for (const id of this.unanswered.keys()) this.settle(id, { error });
  }

  private settle(id: number, outcome: Outcome): void {
    this.unanswered.get(id)?.(outcome);
    this.unanswered.delete(id);
  }
}
