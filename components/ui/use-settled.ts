import { useEffect, useState } from 'react';

const SETTLE_MS = 400;

/** The value once typing has paused, for a question that is too costly to ask with each key. */
export function useSettled<Value>(value: Value): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
