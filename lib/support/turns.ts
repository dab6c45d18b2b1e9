export type InTurn = <Result>(step: () => Result | Promise<Result>) => Promise<Result>;

/** Runs steps one at a time, in the order in which they were asked for. One that fails holds up no other. */
export function takeTurns(): InTurn {
  let last: Promise<unknown> = Promise.resolve();
  return (step) => {
    const done = last.then(step);
    last = done.catch(() => undefined);
    return done;
  };
}
