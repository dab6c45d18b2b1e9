import Denque from 'denque';
import type { Refusal } from '@/lib/support/refusal';

interface Waiter {
  endOffset: number;
  resolve(): void;
  reject(refusal: Refusal): void;
}

/** Writers who wait for some mark to reach their offset, answered in the order they came. */
export class Acknowledgements {
  private waiters: Denque<Waiter> | null = null;

  wait<T>(endOffset: number, result: T): Promise<T> {
    return new Promise((resolve, reject) => {
      (this.waiters ??= new Denque()).push({ endOffset, resolve: () => resolve(result), reject });
    });
  }

  reached(offset: number): void {
    while ((this.waiters?.peekFront()?.endOffset ?? Infinity) <= offset) this.waiters!.shift()!.resolve();
  }

  refuse(refusal: () => Refusal): void {
    while (this.waiters?.length) this.waiters.shift()!.reject(refusal());
  }
}
