/** Tries a connection one layer at a time, so that a failure says which layer to fix. */
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import type { TestStep } from '@/lib/model/api/cluster-settings';
import { splitAddress } from '@/lib/support/address';
import { isRefusal } from '@/lib/support/refusal';
import { few } from '@/lib/support/words';
import { connectionProblem } from './connection-problem';
import { dial } from './sockets';

const TIMEOUT_MS = 4000;

type StepName = TestStep['step'];

/** Ends a test. It may blame an earlier step, as when an open port turns out to speak another protocol. */
export class StepFailure extends Error {
  constructor(
    readonly step: StepName,
    message: string,
  ) {
    super(message);
  }
}

export class ConnectionSteps {
  private readonly seen: TestStep[] = [];

  /** Gives the steps of a test, up to the first that failed. */
  static async run(test: (steps: ConnectionSteps) => Promise<void>): Promise<TestStep[]> {
    const steps = new ConnectionSteps();
    try {
      await test(steps);
      return steps.seen;
    } catch (error) {
      if (!(error instanceof StepFailure)) throw error;
      const { step, message } = error;
      const blamed = steps.seen.findIndex((earlier) => earlier.step === step);
      return [...steps.seen.slice(0, blamed < 0 ? undefined : blamed), { step, outcome: 'failed', message }];
    }
  }

  pass(step: StepName, message: string): void {
    this.seen.push({ step, outcome: 'passed', message });
  }

  skip(step: StepName, message: string): void {
    this.seen.push({ step, outcome: 'skipped', message });
  }

  /** Tries something on each address at once. The first to fail is the step's failure. */
  async each<Result>(
    step: StepName,
    addresses: string[],
    attempt: (address: string) => Promise<Result>,
    advice = '',
  ): Promise<Result[]> {
    const results = await Promise.allSettled(addresses.map(attempt));
    return results.map((result, index) => {
      if (result.status === 'fulfilled') return result.value;
      const error: unknown = result.reason;
      if (error instanceof StepFailure) throw error;
      const { message } = isRefusal(error) ? error : connectionProblem(addresses[index]!, error);
      throw new StepFailure(step, `${message} ${advice}`.trim());
    });
  }

  /** The steps `name` and `port`. */
  async reach(addresses: string[]): Promise<void> {
    const hosts = [...new Set(addresses.map((address) => splitAddress(address).host))];
    await this.each('name', hosts, (host) => lookup(host));
    this.pass('name', `Found ${few(hosts)}.`);
    await this.each('port', addresses, (address) => openAndClose(dial(address), 'connect'));
    this.pass('port', `Connected to ${few(addresses)}.`);
  }

  /** The step `tls`, for a protocol that speaks it from the first byte. */
  async shakeHands(addresses: string[], tls: ConnectionOptions | undefined): Promise<void> {
    if (!tls) return this.skip('tls', 'It is off, so the connection is not encrypted.');
    await this.each('tls', addresses, (address) =>
      handshake(address, tls).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== 'ECONNRESET' && error.name !== 'AbortError') throw error;
        throw new StepFailure(
          'tls',
          `${address}: It does not speak TLS on this port. Turn TLS off, or use its TLS port.`,
        );
      }),
    );
    this.pass('tls', 'Its certificate is trusted.');
  }
}

/** Fails the step `tls` if a port that would not talk in the clear does take a handshake. */
export async function blameMissingTls(address: string): Promise<void> {
  // Nothing is sent over this connection, so it does not matter whose certificate answers.
  const speaksTls = await handshake(address, { rejectUnauthorized: false }).then(
    () => true,
    (error: NodeJS.ErrnoException) => /ALERT/.test(error.code ?? ''),
  );
  if (speaksTls) throw new StepFailure('tls', `${address}: It requires TLS. Turn TLS on.`);
}

function handshake(address: string, options: ConnectionOptions): Promise<void> {
  return openAndClose(dial(address, options), 'secureConnect');
}

async function openAndClose(socket: Socket, opened: 'connect' | 'secureConnect'): Promise<void> {
  try {
    await once(socket, opened, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  } finally {
    socket.on('error', () => undefined).destroy();
  }
}
